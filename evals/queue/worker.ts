import { hostname } from "node:os";
import { loadConfig } from "@tiller/runtime/config/load";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { createRuntime } from "@tiller/runtime/runtime";
import type { Installation } from "@tiller/runtime/session/session";
import { TillerError } from "@tiller/runtime/support/errors";
import { Worker } from "bullmq";
import { attemptTask, type Charge } from "../runner/attempt.ts";
import { parseAs } from "../runner/files.ts";
import type { Attempt, TaskResult } from "../runner/result.ts";
import { requireModels } from "../runner/run.ts";
import { withScratch } from "../runner/scratch.ts";
import { budgetKey, job, optionsOnWorker, QUEUE_NAME, requirePortable } from "./protocol.ts";
import { connect, isOutage } from "./redis.ts";

/** A task that has taken this many workers down with it is reported as an error. */
const MOST_RETRIES = 3;

export interface WorkerSettings {
  url: string;
  parallel: number;
  /** How long after a worker's last sign of life its task goes to another. */
  leaseSeconds: number;
  options: RunOptions;
  /** Finish the running tasks, then return. */
  signal: AbortSignal;
  onNotice(text: string): void;
  onResult(result: TaskResult): void;
}

function hasSandbox(installation: Installation, { sandbox }: RunOptions): Promise<boolean> {
  return withScratch(installation, async (cwd) => {
    const client = createRuntime(installation);
    try {
      const { id } = await client.request({ type: "create_session", cwd, sandbox });
      const { backend } = await client.send(id, { type: "sandbox_status" });
      return backend !== "off" && backend !== "none";
    } finally {
      await client.close();
    }
  });
}

export async function serveQueue(installation: Installation, settings: WorkerSettings): Promise<void> {
  const { url, parallel, leaseSeconds, options, signal, onNotice, onResult } = settings;
  const [model] = await requireModels(installation, [{ options }], options.maxCost !== undefined);
  const { config } = await loadConfig(installation, installation.home, options);
  const cap = config.permissions.mode;
  // Checks are the submitter's commands, and no approval is asked for them.
  const runsChecks = cap === "auto" || cap === "yolo" || (await hasSandbox(installation, options));
  const name = `${hostname()}:${installation.host.system.pid}`;
  const redis = await connect(url, onNotice);

  async function perform(data: unknown, lost: AbortSignal): Promise<Attempt> {
    const { run, task, hidden } = parseAs(job, data, "The job");
    requirePortable(task);
    if (!runsChecks && (task.judge || task.options.verify?.length)) {
      const remedy = "Give it a sandbox, or start it with --permission-mode auto.";
      throw new TillerError("config", `A worker in the ${cap} tier runs a task's checks only in a sandbox. ${remedy}`);
    }
    const charge: Charge = async (amount) => {
      const key = budgetKey(run);
      const [spent, limit] = await Promise.all([redis.hincrbyfloat(key, "spent", amount), redis.hget(key, "limit")]);
      // With no limit on record, Redis has lost it. Spending must not go on unchecked.
      return limit === "none" ? Infinity : Number(limit) - Number(spent);
    };
    const capped = { ...task, options: optionsOnWorker(task.options, options, config) };
    const attempt = await attemptTask(installation, capped, { charge, signal: lost, hidden, ownFiles: [] });
    // Whoever has the task now will answer for it.
    lost.throwIfAborted();
    attempt.result.worker = name;
    onResult(attempt.result);
    return attempt;
  }

  // BullMQ passes a signal only to a function whose `length` is three, so none of these may have a default.
  const worker = new Worker(QUEUE_NAME, ({ data }, _, lost) => perform(data, lost as AbortSignal), {
    connection: redis,
    concurrency: parallel,
    lockDuration: leaseSeconds * 1000,
    stalledInterval: leaseSeconds * 500,
    maxStalledCount: MOST_RETRIES,
  });
  worker.on("error", (error) => isOutage(error) || onNotice(error.message));
  worker.on("failed", (_, error) => onNotice(error.message));
  worker.on("lockRenewalFailed", (ids) => {
    for (const id of ids) worker.cancelJob(id, "The lease on a task ran out.");
  });
  await worker.waitUntilReady();
  onNotice(`Worker ${name} is ready, with ${model} and tiers up to ${cap}.`);
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
  onNotice("Finishing the running tasks. Interrupt again to leave them to another worker.");
  await worker.close(redis.status !== "ready");
  redis.disconnect();
}
