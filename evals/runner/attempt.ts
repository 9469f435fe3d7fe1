import { chargeOf } from "@tiller/runtime/ledger/total";
import type { Result, SessionEvent } from "@tiller/runtime/protocol/events";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { createRuntime } from "@tiller/runtime/runtime";
import { logPath } from "@tiller/runtime/session/locations";
import type { Installation } from "@tiller/runtime/session/session";
import { LONGEST_TIMER_MS } from "@tiller/runtime/support/abort";
import { messageOf } from "@tiller/runtime/support/errors";
import { decode } from "@tiller/runtime/support/text";
import { resolve } from "pathe";
import { checkOut, TESTBED } from "./checkout.ts";
import { allBut, writeTree } from "./files.ts";
import { judgeWork } from "./judge.ts";
import { literally, watchChanges } from "./patch.ts";
import { type Attempt, emptyAttempt, type TaskResult } from "./result.ts";
import { withScratch } from "./scratch.ts";
import { tallyInto } from "./tally.ts";
import type { Task } from "./task.ts";
import { takeKilledTurn, takeTurn } from "./turns.ts";

const DEFAULT_TIMEOUT_S = 1800;
const CHECKOUT_LIMIT_MS = 3_600_000;
const OVER_BUDGET = "The run reached its cost limit.";
const UNCHECKED = "Its checks did not run, as in a read-only mode. Run it, and any worker, in code or goal mode.";

/** Adds to what the whole run has spent, and answers with what is left. Infinity means no limit. */
export type Charge = (amount: number) => Promise<number>;

export interface Conditions {
  charge: Charge;
  /** Ends the task as `stopped`. */
  signal: AbortSignal;
  /** Folders that hold answers. */
  hidden: readonly string[];
  /** What the run itself writes, which may lie in a task's folder and is no part of its patch. */
  ownFiles: readonly string[];
  /** Where an earlier attempt in the same folder left its patch. */
  earlierPatch?: string;
  /** The worktree that an earlier attempt made. */
  earlierWorktree?: string;
}

interface Sitting {
  cwd: string;
  options: RunOptions;
  signal: AbortSignal;
  onEvent(event: SessionEvent): void;
}

function optionsFor({ host }: Installation, task: Task, hidden: readonly string[], left: number): RunOptions {
  const { options, source, judge } = task;
  // The built-in checks ship in the assets, and a clone of Tiller holds their sources too.
  const builtIn = judge
    ? ["tasks", "../../evals/fixtures"].map((path) => resolve(host.system.assetDirectory, path))
    : [];
  const maxCost = Math.min(options.maxCost ?? Infinity, left);
  return {
    ...options,
    // One limit spans all the steps, and is kept here.
    timeout: undefined,
    maxCost: Number.isFinite(maxCost) ? maxCost : undefined,
    deny: [...(options.deny ?? []), ...[...hidden, ...builtIn].map((folder) => `read(${literally(folder)})`)],
    ...(source.kind === "repo" && source.image && { container: { image: source.image, workspaceAt: TESTBED } }),
  };
}

/** Resolves to how the last turn ended. */
async function playSteps(
  installation: Installation,
  { steps, attachments = [] }: Task,
  result: TaskResult,
  { cwd, options, signal, onEvent }: Sitting,
): Promise<Result | undefined> {
  let client = createRuntime(installation);
  let last: Result | undefined;
  const unsent = [...attachments];
  try {
    const { id } = await client.request({ type: "create_session", cwd, store: true, ...options });
    result.session = id;
    for (const step of steps) {
      if (signal.aborted || last?.status === "failed") break;
      if ("userWrites" in step) await writeTree(installation.host, cwd, step.userWrites);
      else if ("compact" in step) last = await takeTurn(client, id, { type: "compact" }, signal, onEvent);
      else if (step.kill) {
        await client.close();
        const turn = { session: id, cwd, prompt: step.prompt, attachments: unsent.splice(0), options };
        await takeKilledTurn(installation, turn, signal, onEvent);
        client = createRuntime(installation);
        await client.request({ type: "resume_session", id, ...options });
      } else {
        const words = { prompt: step.prompt, attachments: unsent.splice(0) };
        last = await takeTurn(client, id, { type: "prompt", ...words, answerWithinMs: 0 }, signal, onEvent);
      }
    }
    return last;
  } finally {
    await client.close();
  }
}

async function work(
  installation: Installation,
  task: Task,
  conditions: Conditions,
  scratch: string,
  attempt: Attempt,
): Promise<Pick<TaskResult, "outcome" | "reason">> {
  const { host } = installation;
  const left = await conditions.charge(0);
  if (left <= 0) return { outcome: "stopped", reason: OVER_BUDGET };
  const preparing = AbortSignal.any([conditions.signal, AbortSignal.timeout(CHECKOUT_LIMIT_MS)]);
  const { cwd, root } = await checkOut(installation, task.source, scratch, preparing, conditions.earlierWorktree);
  if (task.source.kind === "worktree") attempt.result.worktree = root;
  const leftOut = [installation.home, ...conditions.ownFiles];
  const changes = await watchChanges(host, root, scratch, leftOut, conditions.earlierPatch);

  const seconds = task.options.timeout ?? DEFAULT_TIMEOUT_S;
  const late = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER_MS));
  const broke = new AbortController();
  const signal = AbortSignal.any([conditions.signal, late, broke.signal]);
  const tally = tallyInto(attempt.result);
  const charges: Promise<void>[] = [];
  const onEvent = (event: SessionEvent): void => {
    tally(event);
    const amount = event.type === "request_finished" && chargeOf(event.request);
    const heed = (remaining: number): void => (remaining > 0 ? undefined : broke.abort(OVER_BUDGET));
    if (amount) charges.push(conditions.charge(amount).then(heed, (error) => broke.abort(messageOf(error))));
  };
  const hidden = await Promise.all(conditions.hidden.map((path) => allBut(host, path, installation.home)));
  const options = optionsFor(installation, task, hidden.flat(), left);
  const started = host.clock.now();
  let last: Result | undefined;
  try {
    last = await playSteps(installation, task, attempt.result, { cwd, options, signal, onEvent });
  } finally {
    attempt.result.durationMs = host.clock.now() - started;
    await Promise.all(charges);
    attempt.patch = await changes();
  }

  attempt.result.output = last?.output;
  const finished = last?.status === "done" && (task.steps.length === 1 || !signal.aborted);
  if (!finished && conditions.signal.aborted) return { outcome: "stopped", reason: "The run was interrupted." };
  if (!finished && broke.signal.aborted) return { outcome: "stopped", reason: broke.signal.reason };
  const timedOut = !finished && late.aborted;
  const status = timedOut ? "limit" : (last?.status ?? "failed");
  const reason = timedOut ? `Stopped at the time limit of ${seconds} s.` : last?.reason;
  if (status === "failed" || status === "interrupted") return { outcome: "error", reason };
  if (status === "done" && options.verify?.length && attempt.result.firstCheck === null)
    return { outcome: "error", reason: UNCHECKED };
  if (!task.judge) return { outcome: status, reason };
  const { passed, output } = await judgeWork(installation, cwd, task.judge, options);
  return passed ? { outcome: "passed", reason } : { outcome: "failed", reason: `${reason ?? ""}\n${output}`.trim() };
}

/** Runs one task from its start. Whatever goes wrong is in the result. */
export async function attemptTask(installation: Installation, task: Task, conditions: Conditions): Promise<Attempt> {
  const { host, home } = installation;
  const attempt = emptyAttempt(task, "error");
  const { result } = attempt;
  try {
    Object.assign(
      result,
      await withScratch(installation, (scratch) => work(installation, task, conditions, scratch, attempt)),
    );
  } catch (error) {
    Object.assign(result, { outcome: conditions.signal.aborted ? "stopped" : "error", reason: messageOf(error) });
  }
  const log = result.session && (await host.files.read(logPath(home, result.session)));
  return { ...attempt, log: log ? decode(log) : "" };
}
