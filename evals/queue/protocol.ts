import type { Config } from "@tiller/runtime/config/schema";
import { changesFiles } from "@tiller/runtime/modes/rules";
import { type Mode, TIERS } from "@tiller/runtime/protocol/choices";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { type FieldRule, OPTION_RULES } from "@tiller/runtime/protocol/remote";
import { TillerError } from "@tiller/runtime/support/errors";
import * as z from "zod";
import { type Task, task } from "../runner/task.ts";

export const QUEUE_NAME = "tiller";
export const JOB_VERSION = 1;

/** How long Redis keeps what nobody has collected. */
export const KEEP_SECONDS = 30 * 24 * 3600;

export const job = z.object({
  version: z.literal(JOB_VERSION, "comes from another version of Tiller; update the worker or the submitter"),
  run: z.string().regex(/^\w+$/),
  task,
  /** Where the submitter keeps answers. A worker may share its disk. */
  hidden: z.array(z.string()),
});
export type JobData = z.infer<typeof job>;

/** A hash with `spent`, and `limit` when there is one. */
export const budgetKey = (run: string): string => `${QUEUE_NAME}:budget:${run}`;

/** Closed to a server's clients, but harmless here: checks run in the worker's sandbox, and `tools` only narrows. */
const ALSO_PORTABLE = ["verify", "tools"];

function isWorkersOwn(rule: FieldRule, value: unknown): boolean {
  if (value === undefined || rule === "open" || rule === "tier") return false;
  return typeof rule === "string" || value !== rule.unless;
}

/** Throws for a task that would reach into a worker's machine, or send its keys elsewhere. */
export function requirePortable({ id, source, options, attachments }: Task): void {
  if ("cwd" in source)
    throw new TillerError("usage", `Task "${id}" has "cwd", but a worker needs a clean checkout. Give it "repo".`);
  if (attachments?.length)
    throw new TillerError(
      "usage",
      `Task "${id}" attaches a file, which a worker cannot read. Put its text in the prompt.`,
    );
  for (const [name, rule] of Object.entries(OPTION_RULES)) {
    if (!ALSO_PORTABLE.includes(name) && isWorkersOwn(rule, options[name as keyof RunOptions]))
      throw new TillerError("usage", `Task "${id}" sets ${name}, which on a queue only \`tiller worker\` may set.`);
  }
}

/** Modes that reach equally far rank equally. */
const reachOf = (mode: Mode): number => (changesFiles(mode) ? 2 : mode === "chat" ? 0 : 1);

const least = (asked?: number, most?: number): number | undefined =>
  asked && most ? Math.min(asked, most) : (asked ?? most);

/** The task's options over the worker's, except that the tier, mode, tools and limits in the worker's `config` bind. */
export function optionsOnWorker(task: RunOptions, worker: RunOptions, config: Config): RunOptions {
  const { limits, tools: offered } = config;
  const cap = config.permissions.mode;
  const { permissionMode: tier = cap, mode = config.mode } = task;
  const tools = task.tools?.filter((name) => offered?.includes(name) ?? true);
  if (tools?.length === 0)
    throw new TillerError("config", `This worker has none of the task's tools, only ${offered?.join(", ")}.`);
  return {
    ...worker,
    ...task,
    permissionMode: TIERS.indexOf(tier) < TIERS.indexOf(cap) ? tier : cap,
    mode: reachOf(mode) <= reachOf(config.mode) ? mode : config.mode,
    tools,
    deny: [...(worker.deny ?? []), ...(task.deny ?? [])],
    maxSteps: least(task.maxSteps, limits.max_steps),
    maxCost: least(task.maxCost, limits.max_cost),
    timeout: least(task.timeout, limits.timeout),
  };
}
