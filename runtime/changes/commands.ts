import { redactorFor } from "../policy/redact.ts";
import type { changeCommands, Part, Reversal } from "../protocol/changes.ts";
import type { Handlers } from "../protocol/command.ts";
import type { Session } from "../session/session.ts";
import { tellModel } from "../session/tell.ts";
import { TillerError } from "../support/errors.ts";
import { groupBy } from "../support/group.ts";
import { listed } from "../support/text.ts";
import { Contents } from "./contents.ts";
import { changeHistory, isUndone, reviewed, type Tracked, undoneHunks } from "./history.ts";
import { readJournal, unsettled } from "./journal.ts";
import { netPaths } from "./net.ts";
import { netDiff } from "./net-diff.ts";
import { commented, filePatch } from "./patch.ts";
import { type ReversalOptions, refuseDuringTurn, reverse } from "./reverse.ts";
import { changesSince, finishRestore, rewindConversation } from "./rewind.ts";
import { storeOf } from "./store.ts";
import { findChange, redoIntent, requireHunk, requireTurn, select, undoIntent } from "./undo.ts";
import { moveOf } from "./versions.ts";

const allChanges = (session: Session): Tracked[] => [...session.view(changeHistory).changes.values()];

async function tell(session: Session, reversal: Reversal, what: string): Promise<Reversal> {
  if (reversal.outcome === "applied" && reversal.files.length > 0) {
    await tellModel(
      session,
      "undo",
      `The user ${what}: ${listed(reversal.files)}. Read these again before relying on them.`,
    );
  }
  return reversal;
}

async function partToAccept(session: Session, tracked: Tracked, hunk: number): Promise<Part> {
  const { id } = tracked.change;
  const count = (await Contents.load(storeOf(session), [tracked.change])).hunks(tracked.change).length;
  requireHunk(id, hunk, count);
  return new Set([...tracked.acceptedHunks, hunk]).size === count ? { id } : { id, hunks: [hunk] };
}

function restoreFiles(session: Session, turn: number, rewinds: boolean, options: ReversalOptions): Promise<Reversal> {
  return reverse(session, options, async (store) => ({
    ...(await undoIntent(store, changesSince(session, turn), { turn })),
    rewinds: rewinds ? turn : undefined,
  }));
}

export const changeHandlers: Handlers<typeof changeCommands, Session> = {
  async changes(_, session) {
    const journal = await readJournal(session.host.files, session.directory);
    return { changes: allChanges(session).map(reviewed), unsettled: unsettled(journal) !== undefined };
  },

  async change({ id }, session) {
    const tracked = findChange(session, id);
    const contents = await Contents.load(storeOf(session), [tracked.change]);
    const viewer = { session, contents, redactor: await redactorFor(session) };
    const { text, remarks, hunks } = await filePatch(viewer, moveOf(session.workspace.root, tracked.change), false);
    const undone = undoneHunks(tracked);
    return {
      ...reviewed(tracked),
      patch: commented(remarks) + text,
      hunks: hunks.map((hunk, index) => ({
        ...hunk,
        undone: isUndone(tracked) || undone.includes(index + 1),
        accepted: tracked.accepted || tracked.acceptedHunks.has(index + 1),
      })),
    };
  },

  async diff({ turn }, session) {
    return {
      patch: await netDiff(session, turn === undefined ? allChanges(session) : await select(session, { turn })),
    };
  },

  async accept({ id, hunk }, session) {
    const chosen = id === undefined && hunk === undefined ? allChanges(session) : await select(session, { id, hunk });
    if (id !== undefined && chosen.some(isUndone)) {
      throw new TillerError("conflict", `Change ${id} is undone. Bring it back with: tiller redo ${id}`);
    }
    const parts: Part[] = [];
    for (const tracked of chosen.filter((tracked) => !isUndone(tracked) && (id !== undefined || !tracked.accepted))) {
      parts.push(hunk === undefined ? { id: tracked.change.id } : await partToAccept(session, tracked, hunk));
    }
    if (parts.length > 0) await session.record({ type: "changes_accepted", parts });
    return { accepted: parts.map((part) => part.id) };
  },

  async undo(input, session) {
    const reversal = await reverse(session, input, async (store) =>
      undoIntent(store, await select(session, input), input),
    );
    return tell(session, reversal, `undid ${input.hunk ? "part of a change" : "changes"} that you made to`);
  },

  async redo(input, session) {
    const reversal = await reverse(session, input, (store) => redoIntent(store, input.id));
    return tell(session, reversal, "brought back the undone changes to");
  },

  async checkpoints(_, session) {
    const byTurn = groupBy(allChanges(session), ({ change }) => change.turn);
    const { turns } = session.view(changeHistory);
    return {
      checkpoints: turns.map(({ movedHead: _, ...start }) => ({
        ...start,
        files: netPaths((byTurn.get(start.turn) ?? []).map(({ change }) => change)),
      })),
    };
  },

  async restore({ turn, what = "both", ...options }, session) {
    refuseDuringTurn(session);
    requireTurn(session, turn);
    const untouched: Reversal = { outcome: "nothing", files: [], conflicts: [], notes: [] };
    const reversal = what === "conversation" ? untouched : await restoreFiles(session, turn, what === "both", options);
    if (what === "files") return tell(session, reversal, `put these files back as they were before turn ${turn}`);
    if (reversal.outcome === "conflict" || reversal.outcome === "needs_confirmation") return reversal;
    if (options.preview) return { ...reversal, outcome: "previewed" };
    await (reversal.outcome === "applied" ? finishRestore(session) : rewindConversation(session, turn));
    const notes = [`The conversation is back at the start of turn ${turn}.`, ...reversal.notes];
    return { ...reversal, outcome: "applied", notes };
  },
};
