import { loadConfig } from "@tiller/runtime/config/load";
import { resolveModel } from "@tiller/runtime/models/resolve";
import type { Installation } from "@tiller/runtime/session/session";
import { TillerError } from "@tiller/runtime/support/errors";
import { renderHtml } from "../report/html.ts";
import { buildReport, type Report } from "../report/report.ts";
import { save, saveJson } from "./files.ts";
import { earlierResults } from "./known-runs.ts";
import { inProcess } from "./local.ts";
import { type Attempt, isSettled, isSuccess, type TaskResult } from "./result.ts";
import { RunStore } from "./store.ts";
import { MAX_TASKS, sampleOf, type Task } from "./task.ts";

/** Gets the tasks done somewhere, calling `record` once for each. It returns early when the signal aborts. */
export type Dispatch = (work: {
  tasks: readonly Task[];
  /** Files and folders that no task may see. */
  hidden: readonly string[];
  store: RunStore;
  maxCost: number | undefined;
  signal: AbortSignal;
  record(task: Task, attempt: Attempt): Promise<void>;
}) => Promise<void>;

export interface Progress {
  total: number;
  finished: number;
  succeeded: number;
  /** Null when a price is unknown. */
  cost: number | null;
  currency: string;
  latest?: TaskResult;
}

export interface Plan {
  title: string;
  tasks: Task[];
  /** Files and folders that hold answers. With any, the results of this run and earlier ones are hidden as well. */
  answers?: string[];
  /** Writes whatever else this kind of run produces, while its folder is still held. */
  finish?(report: Report): Promise<void>;
}

export interface RunSettings {
  out: string;
  parallel: number;
  sample?: number;
  /** For the whole run, earlier sittings included. */
  maxCost?: number;
  /** In this process by default. */
  dispatch?: Dispatch;
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

/** Throws what would stop every task, before any starts. Resolves to the models that they start with. */
export async function requireModels(
  installation: Installation,
  tasks: readonly Pick<Task, "options">[],
  limited: boolean,
): Promise<string[]> {
  const names: string[] = [];
  for (const options of new Map(tasks.map(({ options }) => [JSON.stringify(options), options])).values()) {
    const { config, problem } = await loadConfig(installation, installation.home, options);
    if (problem) throw problem;
    const { provider, id, name, priced } = await resolveModel(installation, config);
    if (limited && !priced)
      throw new TillerError("config", `A cost limit needs the price of ${name}. Set \`price\` for it under [models].`);
    names.push(`${provider}/${id}`);
  }
  return [...new Set(names)];
}

async function settledResults(store: RunStore, tasks: readonly Task[]): Promise<Map<string, TaskResult>> {
  const results = new Map<string, TaskResult>();
  for (const task of tasks) {
    const saved = await store.read(task);
    if (!saved || !isSettled(saved.result)) continue;
    // Raising the tier is the remedy for a blocked task.
    if (saved.outdated && saved.result.outcome === "blocked") continue;
    if (saved.outdated) {
      const remedy = `Choose another --out, or remove ${saved.path} to run it again.`;
      throw new TillerError("usage", `Task "${task.id}" or its options changed since its result was saved. ${remedy}`);
    }
    results.set(task.id, saved.result);
  }
  return results;
}

/** Does what the run's folder still lacks, then writes the reports. */
export async function runPlan(installation: Installation, plan: Plan, settings: RunSettings): Promise<Report> {
  const { host } = installation;
  const { out, sample, maxCost, signal, onProgress } = settings;
  const tasks = sample ? await sampleOf(plan.tasks, sample) : plan.tasks;
  if (tasks.length > MAX_TASKS) throw new TillerError("usage", `A run holds at most ${MAX_TASKS} tasks. Split it.`);
  const models = settings.dispatch ? [] : await requireModels(installation, tasks, maxCost !== undefined);
  const model = models.length === 1 ? models[0] : undefined;
  const store = await RunStore.open(host, out, model);
  try {
    const results = await settledResults(store, tasks);
    const progress: Progress = { total: tasks.length, finished: 0, succeeded: 0, cost: store.spent, currency: "USD" };
    const count = (result: TaskResult): void => {
      progress.finished += 1;
      if (isSuccess(result)) progress.succeeded += 1;
      if (result.usage.cost) progress.currency = result.usage.currency;
      progress.cost = result.usage.cost === null || progress.cost === null ? null : store.spent;
    };
    for (const result of results.values()) count(result);
    onProgress(progress);

    await (settings.dispatch ?? inProcess(installation, settings.parallel))({
      tasks: tasks.filter(({ id }) => !results.has(id)),
      hidden: plan.answers ? [...plan.answers, ...store.paths, ...(await earlierResults(installation, out))] : [],
      store,
      maxCost,
      signal,
      async record(task, attempt) {
        if (isSettled(attempt.result)) await store.belongTo(model);
        const latest = await store.write(task, attempt);
        results.set(task.id, latest);
        count(latest);
        onProgress({ ...progress, latest });
      },
    });

    const report = await buildReport(plan.title, store, tasks, results);
    await saveJson(host, `${out}/report.json`, report);
    await save(host, `${out}/report.html`, renderHtml(report));
    await plan.finish?.(report);
    return report;
  } finally {
    await store.close();
  }
}
