import type { Clock } from "@tiller/runtime/ports/host";
import { unlessAborted } from "@tiller/runtime/support/abort";
import { plural } from "@tiller/runtime/support/text";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import * as z from "zod";
import { attempt, emptyAttempt } from "../runner/result.ts";
import type { Dispatch } from "../runner/run.ts";
import type { RunStore } from "../runner/store.ts";
import { digest, fingerprintOf, type Task } from "../runner/task.ts";
import { budgetKey, JOB_VERSION, type JobData, KEEP_SECONDS, QUEUE_NAME, requirePortable } from "./protocol.ts";
import { connect, isOutage } from "./redis.ts";

const POLL_MS = 100;
const RESUBMIT_MS = 60_000;
const JOBS_AT_ONCE = 100;

export interface QueueSettings {
  url: string;
  /** `detach` submits and collects what is ready. `cancel` collects that too, and withdraws what has not started. */
  mode: "wait" | "detach" | "cancel";
  onNotice(text: string): void;
}

/** Whichever side knows of more spending is right: Redis may have lost its data, and the submitter may have been away. */
async function reconcileSpending(redis: Redis, store: RunStore): Promise<void> {
  const key = budgetKey(store.id);
  const ahead = Number(await redis.hget(key, "spent")) - store.spent;
  if (ahead > 1e-9) await store.spend(ahead);
  if (ahead < -1e-9) await redis.hincrbyfloat(key, "spent", -ahead);
}

/** A job's id is fixed by its run and task, so submitting again adds only what Redis lacks. */
export function throughQueue(clock: Clock, { url, mode, onNotice }: QueueSettings): Dispatch {
  return async ({ tasks, hidden, store, maxCost, signal, record }) => {
    for (const task of tasks) requirePortable(task);
    if (tasks.length === 0) return;
    const pending = new Map<string, Task>();
    for (const task of tasks) pending.set(`run${store.id}-${await digest([task.id, await fingerprintOf(task)])}`, task);

    const redis = await connect(url, onNotice);
    const keep = { age: KEEP_SECONDS };
    const queue = new Queue<JobData>(QUEUE_NAME, {
      connection: redis,
      defaultJobOptions: { removeOnComplete: keep, removeOnFail: keep },
      // Nothing reads the events, and each would hold a copy of a result.
      streams: { events: { maxLen: 1 } },
    });
    queue.on("error", (error) => isOutage(error) || onNotice(error.message));
    let submitAt = 0;
    redis.on("ready", () => {
      submitAt = 0;
    });

    async function submit(): Promise<void> {
      submitAt = clock.now() + RESUBMIT_MS;
      const key = budgetKey(store.id);
      await redis.hset(key, "limit", maxCost ?? "none");
      await redis.expire(key, KEEP_SECONDS);
      await reconcileSpending(redis, store);
      const jobs = [...pending].map(([jobId, task]) => ({
        name: "task",
        data: { version: JOB_VERSION, run: store.id, task, hidden: [...hidden] } satisfies JobData,
        opts: { jobId },
      }));
      for (let at = 0; at < jobs.length; at += JOBS_AT_ONCE) await queue.addBulk(jobs.slice(at, at + JOBS_AT_ONCE));
    }

    async function collect(): Promise<void> {
      const ended = await queue.getRanges(["completed", "failed"], 0, -1);
      await reconcileSpending(redis, store);
      for (const id of ended) {
        const task = pending.get(id);
        const job = task && (await queue.getJob(id));
        if (signal.aborted) return;
        if (!job?.finishedOn || !task) continue;
        const returned = attempt.safeParse(job.returnvalue);
        const why = `The worker failed: ${job.failedReason ?? (returned.error && z.prettifyError(returned.error))}`;
        await record(task, returned.data ?? emptyAttempt(task, "error", why));
        pending.delete(id);
        await queue.remove(id);
      }
    }

    async function follow(): Promise<void> {
      await collect();
      if (mode === "cancel") {
        let withdrawn = 0;
        for (const id of pending.keys()) withdrawn += await queue.remove(id);
        return onNotice(`Withdrew ${plural(withdrawn, "task")}. Any that are running will finish.`);
      }
      await submit();
      if (mode === "detach") return;
      if (pending.size > 0 && (await queue.getWorkersCount()) === 0)
        onNotice("No worker is connected yet. Start one with `tiller worker --queue ADDRESS`.");
      while (pending.size > 0 && !signal.aborted) {
        await clock.sleep(POLL_MS);
        if (clock.now() >= submitAt) await submit();
        await collect();
      }
    }

    try {
      // A command waits for as long as Redis is away.
      await unlessAborted(follow(), signal).catch((error) => {
        if (!signal.aborted) throw error;
      });
    } finally {
      redis.disconnect();
    }
    if (pending.size > 0 && mode !== "cancel")
      onNotice(`The queue still holds ${plural(pending.size, "task")}. Run the same command to reattach.`);
  };
}
