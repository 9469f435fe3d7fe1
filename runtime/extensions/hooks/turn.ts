import { type Seams, type Turn, TurnStopped } from "../../agent/loop.ts";
import { sessionState } from "../../session/state.ts";
import { tellLasting, tellModel } from "../../session/tell.ts";
import { TillerError } from "../../support/errors.ts";
import { hookState, hooksFor, runHooks } from "./run.ts";

/** A hook that is never content must not spend the user's money for ever. */
const MOST_OBJECTIONS = 8;

const halted = (reason: string): TurnStopped => new TurnStopped("failed", `A hook ended the turn: ${reason}`);

/** Before the first prompt since the session was opened, so that opening one to look at it runs nothing. */
async function startSession(turn: Turn): Promise<void> {
  const { session } = turn;
  const state = hookState(session);
  if (state.started || session.origin) return;
  const source = session.view(sessionState).lastStatus ? "resume" : "startup";
  const hooks = hooksFor(session, "SessionStart", [source]);
  const { context, block, halt } = await runHooks(turn, { event: "SessionStart", hooks, fields: { source } });
  if (halt.length > 0) throw halted(halt.join("\n"));
  state.started = true;
  for (const text of block) await session.record({ type: "notice", level: "warning", text });
  if (context.length > 0) await tellLasting(session, "hook:start", context.join("\n\n"));
}

export async function screenPrompt(turn: Turn, prompt: string): Promise<void> {
  const event = "UserPromptSubmit";
  const hooks = hooksFor(turn.session, event);
  const { block, halt, failure, context } = await runHooks(turn, { event, hooks, fields: { prompt } });
  const refusals = [...block, ...halt];
  if (refusals.length > 0) throw new TillerError("forbidden", `A hook refused the prompt: ${refusals.join("\n")}`);
  if (failure.length > 0) {
    const remedy = "Fix the hook, or mark it optional.";
    throw new TillerError("failed", `The prompt was not sent. ${failure.join(" ")} ${remedy}`);
  }
  if (context.length > 0) await tellModel(turn.session, "hook", context.join("\n\n"));
}

export async function attachHooks(turn: Turn): Promise<Seams> {
  const { session } = turn;
  const state = hookState(session);
  state.halt = undefined;
  await startSession(turn);
  let objections = 0;
  return {
    async beforeRequest() {
      if (state.halt) throw halted(state.halt);
    },
    async objects({ message }) {
      const event = session.origin ? "SubagentStop" : "Stop";
      const hooks = hooksFor(session, event, session.origin && [session.origin.role]);
      const fields = { stop_hook_active: objections > 0, last_assistant_message: message.text };
      const { block, halt } = await runHooks(turn, { event, hooks, fields });
      if (block.length === 0 || halt.length > 0) return false;
      const reason = block.join("\n");
      if (++objections > MOST_OBJECTIONS)
        throw new TurnStopped("limit", `A ${event} hook still objects after ${MOST_OBJECTIONS} tries: ${reason}`);
      await session.record({ type: "notice", level: "info", text: `A ${event} hook objects: ${reason}` });
      await tellModel(session, "hook", `The user's hook says that you are not done:\n${reason}`);
      return true;
    },
  };
}
