import { addCharge, emptyTotal } from "@tiller/runtime/ledger/total";
import type { UsageTotal } from "@tiller/runtime/protocol/usage";
import { FORMAT_VERSION, isSettled, isSuccess, type Outcome, type TaskResult } from "../runner/result.ts";
import { logPathIn, patchPath, type RunStore } from "../runner/store.ts";
import { keyOf, type Task } from "../runner/task.ts";

interface Summary {
  configuration?: string;
  tasks: number;
  /** Those that ran to an end. Errors and stopped tasks are left out of the rate. */
  settled: number;
  succeeded: number;
  /** 95%, for the share of settled tasks that succeed. */
  interval: [number, number] | null;
  outcomes: Partial<Record<Outcome, number>>;
  durationMs: number;
  usage: UsageTotal;
}

export interface Report {
  version: number;
  title: string;
  folder: string;
  /** Some replies came from a script, so the outcomes say nothing of a model. */
  scripted: boolean;
  /** The known cost of every attempt, those that were cut short included. */
  spent: number;
  summaries: Summary[];
  /** `patch` and `log` are relative to the folder. */
  results: (TaskResult & { patch: string; log: string })[];
  /** The ids of tasks with no result yet. */
  missing: string[];
}

const Z_95 = 1.959964;

/** Wilson's score interval, which stays sound for few trials and at the extremes. */
export function wilson(successes: number, trials: number): [number, number] | null {
  if (trials === 0) return null;
  const square = Z_95 ** 2;
  const centre = (successes + square / 2) / (trials + square);
  const reach = (Z_95 * Math.sqrt((successes * (trials - successes)) / trials + square / 4)) / (trials + square);
  return [Math.max(0, centre - reach), Math.min(1, centre + reach)];
}

function summarise(configuration: string | undefined, tasks: number, results: readonly TaskResult[]): Summary {
  const usage = emptyTotal("USD");
  const outcomes: Summary["outcomes"] = {};
  let durationMs = 0;
  for (const result of results) {
    for (const field of ["requests", "inputTokens", "cachedTokens", "outputTokens"] as const)
      usage[field] += result.usage[field];
    addCharge(usage, result.usage.cost, result.usage.currency);
    outcomes[result.outcome] = (outcomes[result.outcome] ?? 0) + 1;
    durationMs += result.durationMs;
  }
  const [settled, succeeded] = [results.filter(isSettled).length, results.filter(isSuccess).length];
  return {
    configuration,
    tasks,
    settled,
    succeeded,
    interval: wilson(succeeded, settled),
    outcomes,
    durationMs,
    usage,
  };
}

export async function buildReport(
  title: string,
  { folder, spent }: RunStore,
  tasks: readonly Task[],
  byId: ReadonlyMap<string, TaskResult>,
): Promise<Report> {
  const results: Report["results"] = [];
  for (const task of tasks) {
    const [result, key] = [byId.get(task.id), await keyOf(task)];
    if (result) results.push({ ...result, patch: patchPath(key), log: logPathIn(key) });
  }
  const summaries = [...new Set(tasks.map(({ configuration }) => configuration))].map((name) => {
    const within = ({ configuration }: { configuration?: string }): boolean => configuration === name;
    return summarise(name, tasks.filter(within).length, results.filter(within));
  });
  const scripted = results.some(({ models }) => models.some((model) => model.endsWith("/scripted")));
  const missing = tasks.filter(({ id }) => !byId.has(id)).map(({ id }) => id);
  return { version: FORMAT_VERSION, title, folder, scripted, spent, summaries, results, missing };
}
