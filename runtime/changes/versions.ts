import type { Edit, RecordedChange, Version } from "../protocol/changes.ts";
import { childOf, isWithin, nameOf } from "../support/paths.ts";

/** As a change names it: relative to the root, or absolute outside it. */
export function shownPath(root: string, path: string): string {
  return path !== root && isWithin(root, path) ? path.slice(childOf(root, "").length) : path;
}

export function fullPath(root: string, shown: string): string {
  return /^([A-Za-z]:)?\//.test(shown) ? shown : childOf(root, shown);
}

export function hasContent(version: Version | undefined): version is Version & { kind: "file" | "link" } {
  return version?.kind === "file" || version?.kind === "link";
}

/** Whether it is skipped for what it is, so that what happens inside it is of no interest. */
export function isOpaque(version: Version | undefined): boolean {
  return version?.reason === "rebuildable" || version?.reason === "repository" || version?.reason === "home";
}

export function sameVersion(a: Version | undefined, b: Version | undefined): boolean {
  if (!a || !b) return a === b;
  if (isOpaque(a) && isOpaque(b)) return true;
  return a.kind === b.kind && a.id === b.id && (a.kind === "skipped" || a.mode === b.mode);
}

export function contentIds(edits: readonly Pick<Edit, "before" | "after">[]): string[] {
  return edits.flatMap(({ before, after }) => [before, after].filter(hasContent).map(({ id }) => id));
}

/** An edit that may also have changed the path. */
export interface Move extends Edit {
  from?: string | undefined;
}

export function moveOf(root: string, { path, from, before, after }: RecordedChange): Move {
  return { path: fullPath(root, path), from: from && fullPath(root, from), before, after };
}

export function inverse({ path, from, before, after }: Move): Move {
  return { path: from ?? path, from: from && path, before: after, after: before };
}

/** Joins each removal with a creation of the same content, one of the same name for choice. */
export function pairRenames(edits: readonly Edit[]): Move[] {
  const moves = new Set<Move>(edits.map((edit) => ({ ...edit })));
  for (const byName of [true, false]) {
    const keyOf = (path: string, { kind, id }: Version): string => `${kind} ${id} ${byName ? nameOf(path) : ""}`;
    const removed = new Map<string, Move[]>();
    for (const move of moves) {
      if (move.after || !move.before || move.before.kind === "directory") continue;
      const key = keyOf(move.path, move.before);
      if (!removed.get(key)?.push(move)) removed.set(key, [move]);
    }
    for (const move of moves) {
      const source = move.after && !move.before && removed.get(keyOf(move.path, move.after))?.pop();
      if (!source) continue;
      Object.assign(move, { from: source.path, before: source.before });
      moves.delete(source);
    }
  }
  return [...moves];
}
