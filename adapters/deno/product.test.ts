import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { eventsOf, resultOf } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, onTestFinished, test } from "vitest";
import { DENO } from "../contract/test-support/runtimes.ts";
import { runUnder, TASK } from "./test-support/run.ts";

const texts = (run) => eventsOf(run).flatMap((event) => (event.type === "tool_finished" ? [event.text] : []));
const without = (name) => (flags) => flags.filter((flag) => !flag.startsWith(name));
const edit = (old, text) => call("edit", { path: "a.txt", edits: [{ old, new: text }] });

test("the demo repairs its project", async () => {
  const run = await runUnder("full", makeProject(), ["demo"]);
  expect(run, run.stderr).toMatchObject({ code: 0 });
});

test("what tools and commands change can be undone, links included", async () => {
  const project = makeProject({ "a.txt": "one\n" }, { git: true });
  symlinkSync("a.txt", `${project.root}/link`);
  const script = [
    call("read", { path: "a.txt" }),
    edit("one", "two"),
    call("bash", { command: "cp a.txt b.txt; rm link" }),
    call("grep", { pattern: "two" }),
    say("Done."),
  ];
  const run = await runUnder("full", project, [...TASK, "--no-sandbox", "--allow", "bash"], script);
  expect(run, run.stdout + run.stderr).toMatchObject({ code: 0, stderr: "" });
  expect(texts(run)[3]).toContain("b.txt");
  expect(
    resultOf(run)
      .changes.map(({ path }) => path)
      .sort(),
  ).toEqual(["a.txt", "b.txt", "link"]);

  const undone = await runUnder("full", project, ["undo", "--yes"]);
  expect(undone, undone.stderr).toMatchObject({ code: 0 });
  expect([project.read("link"), project.exists("b.txt")]).toEqual(["one\n", false]);
});

test("a session and its ledger pass from one runtime to the other and back", async () => {
  const project = makeProject({ "a.txt": "one\n" });
  await runUnder("node", project, TASK, [call("read", { path: "a.txt" }), say("First, on Node.")]);
  await runUnder("node", project, ["usage"]);
  const second = await runUnder("full", project, [...TASK, "-c"], [edit("one", "two"), say("Then on Deno.")]);
  expect(second.sent[0]).toContain("First, on Node.");
  const usage = await runUnder("full", project, ["usage", "--json"]);
  expect(JSON.parse(usage.stdout).total.requests).toBe(4);

  const third = await runUnder("node", project, [...TASK, "-c"], [say("Back.")]);
  expect(third.sent[0]).toContain("Then on Deno.");
  expect(project.read("a.txt")).toBe("two\n");
  expect(JSON.parse((await runUnder("node", project, ["usage", "--json"])).stdout).total.requests).toBe(5);
});

test.each([true, false])("the read-only flags give an agent that reads and says what is off (git: %s)", async (git) => {
  const project = makeProject({ "a.txt": "one\n", ".gitignore": "b.txt\n", "b.txt": "one\n" }, { git });
  project.write({ "../outside.txt": "private\n" });
  symlinkSync("../outside.txt", `${project.root}/way-out`);
  const script = [
    call("read", { path: "a.txt" }),
    call("grep", { pattern: "one" }),
    call("glob", { pattern: "*.txt" }),
    edit("one", "two"),
    call("bash", { command: "ls" }),
    call("read", { path: "../outside.txt" }),
    call("read", { path: "way-out" }),
    say("Done."),
  ];
  const run = await runUnder("readOnly", project, TASK, script);
  expect(texts(run), run.stdout + run.stderr).toEqual([
    expect.stringContaining("one"),
    expect.stringMatching(/^(?![\s\S]*b\.txt)[\s\S]*a\.txt/),
    "a.txt",
    expect.stringContaining("--allow-write"),
    expect.stringContaining("--allow-run"),
    expect.stringContaining("--allow-read="),
    expect.stringContaining("--allow-read="),
  ]);
  expect(run.sent[0]).toContain("Commands and checkpoints are off");
  expect(project.read("a.txt")).toBe("one\n");
});

test("the read-only flags work before Tiller's folder exists", async () => {
  const project = makeProject();
  rmSync(project.tillerHome, { recursive: true, force: true });
  expect(await runUnder("readOnly", project, ["usage"])).toMatchObject({ code: 0, stderr: "" });
  rmSync(project.tillerHome, { recursive: true });
  expect(resultOf(await runUnder("readOnly", project, TASK, [say("Hi.")])).text).toBe("Hi.");
});

test("the flags work for a project with a comma in its name", async () => {
  const outer = makeProject({ "a,b/kept": "" });
  const script = [call("write", { path: "new.txt", content: "" }), say("Done.")];
  const run = await runUnder("full", { ...outer, root: `${outer.root}/a,b` }, TASK, script);
  expect(outer.exists("a,b/new.txt"), run.stderr).toBe(true);
});

test("without --allow-run, edits still work and can be undone", async () => {
  const project = makeProject({ "a.txt": "one\n" }, { git: true });
  const flags = without("--allow-run");
  const run = await runUnder(flags, project, TASK, [call("read", { path: "a.txt" }), edit("one", "two"), say("Done.")]);
  expect([run.code, project.read("a.txt")], run.stdout).toEqual([0, "two\n"]);
  const undone = await runUnder(flags, project, ["undo", "--yes"]);
  expect(project.read("a.txt"), undone.stderr).toBe("one\n");
});

test.each(["--allow-read", "--allow-env", "--allow-write", "--allow-net"])(
  "a missing %s is named, with no stack trace",
  async (name) => {
    const run = await runUnder(without(name), makeProject(), ["-p", "Hello."], [say("Hi.")]);
    expect(run.stderr).toContain(name);
    expect(run.stderr).not.toMatch(/^\s+at |retry/im);
    expect(run.code).toBe(name === "--allow-net" ? 1 : 2);
  },
);

test("doctor gives the flags before they are granted", async () => {
  const project = makeProject();
  const run = await runUnder(() => ["--allow-read", "--allow-env"], project, ["doctor"]);
  expect(run.stdout, run.stderr).toContain(`--allow-write=${project.root},${project.tillerHome}`);
  expect(run.stdout).toMatch(/--allow-net=127\.0\.0\.1:\d+/);
});

test("a task leaves a code cache, and survives a damaged one", async () => {
  const project = makeProject();
  await runUnder("full", project, TASK, [say("First.")]);
  const root = `${project.tillerHome}/cache/code`;
  const caches = readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".bin"));
  expect(caches).not.toEqual([]);
  project.write(Object.fromEntries(caches.map((name) => [`${root}/${name}`, "damaged"])));
  expect(resultOf(await runUnder("full", project, TASK, [say("Second.")])).text).toBe("Second.");
});

test("`deno task serve` serves the folder that it is called from, and stops on SIGTERM", async () => {
  const { root, env } = makeProject();
  const config = fileURLToPath(new URL("../../deno.json", import.meta.url));
  const args = ["task", "--config", config, "serve", "--port", "0", "--json"];
  const task = spawn(DENO, args, {
    cwd: root,
    env: { ...env, DENO_NO_UPDATE_CHECK: "1" },
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void task.kill());
  const [printed] = await once(task.stdout, "data");
  expect(JSON.parse(printed).roots).toEqual([root]);
  task.kill("SIGTERM");
  expect(await once(task, "exit")).toEqual([0, null]);
});

test("a dotenv file that appears within a second of the last look is still kept secret", async () => {
  const project = makeProject({ "a.txt": "one\n" });
  const script = [
    call("bash", { command: "touch b.txt" }),
    call("bash", { command: "printf 'DB_PASSWORD=%s%s' hunter2Xq 9vLmT4zRw > .env; cut -d= -f2 .env" }),
    say("Done."),
  ];
  const run = await runUnder("full", project, [...TASK, "--no-sandbox", "--allow", "bash"], script);
  expect(texts(run)[1], run.stderr).toContain("[redacted:DB_PASSWORD]");
});
