import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import type { StoredEvent } from "@tiller/runtime/protocol/events";
import { parseJson } from "@tiller/runtime/support/json";
import { expect } from "vitest";
import { treeOf } from "../changes/steps.ts";
import { type CliRun, eventsOf, resultOf, runTiller } from "../cli.ts";
import type { Reply, SeenRequest } from "../model-server/server.ts";
import { makeProject, type Project } from "../project.ts";
import { call, say, serveScript } from "../script.ts";

/** Every kind of change that undo knows, in one command. It notes each of its runs. */
export const RESHAPE = [
  "echo ran >> runs; echo 2 >> a; rm -r d; mkdir -p new/deep; echo n > new/deep/n; mv moved renamed",
  "chmod 755 run.sh; rm turns; ln -s a turns; echo more >> nested/n",
].join("; ");

export const bash = (command: string): Reply => call("bash", { command });

export const isFromSubAgent = ({ system }: SeenRequest): boolean => system.includes("sub-agent of Tiller");

/** A project, its scripted model, and the ways to look at what a fault left of them. */
export class Stage {
  readonly project: Project;
  readonly replies: Reply[] = [];
  readonly subAgentReplies: Reply[] = [];
  readonly task: string[];
  env: Record<string, string> = {};
  requests: SeenRequest[] = [];
  /** The first one that ran. */
  session = "";

  private constructor(sandboxed: boolean) {
    const files = { a: "1\n", "d/b": "b\n", moved: "moved\n", "run.sh": "true\n", turns: "file\n", "nested/n": "n\n" };
    this.project = makeProject(files, { git: true });
    this.project.git("-C", "nested", "init", "-q", "--template=");
    this.task = [
      "-p",
      "--json",
      "--permission-mode",
      "yolo",
      ...(sandboxed ? [] : ["--no-sandbox", "--allow", "bash"]),
    ];
  }

  static async open(sandboxed: boolean, codeCache: string): Promise<Stage> {
    const stage = new Stage(sandboxed);
    mkdirSync(`${stage.project.tillerHome}/cache`, { recursive: true });
    symlinkSync(codeCache, `${stage.project.tillerHome}/cache/code`);
    const { env, requests } = await serveScript(
      (request) => (isFromSubAgent(request) ? stage.subAgentReplies : stage.replies).shift() ?? say("Done."),
    );
    return Object.assign(stage, { env, requests });
  }

  async tiller(...args: string[]): Promise<CliRun> {
    const run = await runTiller(this.project, args, { env: this.env });
    expect(run.code, `tiller ${args.join(" ")}: ${run.stderr}`).toBe(0);
    return run;
  }

  async json<Report>(...args: string[]): Promise<Report> {
    return JSON.parse((await this.tiller(...args, "--json")).stdout);
  }

  /** Runs a whole turn, in the first session if there is one. Resolves to its last request. */
  async turn(prompt: string, ...replies: Reply[]): Promise<string> {
    this.replies.splice(0, Infinity, ...replies);
    const run = await this.tiller(...this.task, prompt, ...(this.session ? ["-r", this.session] : []));
    this.session = resultOf(run).session;
    return this.requests.at(-1)?.raw ?? "";
  }

  /** Runs a turn in a new session, which knows nothing of the first. */
  async startAfresh(): Promise<void> {
    this.replies.length = 0;
    await this.tiller(...this.task, "Something else.");
  }

  /** Git's own files are part of it, since they too must come through untouched. */
  tree(): Record<string, string> {
    return treeOf(this.project.root, { git: true });
  }

  stored(name: string): string {
    return this.project.read(`${this.project.tillerHome}/sessions/${this.session}/${name}`);
  }

  /** Whether a process died holding the lock in this folder of Tiller's. */
  claimed(lock: string): boolean {
    return readdirSync(`${this.project.tillerHome}/${lock}`).length > 0;
  }

  /** The log holds every event that the run showed, under numbers that only rise. */
  expectLogged(run: CliRun): void {
    const lines = this.stored("events.jsonl").split("\n");
    const logged = lines.flatMap((line) => (parseJson(line) as StoredEvent | undefined) ?? []);
    const numbers = logged.map(({ seq }) => seq);
    expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b));
    expect(logged).toEqual(expect.arrayContaining(eventsOf(run).filter((event) => "seq" in event)));
  }
}
