import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { TASK } from "../model.ts";
import { cpuMsOf, endFamily, type Launch, peakOf } from "../processes.ts";
import { Terminal } from "../tmux.ts";
import type { ApiCall, Cost, Request, Task } from "./feature.ts";

/** How to start Tiller on the scenario's input, given what runs it and its arguments. */
export type Launcher = (argv: string[]) => Launch;
export type Run = Required<Cost> & { startedAt: number };

export interface Interface {
  /** Undefined where it does not offer that. */
  ask(launcher: Launcher, request: Request): Promise<Run> | undefined;
  prompt(launcher: Launcher, task: Task, proof: string): Promise<Run> | undefined;
}

const TILLER = resolve("dist/tiller.js");
const NODE = [process.execPath, TILLER];
const DENO_FLAGS = [
  "--no-prompt",
  "--allow-env",
  "--allow-read",
  "--allow-write",
  "--allow-run",
  "--allow-net=127.0.0.1",
];
const DENO = [resolve("node_modules/deno/deno"), "run", ...DENO_FLAGS, TILLER];
const YOLO = ["--permission-mode", "yolo"];
const TOKEN = "scale-benchmark";
const SAMPLE_MS = 5;
/** Straight after other keys, Enter would be taken for part of a paste. */
const BEFORE_ENTER_MS = 120;

function resumeFlags({ resume }: Task): string[] {
  if (resume === undefined) return [];
  return resume === true ? ["-c"] : ["-r", resume];
}

async function runCommand({ argv: [program = "", ...args], cwd, env }: Launch, proof: string): Promise<Run> {
  const [startedAt, cpuBefore] = [performance.now(), cpuMsOf(process.pid).children];
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  let peakMegabytes = 0;
  const watch = setInterval(() => {
    peakMegabytes = peakOf(Number(child.pid)) || peakMegabytes;
  }, SAMPLE_MS);
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  const [code] = await once(child, "exit").finally(() => clearInterval(watch));
  const ms = performance.now() - startedAt;
  const [stdout, stderr] = await output;
  assert.ok(code === 0 && stdout.includes(proof), `it ended with ${code}: ${(stderr || stdout).slice(-500)}`);
  return { startedAt, ms, cpuMs: cpuMsOf(process.pid).children - cpuBefore, peakMegabytes };
}

const commandLine = (runner: string[]): Interface => ({
  ask: (launcher, { command, proof }) => command && runCommand(launcher([...runner, ...command]), proof),
  prompt: (launcher, task, proof) =>
    runCommand(launcher([...runner, ...YOLO, ...resumeFlags(task), "-p", TASK]), proof),
});

/** What a running process spends on `work`. */
async function spentOn(pid: number, work: () => Promise<void>, startedAt = performance.now()): Promise<Run> {
  const cpuNow = (): number => cpuMsOf(pid).own + cpuMsOf(pid).children;
  const cpuBefore = cpuNow();
  await work();
  return { startedAt, ms: performance.now() - startedAt, cpuMs: cpuNow() - cpuBefore, peakMegabytes: peakOf(pid) };
}

async function inTerminal(
  launch: Launch,
  { keys, confirms }: NonNullable<Request["terminal"]>,
  proof: string,
): Promise<Run> {
  const terminal = new Terminal(launch);
  const shown = (words: string): Promise<void> => terminal.until((screen) => screen.includes(words), SAMPLE_MS);
  try {
    const startedAt = await terminal.start(launch);
    if (keys === undefined) return await spentOn(terminal.pid, () => shown(proof), startedAt);
    await shown("scripted");
    if (!keys.endsWith("\r")) return await spentOn(terminal.pid, () => terminal.type(keys).then(() => shown(proof)));
    await terminal.type(`${keys.trim()} `);
    await shown(keys.trim());
    await sleep(BEFORE_ENTER_MS);
    await terminal.until((screen) => !screen.includes(proof));
    if (confirms) {
      await terminal.press("Enter");
      await shown("y  Yes");
    }
    return await spentOn(terminal.pid, () => terminal.press(confirms ? "y" : "Enter").then(() => shown(proof)));
  } finally {
    await terminal.close();
  }
}

const tui: Interface = {
  ask: (launcher, { terminal, proof }) =>
    terminal && inTerminal(launcher([...NODE, ...(terminal.args ?? [])]), terminal, terminal.shows ?? proof),
  prompt: (launcher, task, proof) => inTerminal(launcher([...NODE, ...YOLO, ...resumeFlags(task), TASK]), {}, proof),
};

/** An event stream has no end, so reading stops at the proof. */
async function readUntil(response: Response, proof: string): Promise<void> {
  let recent = "";
  for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    recent = recent.slice(-proof.length) + piece;
    if (response.ok && recent.includes(proof)) return;
  }
  assert.fail(`it answered ${response.status}: ${recent.slice(-500)}`);
}

/** Each call has a server of its own, so that the peak is that call's. */
async function callServer(launcher: Launcher, { path, body }: ApiCall, proof: string): Promise<Run> {
  const { argv, cwd, env } = launcher([...NODE, "serve", "--port", "0", ...YOLO, "--max-permission-mode", "yolo"]);
  const [program = "", ...args] = argv;
  const server = spawn(program, args, {
    cwd,
    env: { ...env, TILLER_TOKEN: TOKEN },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  try {
    const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    const origin = /http:\S+/.exec(line)?.[0];
    assert.ok(origin, "the server did not start");
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
    const latest = async (): Promise<string> =>
      (await (await fetch(`${origin}/v1/sessions?limit=1`, { headers })).json()).sessions[0].id;
    const url = origin + (path.includes("{session}") ? path.replace("{session}", await latest()) : path);
    const init = { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) };
    return await spentOn(Number(server.pid), async () => readUntil(await fetch(url, init), proof));
  } finally {
    endFamily(Number(server.pid));
    await exited;
  }
}

const http: Interface = {
  ask: (launcher, { api, proof }) => api && callServer(launcher, api, proof),
  prompt: (launcher, { resume }, proof) =>
    resume === true
      ? undefined
      : callServer(launcher, { path: "/v1/prompt", body: { prompt: TASK, session: resume } }, proof),
};

export const INTERFACES: Record<string, Interface> = { cli: commandLine(NODE), tui, http, deno: commandLine(DENO) };
