import type { AssistantMessage } from "../protocol/messages.ts";
import type { Session } from "../session/session.ts";
import { tellModel } from "../session/tell.ts";
import { conversation } from "./conversation.ts";
import { type Seams, type Turn, TurnStopped } from "./loop.ts";

const MOST_IN_A_ROW = 3;
const MOST_PAUSES = 10;

/** At the start of the reply, bare or in tags or a fence; or after the usual tag, anywhere. */
const WRITTEN_CALL =
  /(?:^\s*(?:<\w+>\s*|```\w*\s*){0,5}|<tool_call>\s*)\{\s*"name"\s*:\s*"(\w+)"\s*,\s*"(?:arguments|parameters)"/;

const NOTES = {
  length: "Your reply hit the output limit. Go on from where it stopped, in smaller pieces.",
  empty: "Your reply was empty. Go on with the task, or give your final answer.",
  written: "That call was written as text, so it did not run. Send it as a real tool call, or give your final answer.",
};
type Flaw = keyof typeof NOTES;

function flawIn(session: Session, { text, calls }: AssistantMessage): Flaw | undefined {
  if (calls.length > 0) return undefined;
  if (text.trim() === "") return "empty";
  const name = session.options.outputSchema ? undefined : WRITTEN_CALL.exec(text)?.[1];
  return name && session.view(conversation).frozen?.tools.some((tool) => tool.name === name) ? "written" : undefined;
}

/** Replies that were cut off, paused or empty, or that spell out a call as text, get a few more tries. */
export function unfinishedReplies({ session }: Turn): Seams {
  let inARow = 0;
  let pauses = 0;
  let flaw: Flaw | undefined;
  return {
    async beforeRequest() {
      if (pauses >= MOST_PAUSES)
        throw new TurnStopped("limit", `The provider paused the reply ${pauses} times in a row.`);
      if (inARow < MOST_IN_A_ROW) return;
      if (flaw === "written") {
        const remedy = "Check that the server has tool calling on (--jinja for llama-server), or choose another model.";
        throw new TurnStopped("failed", `The model wrote its tool calls as text, so they could not run. ${remedy}`);
      }
      if (flaw === "empty") throw new TurnStopped("failed", `The model gave no usable reply ${inARow} times in a row.`);
      const reason = `The reply hit the output limit ${inARow} times in a row. Raise the model's max_output or lower its effort.`;
      throw new TurnStopped("limit", reason);
    },

    async afterReply({ stop, message }) {
      flaw = stop === "length" ? "length" : flawIn(session, message);
      inARow = flaw ? inARow + 1 : 0;
      pauses = stop === "pause" ? pauses + 1 : 0;
    },

    async objects({ stop }) {
      if (stop === "refusal") throw new TurnStopped("failed", "The model declined to answer. Try rewording the task.");
      if (stop === "pause") return true;
      if (!flaw) return false;
      await tellModel(session, "reply", NOTES[flaw]);
      return true;
    },
  };
}
