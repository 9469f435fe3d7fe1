import type { FileInfo } from "../ports/files.ts";
import type { Edit, Version } from "../protocol/changes.ts";
import { parentOf } from "../support/paths.ts";
import { sameVersion } from "./versions.ts";

export interface Entry extends Version, Omit<FileInfo, "kind"> {
  /** False when it changed so shortly before it was looked at that a further change could leave the same times. */
  settled: boolean;
  /** Whether the baseline's index vouches for it, so that it need not be looked at unless git names it. */
  indexed?: boolean;
}

/** Undefined marks what is gone. */
export type Updates = Map<string, Entry | undefined>;

export interface TreeSpec {
  /** Names it in the journal. */
  key: string;
  root: string;
  /** A workspace folder; only the files directly in one; or whatever is at a file tool's path. */
  shape: "folder" | "shallow" | "path";
  /** A file tool's path. Where `root` is a folder that has to be made for it, nothing on the way is skipped. */
  target?: string;
}

/** What a folder, or a single path, held when it was last looked at. */
export class Tree {
  readonly spec: TreeSpec;
  readonly entries = new Map<string, Entry>();
  readonly children = new Map<string, Set<string>>();
  readonly skipped = new Map<string, Entry>();
  /** The size of the stored files. */
  bytes = 0;
  readonly #unindexed = new Map<string, string[]>();

  constructor(spec: TreeSpec) {
    this.spec = spec;
  }

  set(path: string, entry: Entry | undefined): void {
    const old = this.entries.get(path);
    this.bytes += (entry?.kind === "file" ? entry.size : 0) - (old?.kind === "file" ? old.size : 0);
    if (entry?.kind === "skipped") this.skipped.set(path, entry);
    else if (old?.kind === "skipped") this.skipped.delete(path);
    if (entry) this.entries.set(path, entry);
    else this.entries.delete(path);
    if (path === this.spec.root) return;

    const parent = parentOf(path);
    this.#unindexed.delete(parent);
    if (old && entry) return;
    const siblings = this.children.get(parent) ?? new Set();
    if (entry) siblings.add(path);
    else siblings.delete(path);
    if (siblings.size > 0) this.children.set(parent, siblings);
    else this.children.delete(parent);
  }

  /** The children that no index vouches for. They are remembered, so that a snapshot passes over no others. */
  unindexedIn(folder: string): readonly string[] {
    let paths = this.#unindexed.get(folder);
    paths ??= [...(this.children.get(folder) ?? [])].filter((path) => !this.entries.get(path)?.indexed);
    this.#unindexed.set(folder, paths);
    return paths;
  }

  markIndexed(isIndexed: (entry: Entry) => boolean): void {
    for (const entry of this.entries.values()) entry.indexed = isIndexed(entry);
    this.#unindexed.clear();
  }

  /** What the updates would change, leaving out new times alone. */
  editsFor(updates: Updates): Edit[] {
    const edits: Edit[] = [];
    for (const [path, after] of updates) {
      const before = this.entries.get(path);
      if (sameVersion(before, after)) continue;
      // The store filling up or emptying is no change to the file.
      if (before && after && before.kind !== after.kind && sameStat(before, after)) continue;
      edits.push({ path, before: before && versionOf(before), after: after && versionOf(after) });
    }
    return edits;
  }
}

export function versionOf({ kind, id, mode, reason }: Version): Version {
  return reason ? { kind, id, mode, reason } : { kind, id, mode };
}

export function sameStat(a: Omit<FileInfo, "kind">, b: Omit<FileInfo, "kind">): boolean {
  return (
    a.changedMs === b.changedMs &&
    a.modifiedMs === b.modifiedMs &&
    a.size === b.size &&
    a.inode === b.inode &&
    a.mode === b.mode
  );
}

export function stampOf({ inode, size, modifiedMs }: Omit<FileInfo, "kind">): string {
  return `${inode}:${size}:${Math.floor(modifiedMs)}`;
}

export function skip(entry: Entry, reason: Version["reason"]): Entry {
  return { ...entry, kind: "skipped", id: stampOf(entry), reason };
}

/** An entry as it is stored. A row of one is a path that is gone. */
export type Row =
  [path: string] | [string, Entry["kind"], string, number, number, number, number, number, boolean, Entry["reason"]?];

export function toRow(path: string, entry: Entry | undefined): Row {
  if (!entry) return [path];
  const { kind, id, mode, size, modifiedMs, changedMs, inode, settled, reason } = entry;
  const row: Row = [path, kind, id, mode, size, modifiedMs, changedMs, inode, settled];
  if (reason) row.push(reason);
  return row;
}

export function fromRow(row: Row): Entry | undefined {
  if (row.length === 1) return undefined;
  const [, kind, id, mode, size, modifiedMs, changedMs, inode, settled, reason] = row;
  return { kind, id, mode, size, modifiedMs, changedMs, inode, settled, reason, indexed: false };
}
