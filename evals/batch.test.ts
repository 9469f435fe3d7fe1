import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { runTiller, startTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { afterPatch, batchOf, maker, markerOf, outcomesOf, outOf, PRICED, reportOf } from "./test-support/runs.ts";

const repository = () => makeProject({ "a.txt": "a\n" }, { git: true });
const making = (project, ...ids) => ids.map((id) => ({ id, prompt: `make ${id}`, repo: project.root }));

test("tasks in place take turns, and each patch holds only its own work", async () => {
  const project = repository();
  project.write({ "a.txt": "uncommitted\n", "../plain/b.txt": "b\n" });
  const { env } = await serveScript(maker);
  const lines = [
    ["one", "project"],
    ["two", "project"],
    ["three", "plain"],
  ].map(([id, cwd]) => ({ id, prompt: `make ${id}`, cwd }));
  expect((await runTiller(project, batchOf(project, lines), { env })).code).toBe(0);
  for (const { id, patch } of reportOf(project).results)
    expect(project.read(`${outOf(project)}/${patch}`).match(/^\+\+\+ .*/gm)).toEqual([`+++ b/${id}.txt`]);
  expect(project.git("status", "--short")).toBe(" M a.txt\n?? one.txt\n?? two.txt\n");
});

test("a checkout's patch carries binary, non-UTF-8 and committed work, and the source is untouched", async () => {
  const project = repository();
  const command = "printf 'caf\\351\\r\\n' > a.txt; git commit -qam work; printf '\\0\\1' > new.bin";
  const { env } = await serveScript([call("bash", { command }), say("Done."), say("Done.")]);
  const line = {
    id: "../<b>Odd</b>",
    prompt: "go",
    repo: project.root,
    ref: project.git("rev-parse", "--short", "HEAD").trim(),
  };
  await runTiller(project, [...batchOf(project, [line]), "--no-sandbox"], { env });
  const [{ patch }] = reportOf(project).results;
  expect(afterPatch(project, patch, "a.txt").toString("latin1")).toBe("café\r\n");
  expect([...afterPatch(project, patch, "new.bin")]).toEqual([0, 1]);
  expect(project.git("status", "--short")).toBe("");
  expect(project.read(`${outOf(project)}/report.html`)).not.toContain("<b>");
});

test("every bad line is named before anything runs, in a file with a byte-order mark and CRLF", async () => {
  const project = repository();
  const model = await serveScript(maker);
  const good = '{"id":"a","prompt":"p","cwd":"."}';
  const bad = [
    "{",
    good,
    '{"id":"b","prompt":"p","cwd":"gone"}',
    '{"id":"c","prompt":"p","cwd":".","verify":"x"}',
    '{"id":"d","prompt":"p","repo":"--x"}',
    '{"id":"e","prompt":"p","cwd":".","modle":"x"}',
    '{"id":"f","prompt":"p","cwd":".","attach":["gone.md"]}',
    '{"id":"g","prompt":"p","cwd":".","outputSchema":{"type":"list"}}',
    '{"id":"h","prompt":"p","cwd":"../unborn","worktree":true}',
  ];
  project.git("init", "-q", "../unborn");
  project.write({ "list.jsonl": `\ufeff${[good, "", ...bad].join("\r\n")}` });
  const { code, stderr } = await runTiller(project, ["batch", "list.jsonl"], { env: model.env });
  expect([code, model.requests.length]).toEqual([2, 0]);
  expect(stderr.match(/(?<=jsonl, line )\d+/g)).toEqual(["3", "4", "5", "6", "7", "8", "9", "10", "11"]);
});

test("a rerun after a kill does only what is missing, and refuses a task that has changed", async () => {
  const project = repository();
  let stalled = true;
  const model = await serveScript((request) =>
    stalled && markerOf(request) === "b" ? { stallAfter: 0 } : maker(request),
  );
  const args = [...batchOf(project, making(project, "a", "b")), "--parallel", "1"];
  const first = startTiller(project, args, { env: model.env });
  await expect.poll(() => model.requests.length).toBe(3);
  expect((await runTiller(project, args, { env: model.env })).stderr).toContain("Another run is using");
  first.child.kill("SIGKILL");
  await first.done;
  stalled = false;
  await runTiller(project, args, { env: model.env });
  expect(model.requests.map(markerOf).join("")).toBe("aabbb");
  expect(outcomesOf(project)).toEqual({ a: "done", b: "done" });
  expect(readdirSync(`${project.tillerHome}/worktrees/tasks`)).toEqual([]);

  const changed = batchOf(project, [{ id: "a", prompt: "make other", repo: project.root }]);
  expect(await runTiller(project, changed, { env: model.env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("changed"),
  });
});

test("a slow task, a failing check and a missing ref each get their own outcome", async () => {
  const project = repository();
  const { env } = await serveScript((request) => (markerOf(request) === "slow" ? { stallAfter: 0 } : maker(request)));
  const [slow, checked, lost] = making(project, "slow", "checked", "lost");
  const lines = [
    { ...slow, timeout: 0.2 },
    { ...checked, verify: ["false"], repairs: 0 },
    { ...lost, ref: "nowhere" },
  ];
  expect((await runTiller(project, [...batchOf(project, lines), "--no-sandbox"], { env })).code).toBe(1);
  expect(outcomesOf(project)).toEqual({ slow: "limit", checked: "checks_failed", lost: "error" });
});

test("the cost limit covers the whole run, across sittings", async () => {
  const project = repository();
  project.write({ [`${project.tillerHome}/config.toml`]: PRICED });
  const model = await serveScript(maker);
  const args = [...batchOf(project, making(project, "a", "b", "c")), "--parallel", "1", "--max-cost"];
  for (const _ of ["first", "again"])
    expect((await runTiller(project, [...args, "3"], { env: model.env })).code).toBe(4);
  expect(model.requests).toHaveLength(3);
  expect(outcomesOf(project)).toEqual({ a: "done", b: "stopped", c: "stopped" });
  expect((await runTiller(project, [...args, "20"], { env: model.env })).stderr).toContain("3/3, 3 ok, cost $7.00");
});

test("results kept inside the project stay out of its patch", async () => {
  const project = repository();
  project.write({ [`${project.tillerHome}/config.toml`]: PRICED });
  const { env } = await serveScript(maker);
  await runTiller(project, [...batchOf(project, [{ id: 7, prompt: "make b", cwd: "project" }]), "--out", "out [1]"], {
    env,
  });
  expect(project.read("out [1]/patches/7.patch").match(/^\+\+\+ .*/gm)).toEqual(["+++ b/b.txt"]);
});

test("a task in place that is stopped and tried again keeps its work in one patch, and all its cost is told", async () => {
  const project = repository();
  project.write({ [`${project.tillerHome}/config.toml`]: PRICED });
  const write = (path) => call("write", { path, content: "new \r\n" });
  const replies = [write("first.txt"), say("Half done."), write("second.txt"), say("Done.")];
  const { env } = await serveScript(replies.map((reply) => ({ ...reply, usage: { input: 1 } })));
  const args = batchOf(project, [{ id: "a", prompt: "go", cwd: "project", verify: ["test -f second.txt"] }]);
  const patched = () => project.read(`${outOf(project)}/patches/a.patch`).match(/(?<=^\+\+\+ b.).*/gm);
  for (const _ of ["first", "again"]) {
    await runTiller(project, [...args, "--no-sandbox", "--max-cost", "2"], { env });
    expect([outcomesOf(project).a, patched()]).toEqual(["stopped", ["first.txt"]]);
    expect(project.read(`${outOf(project)}/logs/a.jsonl`)).toContain("first.txt");
  }
  expect((await runTiller(project, [...args, "--no-sandbox"], { env })).stdout).toContain("this run has cost $4.00");
  expect([outcomesOf(project).a, patched()]).toEqual(["done", ["first.txt", "second.txt"]]);
});

test("a blocked task is tried again once its tier is raised", async () => {
  const project = repository();
  const { env } = await serveScript(maker);
  const args = batchOf(project, making(project, "a"));
  await runTiller(project, [...args, "--permission-mode", "default"], { env });
  expect(outcomesOf(project)).toEqual({ a: "blocked" });
  await runTiller(project, args, { env });
  expect(outcomesOf(project)).toEqual({ a: "done" });
});

test("tasks in worktrees each get a branch and a patch, and leave the project alone", async () => {
  const project = repository();
  const { env } = await serveScript(maker);
  const lines = ["a1", "a2", "here"].map((id) => ({ id, prompt: `make ${id}`, cwd: "project" }));
  await runTiller(project, [...batchOf(project, lines.with(2, { ...lines[2], worktree: false })), "--worktree"], {
    env,
  });
  for (const { id, patch, worktree } of reportOf(project).results.slice(0, 2)) {
    expect(project.read(`${outOf(project)}/${patch}`).match(/^\+\+\+ .*/gm)).toEqual([`+++ b/${id}.txt`]);
    expect(project.read(`${worktree}/${id}.txt`)).toBe(`${id}\n`);
    expect(project.git("branch")).toContain(`tiller/${basename(worktree)}`);
  }
  expect(project.git("status", "--short")).toBe("?? here.txt\n");
});

test("a task that is tried again carries on in its worktree", async () => {
  const project = makeProject({ "lib/a.txt": "a\n" }, { git: true });
  const write = (path) => call("write", { path, content: "new\n" });
  const { env } = await serveScript([write("first.txt"), { status: 400 }, write("second.txt"), say("Done.")]);
  const args = batchOf(project, [{ id: "a", prompt: "go", cwd: "project/lib", worktree: true }]);
  for (const outcome of ["error", "done"]) {
    await runTiller(project, args, { env });
    expect(outcomesOf(project)).toEqual({ a: outcome });
  }
  const patched = project.read(`${outOf(project)}/patches/a.patch`).match(/(?<=^\+\+\+ b.).*/gm);
  expect(patched).toEqual(["lib/first.txt", "lib/second.txt"]);
  expect(project.git("branch").match(/tiller\//g)).toHaveLength(1);
});

test("a task whose checks never ran is not done", async () => {
  const project = repository();
  const { env } = await serveScript(() => say("A plan."));
  const args = batchOf(project, [{ ...making(project, "a")[0], verify: ["false"], mode: "plan" }]);
  const { code, stderr } = await runTiller(project, args, { env });
  expect([code, outcomesOf(project)]).toEqual([1, { a: "error" }]);
  expect(stderr).toContain("Its checks did not run");
});

test("a line's attachments replace those of the command line, and an answer that fits the schema is kept", async () => {
  const project = repository();
  project.write({ "usual.md": "usual words", "../own.md": "own words", "schema.json": '{"type":"object"}' });
  const model = await serveScript(() => say('{"fine":true}'));
  const [a, b] = making(project, "a", "b");
  const flags = ["--attach", "usual.md", "--output-schema", "schema.json", "--parallel", "1"];
  await runTiller(project, [...batchOf(project, [a, { ...b, attach: ["own.md"] }]), ...flags], { env: model.env });
  expect(model.requests.map(({ prompts }) => prompts.join().match(/(usual|own) words/g))).toEqual([
    ["usual words"],
    ["own words"],
  ]);
  expect(reportOf(project).results.map(({ output }) => output)).toEqual([{ fine: true }, { fine: true }]);
});
