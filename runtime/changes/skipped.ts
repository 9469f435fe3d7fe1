import type { Version } from "../protocol/changes.ts";
import { warnOnce } from "../session/notices.ts";
import type { Session } from "../session/session.ts";
import { ancestorsOf, isWithin, nameOf, parentOf } from "../support/paths.ts";
import { listed } from "../support/text.ts";
import { foldersOf, watchedFolders } from "./folders.ts";
import { isRebuildable } from "./rebuildable.ts";
import { storeOf } from "./store.ts";
import { survey } from "./survey.ts";
import { Tree } from "./tree.ts";
import { isOpaque, shownPath } from "./versions.ts";

export function whySkipped({ config }: Session, { reason }: Version): string {
  const reasons = {
    large: `larger than ${config.checkpoints.max_file_mb} MB, see checkpoints.max_file_mb`,
    quota: "no room in the checkpoint store, see checkpoints.quota_mb",
    unreadable: "cannot be read",
    special: "not a regular file",
    repository: "a git repository's own data",
    rebuildable: "dependencies or build output",
    home: "a folder in the home folder",
  };
  return reasons[reason ?? "unreadable"];
}

const isLoss = (version: Version | undefined): boolean =>
  version?.kind === "skipped" && version.reason !== "rebuildable" && version.reason !== "special";

const createNamed = (): Set<string> => new Set();

/** Tells the user, once for each, what they might take to be covered and is not. */
export async function nameSkipped(session: Session, trees: readonly Tree[]): Promise<void> {
  const named = session.service(createNamed);
  const lines: string[] = [];
  for (const { spec, skipped } of trees) {
    if (spec.shape === "shallow") {
      const scope = "snapshots hold only the files directly in it. What commands do in its folders cannot be undone";
      await warnOnce(session, `${spec.root} is the home folder or above it, so ${scope}. Start in a project's folder.`);
    }
    for (const [path, entry] of skipped) {
      if (!isLoss(entry) || isOpaque(entry) || named.has(path)) continue;
      named.add(path);
      lines.push(`  ${shownPath(session.workspace.root, path)} (${whySkipped(session, entry)})`);
    }
  }
  if (lines.length > 0)
    await warnOnce(session, `Checkpoints skip these, so undo cannot bring them back:\n${listed(lines, "\n")}`);
}

async function lossesAt(session: Session, path: string): Promise<string[]> {
  if (!(await session.host.files.info(path))) return [];
  const folders = await watchedFolders(session);
  const whole = folders.find(({ root, shape }) => shape === "folder" && isWithin(root, path));
  const shallow = whole ? undefined : folders.find(({ root }) => isWithin(root, path));
  if (shallow && parentOf(path) !== shallow.root) return [path];
  for (const above of ancestorsOf(path)) {
    if (!whole || above.length <= whole.root.length) break;
    if (nameOf(above) === ".git") return path.endsWith(".lock") ? [] : [path];
    if (await isRebuildable(session, above)) return [];
  }
  if (shallow && (await session.host.files.info(path))?.kind === "directory") return [path];

  const tree = new Tree({ key: path, root: path, shape: "path" });
  const found = await survey(session, tree, { pause: storeOf(session).pacer(true) });
  const known = foldersOf(session).all.flatMap(({ tree }) => [...tree.skipped]);
  return [...found, ...known.filter(([other]) => found.has(other))]
    .filter(([, entry]) => isLoss(entry))
    .map(([other]) => other);
}

/** What lies at or beneath these absolute paths that snapshots skip and that cannot be rebuilt. */
export async function beyondUndo(session: Session, paths: readonly string[]): Promise<string[]> {
  const losses: string[][] = [];
  for (const path of paths) losses.push(await lossesAt(session, path));
  return [...new Set(losses.flat())];
}
