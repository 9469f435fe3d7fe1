import { randomUUID } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Result } from "@tiller/runtime/protocol/events";
import { vi } from "vitest";
import { type Agent, type AgentSetup, startAgent } from "../agent.ts";
import type { Reply } from "../model-server/server.ts";
import { call, say } from "../script.ts";

export const bash = (command: string): Reply => call("bash", { command });

export const edit = (path: string, old: string, now: string): Reply[] => [
  call("read", { path }),
  call("edit", { path, edits: [{ old, new: now }] }),
];

/** Numbered lines, with some replaced. */
export function lines(count: number, replaced: Record<number, string> = {}): string {
  return Array.from({ length: count }, (_, index) => `${replaced[index + 1] ?? `line ${index + 1}`}\n`).join("");
}

export interface SteppedAgent extends Agent {
  /** Runs a turn in which the scripted model makes these calls. */
  steps(replies: Reply[], options?: { attended: boolean }): Promise<Result>;
}

/** Commands run unconfined unless the options say otherwise, so that no sandbox has to be installed. */
export async function startStepped(setup: AgentSetup): Promise<SteppedAgent> {
  const queue: Reply[] = [];
  const script = (): Reply => queue.shift() ?? say("Done.");
  const agent = await startAgent({ ...setup, script, options: { sandbox: false, ...setup.options } });
  return {
    ...agent,
    steps(replies, options) {
      queue.push(...replies);
      return agent.run(undefined, options);
    },
  };
}

export async function runSteps(setup: AgentSetup, replies: Reply[]): Promise<{ agent: SteppedAgent; result: Result }> {
  const agent = await startStepped(setup);
  return { agent, result: await agent.steps(replies) };
}

/** Runs a command that, once it has done its work, stays running until `meanwhile` is over. */
export async function whileRunning(agent: SteppedAgent, command: string, meanwhile: () => unknown): Promise<Result> {
  const { project } = agent;
  const signal = `../tmp/${randomUUID()}`;
  project.write({ [`${signal}.sh`]: `touch ${signal}.up; until [ -e ${signal}.go ]; do sleep 0.01; done` });
  const turn = agent.steps([bash(`${command}; sh ${signal}.sh`)]);
  await vi.waitUntil(() => project.exists(`${signal}.up`), { timeout: 20_000, interval: 2 });
  await meanwhile();
  project.write({ [`${signal}.go`]: "" });
  return turn;
}

/** Every path beneath a folder with its mode and bytes, to compare one state with another. */
export function treeOf(root: string, options: { git?: boolean } = {}): Record<string, string> {
  const tree: Record<string, string> = {};
  const walk = (prefix: string): void => {
    for (const name of readdirSync(`${root}/${prefix}`)) {
      if (name === ".git" && !options.git) continue;
      const path = `${root}/${prefix}${name}`;
      const stats = lstatSync(path);
      const content = stats.isFile() ? readFileSync(path, "latin1") : stats.isSymbolicLink() ? readlinkSync(path) : "";
      tree[prefix + name] = `${stats.mode.toString(8)} ${content}`;
      if (stats.isDirectory()) walk(`${prefix}${name}/`);
    }
  };
  walk("");
  return tree;
}
