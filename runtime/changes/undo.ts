import type { Part, RecordedChange } from "../protocol/changes.ts";
import { locate } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { groupBy } from "../support/group.ts";
import { childOf, isWithin, nameOf, parentOf } from "../support/paths.ts";
import { listed, plural } from "../support/text.ts";
import { backToCommitted } from "./committed.ts";
import { Contents } from "./contents.ts";
import { changeHistory, isUndone, type Tracked, undoneHunks } from "./history.ts";
import { lastingCallNotes } from "./lasting-calls.ts";
import type { Intent, Step } from "./reverse.ts";
import { whySkipped } from "./skipped.ts";
import type { Store } from "./store.ts";
import { fullPath, hasContent, inverse, moveOf, pairRenames } from "./versions.ts";

export function findChange(session: Session, id: string): Tracked {
  const tracked = session.view(changeHistory).changes.get(id);
  if (tracked) return tracked;
  throw new TillerError("not_found", `Session ${session.id} has no change ${id}. List them with: tiller changes`);
}

export function requireTurn(session: Session, turn: number): void {
  const { turns } = session.view(changeHistory);
  if (turns.some((start) => start.turn === turn)) return;
  throw new TillerError("not_found", `There is no turn ${turn}: the session has had ${plural(turns.length, "turn")}.`);
}

export function requireHunk(id: string, hunk: number, count: number): void {
  if (hunk >= 1 && hunk <= count) return;
  throw new TillerError("not_found", `There is no hunk ${hunk}: change ${id} has ${plural(count, "hunk")}.`);
}

/** The side that the store does not hold and that keeps a change from being undone. */
function obstacle({ from, before, after }: RecordedChange): RecordedChange["before"] {
  if (from) return undefined;
  if (before?.kind === "skipped") return before;
  // A file that merely outgrew the limit can be put back: undo stores it first.
  const replaceable = hasContent(before) && (after?.reason === "large" || after?.reason === "quota");
  return after?.kind === "skipped" && !replaceable ? after : undefined;
}

/** The changes to a file or beneath a folder, followed back through renames. */
async function touching(session: Session, changes: Tracked[], file: string): Promise<Tracked[]> {
  const { root } = session.workspace;
  const { realPath } = session.host.files;
  const typed = locate(session, file);
  const entry = childOf(await realPath(parentOf(typed)), nameOf(typed));
  for (const candidate of [entry, await realPath(typed), fullPath(root, file)]) {
    const earlierNames = new Set<string>();
    const found = changes.toReversed().filter(({ change }) => {
      const { path, from } = moveOf(root, change);
      if (!earlierNames.has(path) && !isWithin(candidate, path) && !isWithin(candidate, from ?? "")) return false;
      if (from) earlierNames.add(from);
      return true;
    });
    if (found.length > 0) return found.reverse();
  }
  throw new TillerError("not_found", `Session ${session.id} has no such change to ${file}. See: tiller changes`);
}

export interface Selection {
  id?: string | undefined;
  hunk?: number | undefined;
  file?: string | undefined;
  turn?: number | undefined;
}

/** Half a rename is broken code, so the id of any of its files stands for them all. */
function changesNamed(session: Session, id: string, hunk: number | undefined): Tracked[] {
  const named = findChange(session, id);
  const { cause, turn } = named.change;
  if (cause.tool !== "rename" || hunk !== undefined) return [named];
  const all = [...session.view(changeHistory).changes.values()];
  return all.filter(({ change }) => change.turn === turn && change.cause.callId === cause.callId);
}

/** Oldest first. Each field narrows the choice; with none, it is the last turn that has anything left to undo. */
export async function select(session: Session, { id, hunk, file, turn }: Selection): Promise<Tracked[]> {
  if (hunk !== undefined && id === undefined) throw new TillerError("usage", "A hunk needs the id of its change.");
  if (turn !== undefined) requireTurn(session, turn);
  let changes = id === undefined ? [...session.view(changeHistory).changes.values()] : changesNamed(session, id, hunk);
  if (id === undefined && file === undefined && turn === undefined) {
    // A turn whose changes are all beyond undo is still the one meant, and must not give way to an earlier one.
    const undoneTurns = new Set(changes.filter(isUndone).map(({ change }) => change.turn));
    const open = ({ change }: Tracked): boolean => !obstacle(change) || !undoneTurns.has(change.turn);
    turn = changes.findLast((tracked) => !isUndone(tracked) && open(tracked))?.change.turn ?? 0;
  }
  if (turn !== undefined) changes = changes.filter(({ change }) => change.turn === turn);
  return file === undefined ? changes : touching(session, changes, file);
}

function stepFor(root: string, contents: Contents, tracked: Tracked, hunk: number | undefined): Step[] {
  const { id } = tracked.change;
  const whole = inverse({ ...moveOf(root, tracked.change), after: contents.standing(tracked) });
  if (hunk === undefined) return [{ move: whole, parts: [{ id }] }];
  const count = contents.hunks(tracked.change).length;
  requireHunk(id, hunk, count);
  const undone = undoneHunks(tracked);
  if (undone.includes(hunk)) return [];
  if (undone.length + 1 === count) return [{ move: whole, parts: [{ id }] }];
  return [{ move: { ...whole, after: contents.standing(tracked, [hunk]) }, parts: [{ id, hunks: [hunk] }] }];
}

async function questionsAbout(session: Session, changes: readonly Tracked[], named: boolean): Promise<string[]> {
  const paths = (some: readonly Tracked[]): string => listed([...new Set(some.map(({ change }) => change.path))]);
  const harmless = await backToCommitted(
    session,
    changes.flatMap(({ change }) => (change.doubtful ? [change] : [])),
  );
  // Deletions come last, since a long list is cut and bringing a file back loses nothing.
  const doubtful = changes
    .filter(({ change }) => change.doubtful && !harmless.has(change.id))
    .sort((a, b) => Number(!a.change.after) - Number(!b.change.after));
  const accepted = changes.filter((tracked) => !named && (tracked.accepted || tracked.acceptedHunks.size > 0));
  return [
    doubtful.length > 0 &&
      `These changed while a command ran, and Tiller cannot tell its work from a save of yours: ${paths(doubtful)}. ` +
        "Redo brings back whatever undo takes.",
    accepted.length > 0 && `You have accepted changes to ${paths(accepted)}.`,
  ].filter((question) => question !== false);
}

function commitNotes(session: Session, since: number): string[] {
  const short = (commit: string | undefined): string => commit?.slice(0, 8) ?? "no commit";
  return session
    .view(changeHistory)
    .turns.filter(({ turn, movedHead }) => movedHead && turn >= since)
    .map(
      ({ turn, head, movedHead }) =>
        `The agent committed or moved HEAD in turn ${turn} (${short(head)} to ${short(movedHead)}). ` +
        "Undo changes files only: commits, the index and the stash stay as they are.",
    );
}

export async function undoIntent(store: Store, selected: readonly Tracked[], selection: Selection): Promise<Intent> {
  const { session } = store;
  const standing = selected.filter((tracked) => !isUndone(tracked));
  const possible = standing.filter(({ change }) => !obstacle(change));
  const contents = await Contents.load(
    store,
    possible.map(({ change }) => change),
  );
  const steps = possible
    .toReversed()
    .flatMap((tracked) => stepFor(session.workspace.root, contents, tracked, selection.hunk));
  const beyond = standing.flatMap(({ change }) => {
    const side = obstacle(change);
    return side ? [`${change.path} (${whySkipped(session, side)})`] : [];
  });
  const since = selection.turn ?? selected[0]?.change.turn ?? 0;
  const notes = [...commitNotes(session, since), ...lastingCallNotes(session, since)];
  if (beyond.length > 0) notes.unshift(`Checkpoints skipped these, so they stay as they are: ${listed(beyond)}.`);
  return { steps, contents, notes, questions: await questionsAbout(session, possible, selection.id !== undefined) };
}

export async function redoIntent(store: Store, id: string | undefined): Promise<Intent> {
  const { session } = store;
  if (id !== undefined) findChange(session, id);
  const { undos, changes } = session.view(changeHistory);
  const undo = [...undos.values()].findLast(({ parts }) => id === undefined || parts.some((part) => part.id === id));
  const contents = await Contents.load(store, undo?.edits ?? []);
  if (!undo) return { steps: [], contents, notes: [], questions: [] };

  const pathOf = ({ id }: Part): string => fullPath(session.workspace.root, changes.get(id)?.change.path ?? "");
  const partsByPath = groupBy(undo.parts, pathOf);
  const moves = pairRenames(undo.edits).map(inverse);
  const steps = moves.map((move) => ({ move, parts: partsByPath.get(move.path) ?? [] }));
  for (const { path } of moves) partsByPath.delete(path);
  // Changes that cancelled each other out left no edit, and come back with nothing to write.
  for (const [path, parts] of partsByPath) steps.push({ move: { path }, parts });
  return { steps, contents, redoes: undo.batch, notes: [], questions: [] };
}
