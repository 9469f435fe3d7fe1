import { copiedLink } from "../../changes/dependencies.ts";
import { foldersOf } from "../../changes/folders.ts";
import { storeOf } from "../../changes/store.ts";
import type { Entry } from "../../changes/tree.ts";
import { deniedReadPaths } from "../../policy/hidden.ts";
import { OWNER_ONLY_FOLDER } from "../../session/locations.ts";
import type { Session, Workspace } from "../../session/session.ts";
import { TillerError } from "../../support/errors.ts";
import { ancestorsOf, movedPath, nameOf } from "../../support/paths.ts";
import { decode } from "../../support/text.ts";
import { writeStored } from "../stored.ts";
import { borrowHistory, borrowInstalled, environmentFor, pythonRoots } from "./borrow.ts";
import { copyBuilt } from "./built.ts";
import { copyRoot, type Manifest, manifestPath, readVersion } from "./manifest.ts";

/** The checkpoint that this takes holds the content that a three-way merge starts from. Folders precede what they hold. */
async function takeStock(session: Session, denied: ReadonlySet<string>): Promise<[string, Entry][]> {
  const { root } = session.workspace;
  const folders = foldersOf(session);
  const all = await folders.current();
  const tree = all.find(
    ({ tree }) => tree.spec.shape === "folder" && `${root}/`.startsWith(`${tree.spec.root}/`),
  )?.tree;
  if (!tree)
    throw new TillerError(
      "usage",
      `${root} is no project folder that can be copied. Use a read-only role, or do it yourself.`,
    );
  folders.inUse = true;
  await storeOf(session).urgently(() => folders.take(all));
  return [...tree.entries]
    .filter(([path]) => path.startsWith(`${root}/`) && nameOf(path) !== ".git")
    .filter(([path]) => denied.size === 0 || ![path, ...ancestorsOf(path)].some((place) => denied.has(place)))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Copies the workspace as it is now, uncommitted and ignored files included, for one agent to change. */
export async function makeCopy(session: Session, id: string, signal: AbortSignal): Promise<Workspace> {
  const { host, workspace } = session;
  const { files } = host;
  const roots = { from: workspace.root, to: copyRoot(session, id) };
  const denied = new Set(await deniedReadPaths(session));
  const stock = await takeStock(session, denied);
  const store = storeOf(session);
  const [blobs, pause] = [await store.blobs(), store.pacer(true)];
  const made: Manifest = { version: 1, entries: [], borrowed: [] };
  let hasOwnPython = false;
  await files.makeDirectory(roots.to, OWNER_ONLY_FOLDER);
  // First, so that no build tool takes the output for newer than its source.
  const rebuildable = stock.flatMap(([path, { reason }]) => (reason === "rebuildable" ? path : []));
  await copyBuilt(files, roots, rebuildable, denied);

  for (const [path, { kind, reason }] of stock) {
    signal.throwIfAborted();
    await pause();
    const [name, copy] = [path.slice(roots.from.length + 1), movedPath(roots, path)];
    if (reason === "rebuildable") {
      const installed = await borrowInstalled(files, roots, path);
      if (installed) made.borrowed.push(name);
      hasOwnPython ||= installed === "python";
    } else if (reason === "large" || reason === "quota") {
      await files.makeLink(copy, path);
      made.borrowed.push(name);
    }
    const found = kind !== "skipped" && (await readVersion(files, blobs, path));
    if (!found) continue;
    const { version, bytes } = found;
    if (!bytes) await files.makeDirectory(copy);
    else if (version.kind === "link") await files.makeLink(copy, copiedLink(roots, path, decode(bytes)));
    else await files.write(copy, bytes, version.mode);
    const written =
      version.kind === "link"
        ? (await readVersion(files, blobs, copy))?.version
        : { mode: (await files.info(copy))?.mode ?? 0 };
    made.entries.push([name, version, { ...version, ...written }]);
  }

  const shared = [
    ...made.borrowed.map((name) => `${roots.from}/${name}`),
    ...(await borrowHistory(session.host, roots)),
  ];
  const importRoots = hasOwnPython ? [] : pythonRoots(roots.to, new Set(made.entries.map(([name]) => name)));
  const cwd = movedPath(roots, workspace.cwd);
  const start = cwd.startsWith(roots.to) ? cwd : roots.to;
  await files.makeDirectory(start);
  await writeStored(files, manifestPath(session, id), made);
  const env = environmentFor(host, roots, importRoots);
  return { root: roots.to, cwd: start, linked: [], copy: { original: workspace, shared, env } };
}
