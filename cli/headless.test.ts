import { readdirSync, statSync } from "node:fs";
import { eventsOf, resultOf, runTiller, startTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { describe, expect, test } from "vitest";

const YOLO = ["--permission-mode", "yolo"];

async function headless(script, args, { files, provider, ...options } = {}) {
  const project = makeProject(files, { git: true });
  const model = await serveScript(script, provider);
  return { project, model, ...(await runTiller(project, ["-p", ...args], { env: model.env, ...options })) };
}

test.each(["openai-compatible", "openai", "anthropic"])("a failing test is fixed through %s", async (provider) => {
  const files = {
    "sum.cjs": "exports.sum = (a, b) => a - b;\n",
    "test.cjs": "require('assert').equal(require('./sum.cjs').sum(2, 2), 4);",
  };
  const runTest = call("bash", { command: "node test.cjs" });
  const script = [
    { reasoning: "Start with the test.", ...runTest },
    { calls: Object.keys(files).map((path) => ({ name: "read", args: { path } })) },
    call("edit", { path: "sum.cjs", edits: [{ old: "a - b", new: "a + b" }] }),
    runTest,
    say("Fixed the sign."),
  ];
  const { code, stdout, stderr, project } = await headless(script, ["fix the failing test", ...YOLO], {
    files,
    provider,
  });
  expect({ code, stdout }).toEqual({ code: 0, stdout: "Fixed the sign.\n" });
  expect(stderr).toMatch(
    /modified sum\.cjs\nCommands run:\n {2}exit 1 {2}node test\.cjs\n {2}exit 0 {2}node test\.cjs\n5 requests/,
  );
  expect(project.git("status", "--short")).toBe(" M sum.cjs\n");
});

test("--json prints numbered events and ends in the result, even with a job left running", async () => {
  const run = await headless(
    [call("bash", { command: "sleep 300", background: true }), say("Hello.")],
    ["hi", "--json", ...YOLO],
  );
  expect(eventsOf(run)[0]).toMatchObject({ seq: 1, type: "session_started", version: 1 });
  expect(resultOf(run)).toMatchObject({
    status: "done",
    text: "Hello.",
    changes: [],
    checks: [],
    denied: [],
    usage: { requests: 2, cost: null },
  });
});

test("what Tiller stores is the owner's alone", async () => {
  const { project } = await headless([call("bash", { command: "seq 50000 | tee out" }), say("Done.")], ["hi", ...YOLO]);
  const paths = [
    "",
    ...readdirSync(`${project.tillerHome}/sessions`, { recursive: true }).map((path) => `sessions/${path}`),
  ];
  expect(paths.filter((path) => statSync(`${project.tillerHome}/${path}`).mode & 0o077)).toEqual([]);
});

test("control sequences from the model or a tool do not reach the terminal", async () => {
  const script = [call("bash", { command: "printf '\\033]0;title\\007\\n' # \u001b[2J" }), say("a\u001b[2Jb\u009bc")];
  const { stdout, stderr } = await headless(script, ["hi", ...YOLO]);
  expect(stdout).toContain("a␛[2Jb");
  expect((stdout + stderr).replace(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
});

describe("exit codes", () => {
  test.each([
    ["a refused key", [{ status: 401 }], [], 1, "failed"],
    ["a dropped stream that is retried", [{ text: "Hel", cutAfter: 1 }, say("Hello.")], [], 0, "done"],
    ["a check that still fails", [say("Done.")], ["--verify", "false", "--repairs", "0"], 3, "checks_failed"],
    ["a step limit", [call("glob", { pattern: "*" })], ["--max-steps", "1"], 4, "limit"],
    ["an approval that nobody can give", [call("write", { path: "a", content: "" }), say("No.")], [], 5, "blocked"],
    [
      "a denial that a check shows did not matter",
      [call("write", { path: "a", content: "" }), say("Ok.")],
      ["--verify", "true"],
      0,
      "done",
    ],
    ["no model", [], ["--provider", "nonesuch"], 2, "failed"],
  ])("%s", async (_, script, args, code, status) => {
    const run = await headless(script, ["hi", "--json", ...args]);
    expect({ code: run.code, status: resultOf(run).status }).toEqual({ code, status });
  });

  test("a denied call names the flag that would allow it", async () => {
    const { stderr, project } = await headless([call("write", { path: "a", content: "" }), say("No.")], ["hi"]);
    expect(stderr).toMatch(/to allow it: .*--(permission-mode|allow)/);
    expect(project.exists("a")).toBe(false);
  });

  test("Ctrl+C stops the command and still prints a result", async () => {
    const project = makeProject();
    const { env } = await serveScript([call("bash", { command: "touch started; sleep 300" })]);
    const { child, done } = startTiller(project, ["-p", "hi", "--json", ...YOLO], { env });
    await expect.poll(() => project.exists("started")).toBe(true);
    child.kill("SIGINT");
    expect((await done).code).toBe(130);
    expect(resultOf(await done)).toMatchObject({ status: "interrupted", changes: [{ path: "started" }] });
  });

  test.each([
    [["-p", "hi", "--permision-mode", "yolo"], "Did you mean --permission-mode"],
    [["-p", "hi", "--max-steps", "many"], "whole number"],
    [["sesion", "list"], "tiller session list"],
    [["-p"], "There is no task"],
    [["-p", "hi", "-c"], "No session has run"],
    [["-p", "hi", "--cwd", "missing"], "missing is not a folder"],
  ])("bad usage exits 2 with a remedy: %j", async (args, message) => {
    expect(await runTiller(makeProject(), args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

describe("the prompt", () => {
  test("takes piped input whole", async () => {
    const stdin = `${"日本語 ".repeat(20_000)}end`;
    const { model } = await headless([say("Ok.")], ["Explain:"], { stdin });
    expect(model.requests[0].prompts.at(-1)).toContain(`Explain:\n\n${stdin}`);
  });

  test("does not wait for a pipe that stays silent", async () => {
    expect(await headless([say("Ok.")], ["hi"], { stdin: true })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("--wait-stdin"),
    });
  });

  test("takes all of a pipe that is slow to begin, when told to wait", async () => {
    const { env, requests } = await serveScript([say("Ok.")]);
    const { child, done } = startTiller(makeProject(), ["-p", "hi", "--wait-stdin"], { env, stdin: true });
    // A run that does not wait takes as long as this one would to give up, however busy the machine is.
    await headless([say("Ok.")], ["hi"], { stdin: true });
    child.stdin.write("early\n");
    child.stdin.end("late");
    await done;
    expect(requests[0].prompts.at(-1)).toContain("hi\n\nearly\nlate");
  });

  test.each(["usage", "- fix this\n- and that"])("may be %j", async (prompt) => {
    const { model } = await headless([say("Ok.")], [prompt, ...YOLO]);
    expect(model.requests[0].prompts.at(-1)).toContain(prompt);
  });
});

test("the demo repairs its sample with no key, and says that the model is scripted", async () => {
  const run = await runTiller(makeProject(), ["demo", "--json"]);
  expect(run.stderr).toContain("scripted");
  expect(resultOf(run)).toMatchObject({
    status: "done",
    changes: [{ path: "split.js" }],
    commands: [{ exitCode: 1 }, { exitCode: 0 }, { exitCode: 0 }],
    checks: [{ passed: true }],
  });
});
