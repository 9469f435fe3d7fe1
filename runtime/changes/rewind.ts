import { compactedHistoryBefore } from "../compaction/rewind.ts";
import type { Session } from "../session/session.ts";
import { tellModel } from "../session/tell.ts";
import { listed } from "../support/text.ts";
import { changeHistory, isUndone, type Tracked } from "./history.ts";

export function changesSince(session: Session, turn: number): Tracked[] {
  return [...session.view(changeHistory).changes.values()].filter(({ change }) => change.turn >= turn);
}

export async function rewindConversation(session: Session, turn: number): Promise<void> {
  await session.record({ type: "conversation_rewound", turn, history: await compactedHistoryBefore(session, turn) });
  const kept = new Set(changesSince(session, turn).flatMap((it) => (isUndone(it) ? [] : it.change.path)));
  if (kept.size === 0) return;
  const text = `The user rewound the conversation, but later changes remain in: ${listed([...kept])}.`;
  await tellModel(session, "undo", text);
}

/** Once a restore's files are in the log it has happened, so the conversation follows them, after a crash too. */
export async function finishRestore(session: Session): Promise<void> {
  const { rewindDue } = session.view(changeHistory);
  if (rewindDue !== undefined) await rewindConversation(session, rewindDue);
}
