import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { bash, treeOf } from "@tiller/testing/changes/steps";
import { resultOf, runTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";

const TASK = ["-p", "--json", "--no-sandbox", "--permission-mode", "yolo"];

test("a project that is deleted during a turn stops it, and is not made again", async () => {
  const project = makeProject({ a: "a\n" }, { git: true });
  const { env } = await serveScript((_, index) => {
    if (index === 0) rmSync(project.root, { recursive: true });
    return index === 0 ? call("write", { path: "b", content: "b\n" }) : say("Back.");
  });
  const { status, reason, session } = resultOf(await runTiller(project, [...TASK, "Go."], { env }));
  expect([status, reason, project.exists(".")]).toEqual(["failed", expect.stringContaining("is gone"), false]);

  const elsewhere = { env, cwd: project.base };
  expect((await runTiller(project, ["session", "show", session], elsewhere)).stdout).toContain("Go.");
  const resume = () => runTiller(project, [...TASK, "Again.", "-r", session], elsewhere);
  expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining("Put it back") });
  mkdirSync(project.root);
  expect(resultOf(await resume()).text).toBe("Back.");
});

test("a command that deletes the whole project can be undone", async () => {
  const project = makeProject({ a: "a\n", "d/b": "b\n", "remove.sh": 'rm -rf "$PWD"' });
  const before = treeOf(project.root);
  const { env } = await serveScript([bash("sh remove.sh"), say("Done.")]);
  const { session } = resultOf(await runTiller(project, [...TASK, "Go."], { env }));
  expect(project.exists(".")).toBe(false);
  const undo = await runTiller(project, ["undo", "--yes", "--session", session], { cwd: project.base });
  expect(undo, undo.stderr).toMatchObject({ code: 0 });
  expect(treeOf(project.root)).toEqual(before);
});

test("starting in a folder that has been deleted says so", async () => {
  const launcher = ["sh", "-c", 'rmdir "$PWD" && exec "$@"', "sh", process.execPath];
  const run = await runTiller(makeProject(), ["usage"], { launcher });
  expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("current folder has been deleted") });
});

test("ten processes in one project keep every edit, and each can take back its own", async () => {
  const names = Array.from({ length: 10 }, (_, n) => `agent${n}`);
  const files = Object.fromEntries(
    names.flatMap((name) => [`${name}.txt`, `${name}.log`].map((path) => [path, "old\n"])),
  );
  const project = makeProject({ ...files, shared: names.map((name) => `${name} old\n`).join("") }, { git: true });
  const before = treeOf(project.root, { git: true });
  const edit = (path, old) => call("edit", { path, edits: [{ old, new: old.replace("old", "new") }] });
  const waiting = [];
  const { env } = await serveScript(async ({ prompts, results }) => {
    const name = /Be (agent\d)/.exec(prompts.join())[1];
    // Every step begins in all ten at the same moment.
    await new Promise((resolve) => {
      if (waiting.push(resolve) === names.length) for (const release of waiting.splice(0)) release();
    });
    const steps = [edit("shared", `${name} old`), edit(`${name}.txt`, "old"), bash(`echo new > ${name}.log`)];
    return steps[results.length] ?? say("Done.");
  });
  const runs = await Promise.all(names.map((name) => runTiller(project, [...TASK, `Be ${name}.`], { env })));
  const results = runs.map(resultOf);
  expect(results.map(({ status, failedEdits }) => failedEdits ?? status)).toEqual(names.map(() => "done"));
  expect([...Object.keys(files), "shared"].map(project.read).join("")).not.toContain("old");
  for (const [n, name] of names.entries()) {
    const paths = results[n].changes.map(({ path }) => path);
    expect(paths).toEqual(expect.arrayContaining(["shared", `${name}.txt`, `${name}.log`]));
  }
  const changed = treeOf(project.root, { git: true });
  const report = async (...args) => JSON.parse((await runTiller(project, [...args, "--json"])).stdout);
  expect((await report("usage")).total.requests).toBe(40);
  expect(await report("session", "list")).toHaveLength(10);

  const undone = await Promise.all(
    results.map(({ session }) => report("undo", "--file", "shared", "--session", session)),
  );
  expect(undone.map(({ outcome }) => outcome)).toEqual(names.map(() => "applied"));
  expect(treeOf(project.root, { git: true })).toEqual({ ...changed, shared: before.shared });
  expect(readdirSync(`${project.tillerHome}/rewrites`)).toEqual([]);
}, 180_000);
