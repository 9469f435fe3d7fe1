import * as z from "zod";
import { parseJson } from "../../support/json.ts";
import { oneLine } from "../../support/text.ts";
import type { HookEvent } from "../settings.ts";
import type { Ran } from "./process.ts";

const BLOCKING_EXIT = 2;
/** Python, sh and uv also exit 2 when they cannot start, which no further work by the model would cure. */
const STUMBLE = /can't open file|: cannot (open|create) |Read-only file system|failed to lookup address|dns error/i;
const NO_REASON = "It gave no reason.";
/** Only these take plain output as context. */
const SPEAKING: HookEvent[] = ["SessionStart", "UserPromptSubmit"];

const text = z.string().nullish();
const reply = z.object({
  continue: z.boolean().nullish(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(["block", "approve", "allow"]).nullish(),
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(["allow", "deny", "ask"]).nullish(),
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.unknown().optional(),
    })
    .nullish(),
});

/** What one hook wants. It cannot loosen permissions, so an "allow" is no answer at all. */
export interface Answer {
  block?: string | undefined;
  ask?: string | undefined;
  /** Ends the turn. */
  halt?: string | undefined;
  context?: string | undefined;
  /** For the user. */
  message?: string | undefined;
}

function parseReply(json: string): z.infer<typeof reply> {
  const value = parseJson(json);
  if (value === undefined) throw new Error("its output is not one JSON object");
  const { data, error } = reply.safeParse(value);
  if (data) return data;
  throw new Error(`its output has a wrong ${error.issues[0]?.path.join(".")}`);
}

/** Reads Claude Code's exit codes and JSON. Throws when the hook has failed. */
export function answerOf(event: HookEvent, { code, stdout, stderr }: Ran): Answer {
  const stumbled = event.endsWith("Stop") && STUMBLE.test(stderr.slice(stderr.lastIndexOf("\n") + 1));
  if (code === BLOCKING_EXIT && !stumbled) return { block: stderr || stdout || NO_REASON };
  if (code !== 0) throw new Error(`it exited with ${code}${stderr && `: ${oneLine(stderr.slice(-400), 400)}`}`);
  // A decision that follows a stray line of output must not pass for no decision.
  if (!stdout.startsWith("{") && !/"(permissionD|d)ecision"\s*:/.test(stdout))
    return SPEAKING.includes(event) ? { context: stdout } : {};
  const { decision, reason, stopReason, systemMessage, hookSpecificOutput: specific, ...rest } = parseReply(stdout);
  const why = specific?.permissionDecisionReason || reason || NO_REASON;
  const answer: Answer = { context: specific?.additionalContext ?? undefined, message: systemMessage ?? undefined };
  if (rest.continue === false) answer.halt = stopReason || NO_REASON;
  if (decision === "block" || specific?.permissionDecision === "deny") answer.block = why;
  else if (specific?.permissionDecision === "ask") answer.ask = why;
  else if (specific?.updatedInput) answer.ask = "It would rewrite the call, which Tiller does not do.";
  return answer;
}
