import type { Edit, RecordedChange, ReviewedChange } from "../protocol/changes.ts";
import type { EventOf, StoredEvent } from "../protocol/events.ts";
import type { Fold } from "../session/session.ts";
import { oneLine } from "../support/text.ts";

export interface Tracked {
  change: RecordedChange;
  /** For each undo that stands, the hunks it took back; undefined for all that was left. */
  undoneBy: Map<string, number[] | undefined>;
  accepted: boolean;
  acceptedHunks: Set<number>;
}

interface TurnStart {
  turn: number;
  at: number;
  prompt: string;
  branch?: string | undefined;
  head?: string | undefined;
  /** Where the agent's commands left HEAD, if they moved it. */
  movedHead?: string;
}

export interface History {
  /** Oldest first. */
  changes: Map<string, Tracked>;
  /** The latest making or removal of each folder. */
  folders: Map<string, Edit>;
  /** The undos that have not been redone, oldest first. */
  undos: Map<string, EventOf<"changes_reversed">>;
  turns: TurnStart[];
  lastBatch?: string;
  /** The turn of a restore that has put the files back, but not yet the conversation. */
  rewindDue?: number | undefined;
}

/** What names a turn that no prompt began. */
const COMMAND_OF: Partial<Record<StoredEvent["type"], string>> = {
  history_compacted: "/compact",
  review_finished: "/review",
  research_finished: "/research",
};

/** What a redo had to leave out can still be redone later. */
function forgetRedone(undos: History["undos"], batch: string, redo: EventOf<"changes_reversed">): void {
  const undo = undos.get(batch);
  if (!undo) return;
  const [ids, paths] = [new Set(redo.parts.map(({ id }) => id)), new Set(redo.edits.map(({ path }) => path))];
  const parts = undo.parts.filter(({ id }) => !ids.has(id));
  if (parts.length === 0) undos.delete(batch);
  else undos.set(batch, { ...undo, parts, edits: undo.edits.filter(({ path }) => !paths.has(path)) });
}

export const changeHistory: Fold<History> = {
  initial: () => ({ changes: new Map(), folders: new Map(), undos: new Map(), turns: [] }),
  apply(history, event) {
    const { changes, folders, undos, turns } = history;
    const latest = turns.at(-1);
    if (event.type === "turn_started" || event.type === "conversation_rewound") history.rewindDue = undefined;
    if (event.type === "turn_started") {
      turns.push({ turn: event.turn, at: event.at, prompt: "", branch: event.branch, head: event.head });
    } else if (event.type === "user_message" && latest) {
      latest.prompt ||= oneLine(event.text.slice(0, event.wordsEnd), 200);
    } else if (event.type === "tool_started" && event.byUser && latest) {
      latest.prompt ||= oneLine(`!${event.title}`, 200);
    } else if (COMMAND_OF[event.type] && latest) {
      latest.prompt ||= COMMAND_OF[event.type] ?? "";
    } else if (event.type === "head_moved") {
      const start = turns.findLast(({ turn }) => turn === event.turn);
      if (start) start.movedHead = event.head;
    } else if (event.type === "changes_recorded") {
      history.lastBatch = event.batch;
      for (const folder of event.folders) folders.set(folder.path, folder);
      for (const change of event.changes) {
        changes.set(change.id, { change, undoneBy: new Map(), accepted: false, acceptedHunks: new Set() });
      }
    } else if (event.type === "changes_accepted") {
      for (const { id, hunks } of event.parts) {
        const tracked = changes.get(id);
        if (tracked && !hunks) tracked.accepted = true;
        for (const hunk of hunks ?? []) tracked?.acceptedHunks.add(hunk);
      }
    } else if (event.type === "changes_reversed") {
      history.lastBatch = event.batch;
      history.rewindDue = event.rewinds;
      if (event.redoes) forgetRedone(undos, event.redoes, event);
      else undos.set(event.batch, event);
      for (const { id, hunks } of event.parts) {
        if (event.redoes) changes.get(id)?.undoneBy.delete(event.redoes);
        else changes.get(id)?.undoneBy.set(event.batch, hunks);
      }
    }
  },
};

export const isUndone = ({ undoneBy }: Tracked): boolean => [...undoneBy.values()].includes(undefined);

export const undoneHunks = ({ undoneBy }: Tracked): number[] => [...undoneBy.values()].flatMap((hunks) => hunks ?? []);

export function reviewed(tracked: Tracked): ReviewedChange {
  const { before: _before, after: _after, doubtful: _doubtful, ...change } = tracked.change;
  if (tracked.undoneBy.size > 0) return { ...change, state: isUndone(tracked) ? "undone" : "partly_undone" };
  return { ...change, state: tracked.accepted ? "accepted" : "pending" };
}
