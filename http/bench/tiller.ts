import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createFetch } from "@tiller/adapters/node/fetch";
import { createHttpClient, type HttpClient } from "../client.ts";
import { DELTAS_PER_REPLY, sentTimes, startModel, type ToolCall, taskFor } from "./model.ts";
import { buildStage, cpuSeconds, descendantsMb, editAt, launch, peakMb, requireEdits, residentMb } from "./stage.ts";

const TILLER = fileURLToPath(new URL("../../dist/tiller.js", import.meta.url));
const TOKEN = "load-benchmark";
const IDLE_SECONDS = 5;

export interface Load {
  sessions: number;
  steps: number;
  replyMs: number;
}

export interface Rate {
  stepsPerSecond: number;
  cpuMsPerStep: number;
  mbPerSession: number;
}

export interface Figures extends Rate {
  helperMbPerSession: number;
  lostEvents: number;
  p50Ms: number;
  p99Ms: number;
  leftInMemory: number;
}

function call(path: string, step: number): ToolCall {
  const edit = editAt(step);
  return edit ? ["edit", { path, edits: [{ old: edit[0], new: edit[1] }] }] : ["read", { path }];
}

/** Resolves to the number of events that never arrived, and adds each delta's delay to `delays`. */
async function runSession(client: HttpClient, file: string, steps: number, delays: number[]): Promise<number> {
  const { id } = await client.request({ type: "create_session", cwd: dirname(file), permissionMode: "yolo" });
  let [stored, deltas] = [0, 0];
  return new Promise((resolve, reject) => {
    client
      .subscribe(id, {
        after: 0,
        onEvent(event) {
          if ("seq" in event) stored++;
          for (const at of event.type === "text_delta" ? sentTimes(event.text) : []) {
            delays.push(performance.now() - at);
            deltas++;
          }
          if (event.type !== "result") return;
          if (event.status !== "done") reject(new Error(`A session ended ${event.status}: ${event.reason}`));
          resolve(Math.abs(event.seq - stored) + Math.abs((steps + 1) * DELTAS_PER_REPLY - deltas));
        },
      })
      .then(() => client.send(id, { type: "prompt", prompt: taskFor(file) }))
      .catch(reject);
  });
}

export async function measureTiller({ sessions, steps, replyMs }: Load): Promise<Figures> {
  const stage = buildStage(sessions + 1);
  const [warmUp = "", ...files] = stage.files;
  const workload = { steps, replyMs: 0, call };
  const model = await startModel(workload);
  const flags = ["--port", "0", "--max-turns", String(sessions), "--idle-timeout", String(IDLE_SECONDS)];
  const env = {
    TILLER_PROVIDER: "openai-compatible",
    TILLER_BASE_URL: model.url,
    TILLER_MODEL: "mock",
    TILLER_TOKEN: TOKEN,
  };
  const { url, pid, stop } = await launch([process.execPath, TILLER, "serve", "--http", ...flags], stage, env);
  const client = createHttpClient({ url, token: TOKEN, fetch: createFetch({}) });
  try {
    await runSession(client, warmUp, steps, []);
    workload.replyMs = replyMs;
    const delays: number[] = [];
    const before = { mb: residentMb(pid), cpu: cpuSeconds(pid), at: performance.now() };
    // Starts are spread over one reply, or the sessions would march in step.
    const runs = files.map(async (file, index) => {
      await sleep((replyMs * index) / sessions);
      return runSession(client, file, steps, delays);
    });
    const lost = await Promise.all(runs);
    const seconds = (performance.now() - before.at) / 1000;
    const cpu = cpuSeconds(pid) - before.cpu;
    const helpers = descendantsMb(pid);
    requireEdits(new Map(files.map((file) => [file, steps])));
    for (let wait = 0; wait < IDLE_SECONDS * 6 && (await client.info()).sessionsInMemory > 0; wait++) await sleep(1000);
    delays.sort((a, b) => a - b);
    return {
      stepsPerSecond: (sessions * steps) / seconds,
      cpuMsPerStep: (cpu * 1000) / (sessions * steps),
      mbPerSession: (peakMb(pid) - before.mb) / sessions,
      helperMbPerSession: helpers / sessions,
      lostEvents: lost.reduce((sum, count) => sum + count, 0),
      p50Ms: delays[Math.floor(delays.length * 0.5)] ?? Number.NaN,
      p99Ms: delays[Math.floor(delays.length * 0.99)] ?? Number.NaN,
      leftInMemory: (await client.info()).sessionsInMemory,
    };
  } finally {
    await client.close();
    await stop();
    model.close();
    stage.remove();
  }
}
