import type { Files } from "../ports/files.ts";
import type { Installation } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { randomId } from "../support/ids.ts";
import { basename, dirname } from "../support/path-syntax.ts";
import { tickOf } from "../support/stamps.ts";
import { listed } from "../support/text.ts";
import { RepositoryFinder } from "./nested.ts";
import { putBack, type Saved, setAside } from "./saved.ts";

/** What sandboxed commands must leave as they found it. */
export interface Original {
  /** The session's folder, where copies are set aside. */
  directory: string;
  /** The workspace's folders, the root first. */
  folders: string[];
  /** The nested repositories that are the user's. Any other was started by a command. */
  nested: string[];
  /** Every path that a command cannot change for good, whether a mount or `saved` sees to that. */
  controls: string[];
  saved: [path: string, Saved][];
  /** When the first command began that may have changed installed files since they were last searched. */
  since: number;
}

export interface Restored {
  /** Undefined if nothing had to be put back. */
  report: string | undefined;
  /** The nested repositories that commands started. */
  started: string[];
}

type Displace = (path: string) => Promise<void>;

async function restorePath(files: Files, path: string, saved: Saved, displace: Displace): Promise<void> {
  // Tiller itself is not confined, so it must not follow a link that took a folder's place.
  if ((await unlessUnreachable(files.realPath(dirname(path)))) !== dirname(path)) {
    for (let end = path.indexOf("/", 1); end > 0; end = path.indexOf("/", end + 1)) {
      if ((await files.info(path.slice(0, end)))?.kind === "link") await displace(path.slice(0, end));
    }
  }
  const isNewRepository = !saved && basename(path) === ".git" && (await files.info(path))?.kind === "directory";
  if (!isNewRepository) return putBack(files, path, saved, displace);
  await (await import("./new-repository.ts")).disarm(files, path, { displace });
}

/** Runs `work`, and resolves to a report if it displaced anything. `nameOf` spells a path for that. */
async function reporting(
  files: Files,
  { directory }: Original,
  nameOf: (path: string) => string,
  work: (displace: Displace) => Promise<void>,
): Promise<string | undefined> {
  const changed = new Set<string>();
  let copies: string | undefined;
  await work(async (path) => {
    changed.add(nameOf(path));
    copies ??= `${directory}/set-aside/${randomId(4)}`;
    await setAside(files, path, `${copies}${path}`);
  });
  return (
    copies &&
    `Sandboxed commands may not change git's hooks and config or .tiller/, so Tiller put back ` +
      `${listed([...changed])}. What it found there is in ${copies}.`
  );
}

export async function restore(
  files: Files,
  original: Original,
  finder: RepositoryFinder,
  nameOf: (path: string) => string,
): Promise<Restored> {
  let started: string[] = [];
  const report = await reporting(files, original, nameOf, async (displace) => {
    for (const [path, saved] of original.saved) await restorePath(files, path, saved, displace);
    started = (await finder.find(original.folders)).filter((tree) => !original.nested.includes(tree));
    for (const tree of started)
      await (await import("./new-repository.ts")).disarmNested(files, tree, original, { displace });
  });
  return { report, started };
}

/**
 * Installed files are too many to search after each command, and a mount there would keep them from being removed. So
 * their repositories are looked for later, and lose the hooks and settings that changed from `original.since` to `until`.
 */
export function disarmInstalled(
  installation: Installation,
  original: Original,
  { installed, until }: { installed: readonly string[]; until: number },
  nameOf: (path: string) => string,
): Promise<string | undefined> {
  const { files } = installation.host;
  const isCleared = async (path: string): Promise<boolean> => {
    const info = await files.info(path);
    return !info || info.changedMs < original.since - tickOf(info) || info.changedMs > until + 1;
  };
  return reporting(files, original, nameOf, async (displace) => {
    for (const tree of await new RepositoryFinder(installation, { thorough: true }).find(installed)) {
      await (await import("./new-repository.ts")).disarmNested(files, tree, original, { displace, isCleared });
    }
  });
}
