import type { Change } from "../protocol/changes.ts";

type Effect = Pick<Change, "path" | "kind" | "from">;

/** One entry for each file that ended up different, so none for a scratch file that came and went. */
export function netChanges(changes: readonly Effect[]): Effect[] {
  /** For each file that was touched and is there now, its path at the start; undefined if it is new. */
  const origins = new Map<string, string | undefined>();
  const removed = new Set<string>();
  for (const { path, kind, from = path } of changes) {
    const isNew = kind === "created" && !removed.has(path);
    const origin = origins.has(from) ? origins.get(from) : isNew ? undefined : from;
    if (kind === "deleted" || kind === "renamed") origins.delete(from);
    if (kind === "deleted" && origin !== undefined) removed.add(origin);
    if (kind === "created") removed.delete(path);
    if (kind !== "deleted") origins.set(path, origin);
  }
  const present = [...origins].map(([path, from]): Effect => {
    if (from === undefined) return { path, kind: removed.delete(path) ? "modified" : "created" };
    return from === path ? { path, kind: "modified" } : { path, kind: "renamed", from };
  });
  const gone = [...removed].filter((path) => !origins.has(path));
  return [...present, ...gone.map((path): Effect => ({ path, kind: "deleted" }))];
}

export function netPaths(changes: readonly Effect[]): string[] {
  return netChanges(changes).map(({ path }) => path);
}
