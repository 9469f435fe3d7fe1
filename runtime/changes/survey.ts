import type { Pause } from "../ports/checkpoints.ts";
import type { FileInfo } from "../ports/files.ts";
import type { Version } from "../protocol/changes.ts";
import type { Session } from "../session/session.ts";
import { codeOf } from "../support/errors.ts";
import { childOf, nameOf, parentOf } from "../support/paths.ts";
import { tickOf } from "../support/stamps.ts";
import { isRebuildable, mayBeRebuildable } from "./rebuildable.ts";
import { MB } from "./store.ts";
import { type Entry, sameStat, skip, stampOf, type Tree, type Updates } from "./tree.ts";

const MOST_ENTRIES = 500_000;

const UNREADABLE = ["EACCES", "EPERM", "ELOOP", "ENAMETOOLONG", "EISDIR", "EBUSY"];

export async function unlessUnreadable<T>(work: Promise<T>): Promise<T | "unreadable"> {
  try {
    return await work;
  } catch (error) {
    if (UNREADABLE.includes(codeOf(error) ?? "")) return "unreadable";
    throw error;
  }
}

/** Files and links get their id when they are read. */
export function entryOf({ kind, mode, size, modifiedMs, changedMs, inode }: FileInfo, lookedAt: number): Entry {
  const settled = changedMs < lookedAt - tickOf({ changedMs });
  const entry: Entry = {
    kind: kind === "other" ? "skipped" : kind,
    id: "",
    mode,
    size,
    modifiedMs,
    changedMs,
    inode,
    settled,
    reason: undefined,
    indexed: false,
  };
  return kind === "other" ? skip(entry, "special") : entry;
}

export interface SurveyOptions {
  pause: Pause;
  /** Of the indexed files, the only ones that can have changed. Undefined looks at them all. */
  touched?: ReadonlySet<string> | undefined;
  /** Decides anew what is skipped. Never between the two snapshots of a command, where it would pass for a change. */
  review?: boolean;
  /** Skipped folders by stamp. Under a new name they stay skipped, or undo would take their files for new ones. */
  skippedBefore?: ReadonlyMap<string, Version["reason"]>;
}

/** Finds what differs from the tree, by sizes and times alone. The tree is left as it is. */
export async function survey(session: Session, tree: Tree, options: SurveyOptions): Promise<Updates> {
  const { pause, touched, review, skippedBefore } = options;
  const { files, clock } = session.host;
  const { root, shape, target } = tree.spec;
  const largest = session.config.checkpoints.max_file_mb * MB;
  const startedAt = clock.now();
  const updates: Updates = new Map();
  const touchedFolders = new Set(Array.from(touched ?? [], parentOf));
  let count = tree.entries.size;

  const forgetBeneath = (folder: string): void => {
    for (const path of tree.children.get(folder) ?? []) forget(path);
  };
  const forget = (path: string): void => {
    forgetBeneath(path);
    updates.set(path, undefined);
  };
  const put = (path: string, entry: Entry): void => {
    if (entry.kind !== "directory") forgetBeneath(path);
    updates.set(path, entry);
  };

  const reasonToSkip = async (path: string, info: FileInfo, old: Entry | undefined): Promise<Version["reason"]> => {
    if (path === root && shape !== "path") return undefined;
    if (target?.startsWith(`${path}/`)) return undefined;
    if (shape === "shallow") return "home";
    if (nameOf(path) === ".git") return "repository";
    if (!review && old?.kind === "directory") return undefined;
    if (!review && old?.reason && old.reason !== "large" && old.inode === info.inode) return old.reason;
    if (!old && count > MOST_ENTRIES) return "quota";
    if (mayBeRebuildable(path) && (await unlessUnreadable(isRebuildable(session, path))) === true) return "rebuildable";
    return review ? undefined : skippedBefore?.get(stampOf(info));
  };

  const visitFolder = async (path: string, info: FileInfo, old: Entry | undefined): Promise<void> => {
    const unchanged = old?.settled && sameStat(old, info);
    const reason = await reasonToSkip(path, info, old);
    if (reason) {
      if (!unchanged || old.reason !== reason) put(path, skip(entryOf(info, startedAt), reason));
      return;
    }
    const known = tree.children.get(path) ?? new Set();
    if (unchanged && old.kind === "directory") {
      const mayHaveChanged = (child: string): boolean =>
        !touched || !tree.entries.get(child)?.indexed || touched.has(child);
      const isQuiet = touched && !touchedFolders.has(path);
      for (const child of isQuiet ? tree.unindexedIn(path) : known) if (mayHaveChanged(child)) await visit(child);
      return;
    }

    const entry = entryOf(info, startedAt);
    const listing = await unlessUnreadable(files.list(path));
    if (listing === "unreadable") {
      // What it held is out of sight, not gone.
      return put(path, old?.kind === "directory" ? { ...entry, settled: false } : skip(entry, "unreadable"));
    }
    put(path, entry);
    const present = new Set(listing?.map(({ name }) => childOf(path, name)));
    for (const child of known) if (!present.has(child)) forget(child);
    for (const child of present) await visit(child);
  };

  const visit = async (path: string): Promise<void> => {
    if (path === session.home) return;
    await pause();
    const old = tree.entries.get(path);
    const info = await unlessUnreadable(files.info(path));
    if (info === "unreadable") return;
    if (!info && path.includes("\ufffd")) {
      // A name that is not UTF-8 can be listed but not opened.
      const blank = { kind: "file", mode: 0, size: 0, modifiedMs: 0, changedMs: 0, inode: 0 } as const;
      return old?.reason ? undefined : put(path, skip(entryOf(blank, startedAt), "unreadable"));
    }
    if (!info) return old && forget(path);
    if (!old) count++;
    if (info.kind === "directory") return visitFolder(path, info, old);
    if (old?.settled && sameStat(old, info) && !(review && old.reason)) return;
    const entry = entryOf(info, startedAt);
    put(path, info.size > largest ? skip(entry, "large") : entry);
  };

  await visit(root);
  return updates;
}
