import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { makeProject } from "@tiller/testing/project";
import { expect, test } from "vitest";
import { AGENTS } from "./agents.ts";
import { Contender } from "./contender.ts";
import { toolSteps } from "./headless.ts";

test("the benchmark measures this build", async () => {
  const args = "run -s bench -- --agents tiller --scenarios steps,tui,size --runs 1 --warmup 0 --json".split(" ");
  const { results } = JSON.parse((await promisify(execFile)("npm", args)).stdout);
  expect(results.steps.tiller.median["prefix breaks"]).toBe(0);
  expect(results.tui.tiller.median["idle RSS MB"]).toBeGreaterThan(20);
  expect(results.size.tiller.median.MB).toBeGreaterThan(10);
});

test("the scale benchmark edits and undoes a file through every interface", { timeout: 240_000 }, async () => {
  const args = "run -s bench:scale -- --scenarios file --shrink 100 --json".split(" ");
  const { costs } = JSON.parse((await promisify(execFile)("npm", args)).stdout).results.file;
  expect(Object.keys(costs.undo)).toEqual(["cli", "tui", "http", "deno"]);
  expect(costs.undo.http[1].peakMegabytes).toBeGreaterThan(20);
});

test("an agent that skips the work gets no figures", async () => {
  const { base } = makeProject();
  const idle = { ...AGENTS.tiller, edit: (path) => AGENTS.tiller.read(path) };
  const contender = new Contender("idle", idle, base, base);
  Object.defineProperty(contender, "command", { value: [process.execPath, idle.entry("")] });
  await expect(toolSteps(contender, 1, 0)).rejects.toThrow("step 2 (edit)");
});
