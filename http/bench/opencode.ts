import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { startModel, type ToolCall, taskFor } from "./model.ts";
import { buildStage, cpuSeconds, editAt, launch, peakMb, requireEdits, residentMb } from "./stage.ts";
import type { Load, Rate } from "./tiller.ts";

const OFFLINE = {
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  npm_config_offline: "true",
};

const LOOK_MS = 50;

function call(filePath: string, step: number): ToolCall {
  const edit = editAt(step);
  return edit ? ["edit", { filePath, oldString: edit[0], newString: edit[1] }] : ["read", { filePath }];
}

function configure(home: string, baseURL: string): void {
  const models = { mock: { limit: { context: 400_000, output: 64_000 } } };
  const mock = { npm: "@ai-sdk/openai-compatible", options: { baseURL, apiKey: "dummy-key" }, models };
  const config = { model: "mock/mock", share: "disabled", enabled_providers: ["mock"], provider: { mock } };
  mkdirSync(`${home}/.config/opencode`, { recursive: true });
  writeFileSync(`${home}/.config/opencode/opencode.json`, JSON.stringify(config));
}

/** Each request has its own connection, since a busy server may drop one that is kept. */
async function post(url: string, file: string, body: object): Promise<string> {
  const options = { method: "POST", agent: false, headers: { "content-type": "application/json" } };
  const sent = request(`${url}?directory=${encodeURIComponent(dirname(file))}`, options).end(JSON.stringify(body));
  const [response] = await once(sent, "response");
  const reply = await text(response);
  if (response.statusCode < 300) return reply;
  throw new Error(`opencode answered ${response.statusCode}: ${reply}`);
}

/** Resolves to the address that takes its task. A title spares opencode the request for one. */
async function createSession(url: string, file: string): Promise<string> {
  return `${url}/session/${JSON.parse(await post(`${url}/session`, file, { title: "Load" })).id}`;
}

const task = (file: string): object => ({ parts: [{ type: "text", text: taskFor(file) }] });

/**
 * Counts the steps that reach the model until all are done or `seconds` are up. Unlike Tiller, opencode has its
 * sessions made before the clock starts, and nobody follows its events.
 */
export async function measureOpencode(
  program: string,
  load: Load,
  seconds: number,
): Promise<Rate & { stepsDone: number }> {
  const { sessions, steps, replyMs } = load;
  const stage = buildStage(sessions + 1);
  const [warmUp = "", ...files] = stage.files;
  const finished = new Map<string, number>();
  const done = (): number => [...finished.values()].reduce((sum, count) => sum + count, 0);
  const model = await startModel({ steps, replyMs, call, onProgress: (file, count) => finished.set(file, count) });
  configure(stage.home, model.url);
  const serve = [program, "serve", "--hostname", "127.0.0.1", "--port", "4096"];
  const { url, pid, ended, stop } = await launch(serve, stage, OFFLINE);
  try {
    await post(`${await createSession(url, warmUp)}/message`, warmUp, task(warmUp));
    finished.clear();
    const mbBefore = residentMb(pid);
    const created: [session: string, file: string][] = [];
    for (const file of files) created.push([await createSession(url, file), file]);
    const before = { cpu: cpuSeconds(pid), at: performance.now() };
    const elapsed = (): number => (performance.now() - before.at) / 1000;
    const prompts = created.map(([session, file]) => post(`${session}/prompt_async`, file, task(file)));
    const failure = Promise.race([ended, Promise.all(prompts).then(() => ended)]);
    while (done() < sessions * steps && elapsed() < seconds) await Promise.race([failure, sleep(LOOK_MS)]);
    const stepsDone = done();
    const stepsPerSecond = stepsDone / elapsed();
    if (stepsDone === 0) throw new Error(`opencode finished no step in ${seconds} s. Raise --peer-seconds.`);
    requireEdits(finished);
    return {
      stepsPerSecond,
      cpuMsPerStep: ((cpuSeconds(pid) - before.cpu) * 1000) / stepsDone,
      mbPerSession: (peakMb(pid) - mbBefore) / sessions,
      stepsDone,
    };
  } finally {
    await stop();
    model.close();
    stage.remove();
  }
}
