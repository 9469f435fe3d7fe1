import type { Report } from "@tiller/evals/report/report";
import { comparisonTable, notesOn, summaryTable } from "@tiller/evals/report/tables";
import { findAttachments } from "@tiller/evals/runner/files";
import { isSettled, isSuccess, type TaskResult } from "@tiller/evals/runner/result";
import { type Dispatch, type Plan, type Progress, runPlan } from "@tiller/evals/runner/run";
import { digest } from "@tiller/evals/runner/task";
import { EXIT_CODES } from "@tiller/runtime/protocol/choices";
import { TillerError } from "@tiller/runtime/support/errors";
import { formatCost, formatDuration } from "@tiller/runtime/support/format";
import { oneLine } from "@tiller/runtime/support/text";
import { resolve } from "pathe";
import type { CliContext } from "./command.ts";
import { report, warn } from "./print.ts";
import type { RunnerFlags } from "./runner-options.ts";
import { table } from "./table.ts";

const BAR_WIDTH = 20;

/** Aborts at the first interrupt. A second ends the process. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(name, () => (stop.signal.aborted ? process.exit(EXIT_CODES.interrupted) : stop.abort()));
  return stop.signal;
}

export function describeTask(result: TaskResult): string {
  const why = !isSuccess(result) && result.reason ? `: ${oneLine(result.reason, 120)}` : "";
  const where = result.worktree ? ` in ${result.worktree}` : "";
  return `${result.outcome.padEnd(7)} ${oneLine(result.id, 80)} (${formatDuration(result.durationMs)})${where}${why}`;
}

function clearBar(): void {
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
}

function showProgress({ total, finished, succeeded, cost, currency, latest }: Progress): void {
  const bar = "#".repeat(Math.floor((BAR_WIDTH * finished) / total)).padEnd(BAR_WIDTH, "-");
  const state = `[${bar}] ${finished}/${total}, ${succeeded} ok, cost ${formatCost(cost, currency)}`;
  clearBar();
  if (!process.stderr.isTTY) warn(latest ? `${state}  ${describeTask(latest)}` : state);
  else {
    if (latest) warn(describeTask(latest));
    process.stderr.write(state);
  }
}

function describeReport(written: Report): string {
  const tables = [comparisonTable(written), summaryTable(written)].flatMap((rows) => (rows ? [table(rows)] : []));
  return [...tables, ...notesOn(written), `Report: ${written.folder}/report.html`].join("\n\n");
}

async function dispatchFor(
  { host }: CliContext,
  { queue, detach, cancel }: RunnerFlags,
): Promise<Dispatch | undefined> {
  if (queue === undefined) {
    if (detach || cancel) throw new TillerError("usage", "--detach and --cancel go with --queue.");
    return undefined;
  }
  const onNotice = (text: string): void => {
    clearBar();
    warn(text);
  };
  const mode = detach ? "detach" : cancel ? "cancel" : "wait";
  return (await import("@tiller/evals/queue/submit")).throughQueue(host.clock, { url: queue, mode, onNotice });
}

export interface RunKind {
  name: string;
  /** Runs that agree on this share a default folder, and so carry on from each other. */
  identity: unknown;
  /** A measurement has worked even when the tasks fail. */
  measures: boolean;
}

/** Resolves to the exit code. */
export async function runAndReport(
  context: CliContext,
  plan: Plan,
  flags: RunnerFlags,
  kind: RunKind,
): Promise<number> {
  const { host, home } = context;
  const usual = `${home}/runs/${kind.name}-${(await digest(kind.identity)).slice(0, 10)}`;
  const out = await host.files.realPath(resolve(context.cwd, flags.out ?? usual));
  const { parallel, sample, maxCost } = flags;
  const usualFiles = flags.attach && (await findAttachments(host, context.cwd, flags.attach));
  const tasks = plan.tasks.map((task) => ({ ...task, attachments: task.attachments ?? usualFiles }));
  const signal = stopSignal();
  const settings = { out, parallel, sample, maxCost, signal, onProgress: showProgress };
  const written = await runPlan(
    { host, home },
    { ...plan, tasks },
    { ...settings, dispatch: await dispatchFor(context, flags) },
  );
  clearBar();
  report(written, flags, describeReport);
  if (signal.aborted) return EXIT_CODES.interrupted;
  if (written.results.some(({ outcome }) => outcome === "stopped")) return EXIT_CODES.limit;
  return written.results.every(kind.measures ? isSettled : isSuccess) ? EXIT_CODES.done : EXIT_CODES.failed;
}
