import type { Message } from "../protocol/messages.ts";
import type { Failure } from "./failures.ts";
import type { Fields } from "./preset.ts";
import { imagesIn, type Target } from "./target.ts";

// Some refusals would meet every later request too, because their cause stays in the history or the settings.

export interface Refused {
  target: Target;
  messages: readonly Message[];
  /** How many of the messages were in a request that was answered. */
  answered: number;
  failure: Failure;
}

interface Lesson {
  sign: RegExp;
  /** Changes what is sent and says how, or finds nothing left to change. */
  learn(refused: Refused, match: RegExpExecArray): string | undefined;
}

/** Less than this would cut most replies short. */
const LEAST_USEFUL_OUTPUT = 4096;

function leaveOut({ target, failure }: Refused, messages: Message[], what: string): string | undefined {
  for (const message of messages) target.refused.set(message, failure.reason);
  return messages.length > 0 ? `${what} left out from here on` : undefined;
}

function withImages(target: Target, messages: readonly Message[]): Message[] {
  return messages.filter((message) => imagesIn(target, message).length > 0);
}

function once(target: Target, fields: Fields, change: string): string | undefined {
  if (Object.keys(fields).every((name) => name in target.corrections)) return undefined;
  Object.assign(target.corrections, fields);
  return change;
}

const LESSONS: Lesson[] = [
  {
    // Reasoning is sealed for one account, and by Claude for one history.
    sign: /invalid_encrypted_content|signature.{0,12}thinking|bound to a different conversation|(corrupted|invalid) thought.signature/i,
    learn(refused) {
      const { target, messages } = refused;
      const sealed = messages.filter((said) => said.role === "assistant" && said.replay && !target.refused.has(said));
      return leaveOut(refused, sealed, "The reasoning so far is");
    },
  },
  {
    sign: /must be verified to generate reasoning summaries/,
    learn: ({ target }) => once(target, { reasoning: { summary: undefined } }, "Going on without them"),
  },
  {
    sign: /Use 'max_completion_tokens' instead/,
    learn({ target: { traits } }) {
      if (traits.outputField) return undefined;
      traits.outputField = "max_completion_tokens";
      return "Using that";
    },
  },
  {
    sign: /roles must alternate/i,
    learn({ target: { traits, endpoint } }) {
      if (traits.strictTurns || endpoint.protocol !== "chat") return undefined;
      traits.strictTurns = true;
      return "Joining messages to suit its template";
    },
  },
  {
    // OpenRouter wants credit for the longest reply that the request allows.
    sign: /can only afford (\d+)/,
    learn({ target }, [, affordable]) {
      const cap = Math.floor(Math.min(Number(affordable), target.traits.output ?? Number.POSITIVE_INFINITY) / 2);
      if (cap < LEAST_USEFUL_OUTPUT) return undefined;
      target.traits.output = cap;
      target.maxOutput ??= cap;
      return `Replies are held to ${cap} tokens from here on`;
    },
  },
  {
    sign: /many-image|too many images|too much media|at most \d+ image|only supports one image/i,
    learn: (refused) =>
      leaveOut(refused, withImages(refused.target, refused.messages).slice(0, -1), "Older images are"),
  },
  {
    sign: /image|multimodal|\bvision/i,
    learn(refused) {
      const { target, messages, answered, failure } = refused;
      if (failure.kind !== "rejected" && failure.kind !== "unavailable") return undefined;
      const untried = withImages(target, messages.slice(answered));
      return leaveOut(refused, untried.length > 0 ? untried : withImages(target, messages), "Those images are");
    },
  },
];

/** Says what the next attempt will do differently, if the refusal has taught anything. */
export function learnFrom(refused: Refused): string | undefined {
  for (const { sign, learn } of LESSONS) {
    const match = sign.exec(refused.failure.said ?? "");
    const change = match && learn(refused, match);
    if (change) return change;
  }
  return undefined;
}
