import * as z from "zod";
import { isRebuildable, mayBeRebuildable } from "../../changes/rebuildable.ts";
import { storeOf } from "../../changes/store.ts";
import { contentIds, hasContent, sameVersion } from "../../changes/versions.ts";
import { type Edit, edit, type Version } from "../../protocol/changes.ts";
import type { Work } from "../../protocol/team.ts";
import { removeTemp } from "../../sandbox/site.ts";
import { gitDirectory } from "../../session/git.ts";
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../../session/locations.ts";
import { runGit } from "../../session/run-git.ts";
import type { Session } from "../../session/session.ts";
import { workspaceAt } from "../../session/workspace.ts";
import { movedPath } from "../../support/paths.ts";
import { decode, encode } from "../../support/text.ts";
import { agentDirectory } from "../places.ts";
import { readStored, writeStored } from "../stored.ts";
import { copyRoot, type Manifest, manifest, manifestPath, readVersion } from "./manifest.ts";

/** An agent's changes, with paths from the root. Their content lies beside this, out of the garbage collector's reach. */
const harvested = z.object({ version: z.literal(1), edits: z.array(edit), ignored: z.array(z.string()) });
type Harvest = z.infer<typeof harvested>;

export const workDirectory = (session: Session, id: string): string => `${agentDirectory(session, id)}/work`;

export function readHarvest(session: Session, id: string): Promise<Harvest | undefined> {
  return readStored(session.host.files, `${workDirectory(session, id)}/edits.json`, harvested);
}

/** Folders come and go with their files. */
const isListed = ({ before, after }: Edit): boolean => hasContent(before) || hasContent(after);

async function findEdits(session: Session, id: string, made: Manifest): Promise<Edit[]> {
  const { host, workspace } = session;
  const { files } = host;
  const root = copyRoot(session, id);
  const store = storeOf(session);
  const [blobs, pause] = [await store.blobs(), store.pacer(true)];
  const unseen = new Map(made.entries.map(([path, before, copied]) => [path, { before, copied }]));
  const borrowed = new Set(made.borrowed);
  const inCopy = { host, workspace: workspaceAt(root) };
  const edits: Edit[] = [];

  const keep = async (version: Version, bytes: Uint8Array): Promise<Version> => {
    const content =
      version.kind === "link" ? encode(movedPath({ from: root, to: workspace.root }, decode(bytes))) : bytes;
    const kept = { ...version, id: blobs.idOf(content) };
    await files.write(`${workDirectory(session, id)}/${kept.id}`, content, OWNER_ONLY_FILE);
    return kept;
  };
  const visit = async (folder: string): Promise<void> => {
    for (const { name, kind } of (await files.list(folder)) ?? []) {
      await pause();
      const full = `${folder}/${name}`;
      const path = full.slice(root.length + 1);
      const { before, copied } = unseen.get(path) ?? {};
      if (name === ".git" || (borrowed.has(path) && kind !== "file")) continue;
      if (!before && kind === "directory" && mayBeRebuildable(full) && (await isRebuildable(inCopy, full))) continue;
      const found = await readVersion(files, blobs, full);
      if (!found) continue;
      unseen.delete(path);
      const { version, bytes } = found;
      if (!bytes) {
        if (hasContent(before)) edits.push({ path, before, after: version });
        await visit(full);
      } else if (!sameVersion(version, copied)) {
        const mode =
          before && version.kind === copied?.kind && version.mode === copied.mode ? before.mode : version.mode;
        edits.push({ path, before, after: await keep({ ...version, mode }, bytes) });
      }
    }
  };
  await visit(root);
  for (const [path, { before }] of unseen) edits.push({ path, before });
  return edits.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Tests leave logs and databases behind, which are no part of the work and would conflict between agents. */
async function findIgnored({ host, workspace }: Session, edits: readonly Edit[]): Promise<string[]> {
  const paths = edits.filter(isListed).map(({ path }) => path);
  if (paths.length === 0 || !host.grants.run || !(await gitDirectory(host.files, workspace.root))) return [];
  // Git answers as it goes and stops at a path that it cannot judge, so whatever it has not named counts as work.
  const { stdout } = await runGit(host, workspace, {
    args: ["check-ignore", "-z", "--stdin"],
    input: paths.map((path) => `./${path}\0`).join(""),
  });
  const named = new Set(stdout.split("\0"));
  return paths.filter((path) => named.has(`./${path}`));
}

async function store(session: Session, id: string): Promise<Harvest | undefined> {
  const { files } = session.host;
  const made = await readStored(files, manifestPath(session, id), manifest);
  // Without its copy, every file would pass for deleted.
  if (!made || !(await files.info(copyRoot(session, id)))) return undefined;
  const folder = workDirectory(session, id);
  await files.makeDirectory(folder, OWNER_ONLY_FOLDER);
  const edits = await findEdits(session, id, made);
  const bases = await (await storeOf(session).blobs()).get(contentIds(edits.map(({ before }) => ({ before }))));
  for (const [name, bytes] of bases) await files.write(`${folder}/${name}`, bytes, OWNER_ONLY_FILE);
  const harvest: Harvest = { version: 1, edits, ignored: await findIgnored(session, edits) };
  await writeStored(files, `${folder}/edits.json`, harvest);
  return harvest;
}

/** Stores what an agent changed and then removes its copy. It can be killed at any point and run again. */
export async function harvest(session: Session, id: string): Promise<Work | undefined> {
  const { host } = session;
  const stored = (await readHarvest(session, id)) ?? (await store(session, id));
  await host.files.remove(manifestPath(session, id));
  await removeTemp(host, copyRoot(session, id));
  if (!stored) return undefined;
  const ignored = new Set(stored.ignored);
  const waiting = stored.edits.filter((edit) => isListed(edit) && !ignored.has(edit.path)).map(({ path }) => path);
  return { merged: [], waiting, ignored: stored.ignored, conflicts: [] };
}
