import type { Change, Edit, RecordedChange } from "../protocol/changes.ts";
import { ancestorsOf, isWithin } from "../support/paths.ts";
import { type Attributed, announce, attribute, type Run } from "./attribution.ts";
import { changeHistory } from "./history.ts";
import { changeId } from "./id.ts";
import { type Call, note } from "./journal.ts";
import type { Store } from "./store.ts";
import { contentIds, isOpaque, type Move, pairRenames, shownPath } from "./versions.ts";

function kindOf({ from, before, after }: Move): Change["kind"] {
  if (from) return "renamed";
  if (!before) return "created";
  return after ? "modified" : "deleted";
}

/** A folder that came or went with the files in it is no change of its own. */
function sortOut(edits: readonly Attributed[]): { moves: (Move & Attributed)[]; folders: Edit[] } {
  const holders = new Set<string>();
  for (const { path } of edits) for (const folder of ancestorsOf(path)) holders.add(folder);
  const isImplied = ({ path, before, after }: Edit): boolean =>
    !(before && after) && (before ?? after)?.kind === "directory" && holders.has(path);
  const isWorthListing = ({ before, after }: Move): boolean =>
    (before !== undefined || !isOpaque(after)) && (before ?? after)?.reason !== "special";
  return {
    moves: pairRenames(edits.filter((edit) => !isImplied(edit)))
      .filter(isWorthListing)
      .sort((a, b) => (a.path < b.path ? -1 : 1)),
    folders: edits.filter(isImplied).map(({ path, before, after }) => ({ path, before, after })),
  };
}

/** Logs what a call changed and settles it. A call ran "unseen" if Tiller crashed, when anything may have happened since. */
export async function recordCall(store: Store, call: Call, found: Edit[], ran?: Run | "unseen"): Promise<Change[]> {
  const { session } = store;
  const { root } = session.workspace;
  const { batch, turn, cause, command } = call;
  const edits =
    command && found.length > 0 ? await attribute(store, command, found, ran === "unseen" ? undefined : ran) : found;
  const { moves, folders } = sortOut(edits);
  const count = session.view(changeHistory).changes.size;

  const changes: Change[] = [];
  const recorded: RecordedChange[] = [];
  for (const [index, move] of moves.entries()) {
    const id = changeId(session.id, count + index + 1);
    const change: Change = { id, path: shownPath(root, move.path), kind: kindOf(move), turn, cause };
    if (move.from) change.from = shownPath(root, move.from);
    changes.push(change);
    const isTarget = call.trees.some(({ target }) => target && isWithin(target, move.path));
    const doubtful = (move.doubtful && !isTarget) || ran === "unseen" || undefined;
    recorded.push({ ...change, before: move.before, after: move.after, doubtful });
  }
  if (changes.length > 0) {
    await announce(store, edits, command);
    await session.record({ type: "changes_recorded", batch, changes: recorded, folders });
  }
  await note(session, { type: "settled", at: session.host.clock.now(), kept: contentIds(moves) });
  return changes;
}
