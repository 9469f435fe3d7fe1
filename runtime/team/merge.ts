import { Contents } from "../changes/contents.ts";
import type { Call } from "../changes/journal.ts";
import { filePatch } from "../changes/patch.ts";
import { Plan } from "../changes/plan.ts";
import { recordCall } from "../changes/record.ts";
import { rewriteWhole } from "../changes/reverse.ts";
import { storeOf } from "../changes/store.ts";
import { contentIds, shownPath } from "../changes/versions.ts";
import { redactorFor } from "../policy/redact.ts";
import type { Edit } from "../protocol/changes.ts";
import type { Agent, Work } from "../protocol/team.ts";
import { locate } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { sessionState } from "../session/state.ts";
import { TillerError } from "../support/errors.ts";
import { ancestorsOf, childOf, isWithin } from "../support/paths.ts";
import { listed } from "../support/text.ts";
import { readHarvest, workDirectory } from "./copy/harvest.ts";
import { crewOf } from "./crew.ts";
import { afterMerging, findAgent, updateAgent } from "./roster.ts";

/** The edits to these paths and to the folders above them, aimed at the workspace. */
async function loadEdits(
  session: Session,
  id: string,
  paths: readonly string[],
): Promise<{ edits: Edit[]; contents: Contents }> {
  const { root } = session.workspace;
  const stored = await readHarvest(session, id);
  if (!stored)
    throw new TillerError(
      "not_found",
      `The work of ${id} is not stored here. In a fork, it stays with the first session.`,
    );
  const wanted = new Set(paths.map((path) => childOf(root, path)).flatMap((path) => [path, ...ancestorsOf(path)]));
  const edits = stored.edits
    .map((edit) => ({ ...edit, path: childOf(root, edit.path) }))
    .filter(({ path }) => wanted.has(path));
  const contents = await Contents.load(storeOf(session), []);
  for (const name of new Set(contentIds(edits))) {
    const bytes = await session.host.files.read(`${workDirectory(session, id)}/${name}`);
    if (bytes) contents.add(bytes);
  }
  return { edits, contents };
}

/** Names are files or folders, from the starting folder or from the root. */
function choose(
  session: Session,
  { id }: Agent,
  { waiting, ignored }: Work,
  names: readonly string[] | undefined,
): string[] {
  const { root } = session.workspace;
  const chosen = names?.flatMap((name) => {
    for (const place of [locate(session, name), childOf(root, name)]) {
      const found = [
        ...waiting.filter((path) => isWithin(place, childOf(root, path))),
        ...ignored.filter((path) => place === childOf(root, path)),
      ];
      if (found.length > 0) return found;
    }
    throw new TillerError(
      "not_found",
      `${id} has no unmerged change to ${name}. It has: ${listed([...waiting, ...ignored]) || "none"}.`,
    );
  });
  return [...new Set(chosen ?? waiting)];
}

async function apply(
  session: Session,
  agent: Agent,
  paths: string[],
  callId: string | undefined,
): Promise<Work["conflicts"]> {
  const store = storeOf(session);
  const { edits, contents } = await loadEdits(session, agent.id, paths);
  const plan = new Plan(session, contents);
  for (const edit of edits) await plan.add(edit);
  const planned = await plan.finish();
  if (plan.conflicts.size > 0)
    return Array.from(plan.conflicts, ([path, reason]) => ({ path: shownPath(session.workspace.root, path), reason }));
  const cause = { tool: "agent", title: `${agent.role} ${agent.id}: ${agent.title}`, callId, agent: agent.id };
  await rewriteWhole(store, contents, planned, async (batch) => {
    const call: Call = { type: "call", batch, turn: session.view(sessionState).turn, cause, trees: [] };
    await recordCall(store, call, planned);
  });
  return [];
}

/** Carries an agent's changes into the files as they are now, as ordinary changes. After any conflict, nothing is written. */
export function mergeWork(
  session: Session,
  id: string,
  names: readonly string[] | undefined,
  callId?: string,
): Promise<Work> {
  return crewOf(session).workspace.run(async () => {
    const agent = findAgent(session, id);
    const { work } = agent;
    const paths = work ? choose(session, agent, work, names) : [];
    if (!work || paths.length === 0)
      throw new TillerError("not_found", `${agent.id} has no changes that wait to be merged.`);
    const store = storeOf(session);
    await store.catchUp();
    const conflicts = await store.urgently(() => store.exclusively(() => apply(session, agent, paths, callId)));
    const now = { ...afterMerging(work, conflicts.length > 0 ? [] : paths), conflicts };
    await updateAgent(session, agent.id, { work: now });
    return now;
  });
}

/** What the agent did to these files, as a redacted patch. */
export async function diffWork(session: Session, id: string, paths: readonly string[]): Promise<string> {
  if (paths.length === 0) return "";
  const { edits, contents } = await loadEdits(session, id, paths);
  const viewer = { session, contents, redactor: await redactorFor(session) };
  const patches: string[] = [];
  for (const edit of edits) patches.push((await filePatch(viewer, edit, false)).text);
  return patches.join("");
}
