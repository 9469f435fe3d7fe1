import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AGENTS, type Agent } from "../agents.ts";
import { Contender, commitAll } from "../contender.ts";
import { historyOf, LAST_WORD, withModel } from "../model.ts";
import type { Cost, Feature, Request, Task } from "./feature.ts";
import type { Interface, Launcher, Run } from "./interfaces.ts";
import type { Scenario } from "./scenarios.ts";

/** A scenario's input at one size. The project is kept between runs, and TILLER_HOME starts afresh from its copy. */
export class Stage {
  readonly cwd: string;
  readonly #home: string;
  readonly #contender: Contender;

  constructor(folder: string, scenario: Scenario, size: number) {
    this.#contender = new Contender("run", AGENTS.tiller as Agent, folder, folder);
    this.cwd = join(folder, "project");
    this.#home = join(folder, "run/home/.tiller");
    const [home, ready] = [join(folder, "stored"), join(folder, "ready")];
    if (!existsSync(ready)) {
      rmSync(folder, { recursive: true, force: true });
      for (const made of [home, this.cwd]) mkdirSync(made, { recursive: true, mode: 0o700 });
      scenario.write({ cwd: this.cwd, home }, size);
      commitAll(this.cwd);
      writeFileSync(ready, "");
    }
    // A run that was cut short leaves its edits.
    execFileSync("git", ["reset", "-q", "--hard"], { cwd: this.cwd, env: { PATH: process.env.PATH } });
    rmSync(join(folder, "run"), { recursive: true, force: true });
    cpSync(home, this.#home, { recursive: true });
  }

  /** By the name of the feature, and of each of its steps. Empty where the interface does not offer it. */
  measure(face: Interface, feature: Feature): Promise<[string, Cost][]> {
    return "steps" in feature ? this.#prompt(face, feature) : this.#ask(face, feature);
  }

  #launcher(url: string, { without = [], after }: Feature): Launcher {
    return (argv) => {
      for (const path of without) rmSync(join(this.#home, path), { recursive: true, force: true });
      after?.(this.#home);
      return this.#contender.launch(argv, { url, cwd: this.cwd });
    };
  }

  #ask(face: Interface, request: Request): Promise<[string, Cost][]> {
    return withModel([], async ({ url }) => {
      const run = await face.ask(this.#launcher(url, request), request);
      return run ? [[request.name, costOf(run)]] : [];
    });
  }

  #prompt(face: Interface, task: Task): Promise<[string, Cost][]> {
    // A resumed session shows the last words of its earlier turns too.
    const text = `${LAST_WORD}${Date.now()}`;
    const replies = [...task.steps.map(({ call }) => ({ calls: [call] })), { text }];
    return withModel(replies, async ({ url, main }) => {
      const run = await face.prompt(this.#launcher(url, task), task, text);
      if (!run) return [];
      const steps = task.steps.map(({ name, proof }, index): [string, Cost] => {
        const [asked, next] = main.slice(index);
        assert.ok(asked?.answeredAt && next, `it stopped before "${name}"`);
        const result = JSON.stringify(historyOf(next).findLast(({ role }) => role === "tool"));
        assert.ok(result.includes(proof), `"${name}" gave ${result.slice(0, 400)}`);
        return [name, { ms: next.receivedAt - asked.answeredAt }];
      });
      const firstMs = Number(main[0]?.receivedAt) - run.startedAt;
      if (steps.length === 0) return [[task.name, { ...costOf(run), ms: firstMs }]];
      return [[task.name, { ms: firstMs }], ...steps, ["those steps in all", costOf(run)]];
    });
  }
}

const costOf = ({ ms, cpuMs, peakMegabytes }: Run): Cost => ({ ms, cpuMs, peakMegabytes });
