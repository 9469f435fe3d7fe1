import { emptyTotal } from "@tiller/runtime/ledger/total";
import { usageTotal } from "@tiller/runtime/protocol/usage";
import * as z from "zod";
import type { Task } from "./task.ts";

export const FORMAT_VERSION = 1;

/** Only hidden checks say `passed` or `failed`. `error` and `stopped` tell nothing of the task, so a rerun tries again. */
const outcome = z.enum(["passed", "failed", "done", "checks_failed", "limit", "blocked", "error", "stopped"]);
export type Outcome = z.infer<typeof outcome>;

export const taskResult = z.object({
  id: z.string(),
  name: z.string(),
  configuration: z.string().optional(),
  outcome,
  reason: z.string().optional(),
  text: z.string().describe("The model's last reply"),
  output: z.unknown().optional().describe("The answer that fits `outputSchema`"),
  durationMs: z.number(),
  usage: usageTotal,
  models: z.array(z.string()),
  routing: z.array(z.string()),
  firstCheck: z.enum(["passed", "failed"]).nullable().describe("The first round of `verify` commands"),
  repairs: z.int(),
  session: z.string().nullable(),
  worktree: z.string().optional().describe("The folder that holds the work, when the task asked for one"),
  worker: z.string().optional(),
});
export type TaskResult = z.infer<typeof taskResult>;

export const attempt = z.object({ result: taskResult, patch: z.base64(), log: z.string() });
/** The patch is base64, since a file's bytes need not be UTF-8. */
export type Attempt = z.infer<typeof attempt>;

export const isSettled = ({ outcome }: TaskResult): boolean => outcome !== "error" && outcome !== "stopped";
export const isSuccess = ({ outcome }: TaskResult): boolean => outcome === "passed" || outcome === "done";

export function emptyAttempt({ id, name, configuration }: Task, outcome: Outcome, reason?: string): Attempt {
  const nothing = { text: "", durationMs: 0, models: [], routing: [], firstCheck: null, repairs: 0, session: null };
  return {
    result: { id, name, configuration, outcome, reason, usage: emptyTotal("USD"), ...nothing },
    patch: "",
    log: "",
  };
}
