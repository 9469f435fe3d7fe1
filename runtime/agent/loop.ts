import type { ModelReply } from "../models/model.ts";
import type { ToolCall } from "../protocol/messages.ts";
import type { Session } from "../session/session.ts";
import { deliverNotes } from "../session/tell.ts";
import { requireFolder } from "../session/workspace.ts";
import type { ToolOutput } from "../tools/tool.ts";
import type { Ending } from "./evidence.ts";
import { nextReply } from "./reply.ts";

export interface Turn {
  session: Session;
  signal: AbortSignal;
}

export interface Outcome {
  call: ToolCall;
  output: ToolOutput;
}

/** Attaches behaviour to the loop for one turn. Any of these may throw `TurnStopped`. */
export interface Seams {
  beforeRequest?(): Promise<void>;
  afterReply?(reply: ModelReply): Promise<void>;
  afterTools?(outcomes: Outcome[]): Promise<void>;
  /** Resolves to true when it has given the model a reason to go on. */
  objects?(reply: ModelReply): Promise<boolean>;
}

export class TurnStopped extends Error {
  readonly ending: Ending;

  constructor(status: Ending["status"], reason: string) {
    super(reason);
    this.ending = { status, reason };
  }
}

async function anyObjects(attached: Seams[], reply: ModelReply): Promise<boolean> {
  for (const seams of attached) if (await seams.objects?.(reply)) return true;
  return false;
}

export async function runLoop(turn: Turn, attached: Seams[]): Promise<void> {
  const { session, signal } = turn;
  for (;;) {
    signal.throwIfAborted();
    for (const seams of attached) await seams.beforeRequest?.();
    await deliverNotes(session);

    const reply = await nextReply(turn);
    // A write would bring back a project that the user has removed, with only that file in it.
    if (reply.message.calls.length > 0) await requireFolder(session.host, session.workspace.root);
    await session.record({
      type: "assistant_message",
      message: reply.message,
      cutOff: reply.stop === "length" || undefined,
    });
    for (const seams of attached) await seams.afterReply?.(reply);

    if (reply.message.calls.length > 0) {
      const outcomes = await (await import("../tools/step.ts")).runStep(turn, reply);
      signal.throwIfAborted();
      for (const seams of attached) await seams.afterTools?.(outcomes);
    } else if (!(await anyObjects(attached, reply))) return;
  }
}
