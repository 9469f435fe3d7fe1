import { symlinkSync } from "node:fs";
import { bash, edit, runSteps, treeOf } from "@tiller/testing/changes/steps";
import { resultOf, runTiller, startTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { say, serveScript } from "@tiller/testing/script";
import { expect, test, vi } from "vitest";

const TASK = ["-p", "Do it.", "--json", "--no-sandbox", "--permission-mode", "yolo"];

async function finishedSession(files, replies) {
  const { agent, result } = await runSteps({ files, git: true }, replies);
  await agent.client.close();
  return { project: agent.project, changes: result.changes };
}

/** Runs Tiller so that it gets SIGKILL just before its nth call that changes a path holding `within`. */
function killedAt(project, within: string, nth: number) {
  const hook = `${project.base}/kill.cjs`;
  const source = `const fs = require("node:fs");
    let count = 0;
    for (const name of ["renameSync", "unlinkSync", "rmdirSync", "mkdirSync", "chmodSync", "symlinkSync", "appendFileSync"]) {
      const real = fs[name];
      fs[name] = (...args) => {
        if (args.some((arg) => typeof arg === "string" && arg.includes(${JSON.stringify(within)})) && ++count === ${nth})
          process.kill(process.pid, "SIGKILL");
        return real(...args);
      };
    }`;
  project.write({ [hook]: source });
  return { launcher: [process.execPath, "--require", hook] };
}

test("changes are listed, shown, accepted and reversed with no key and a broken config", async () => {
  const { project, changes } = await finishedSession({ a: "a\n", "d/b": "b\n" }, [
    ...edit("a", "a", "A"),
    ...edit("d/b", "b", "B"),
  ]);
  project.write({ [`${project.tillerHome}/config.toml`]: "not = [toml" });
  const tiller = (args: string, cwd?: string) => runTiller(project, args.split(" "), { cwd });
  const { id } = changes[0];

  expect((await tiller("changes")).stdout).toMatch(new RegExp(`${id} +1 +pending +modified +a +edit a`));
  expect((await tiller(`changes ${id}`, project.base)).stdout).toContain("-a\n+A\n");
  expect((await tiller(`accept ${id}`)).code).toBe(0);
  expect(await tiller("undo")).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect(JSON.parse((await tiller("undo --file b --json", `${project.root}/d`)).stdout).files).toEqual(["d/b"]);
  await tiller(`undo ${id}`, project.base);
  expect([project.read("a"), project.read("d/b")]).toEqual(["a\n", "b\n"]);
  await tiller("redo");
  expect(project.read("a")).toBe("A\n");

  project.write({ a: "mine\n" });
  expect(await tiller("restore 1 --yes")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("a: it has been changed"),
  });
  expect(await tiller("undo nonsense")).toMatchObject({ code: 2, stderr: expect.stringContaining("tiller changes") });
});

test("an undo that is killed at any point leaves the old state or the new", async () => {
  const command = "echo 2 > a; rm -r d; mkdir new; echo n > new/n; rm turns; ln -s a turns";
  const { project } = await finishedSession({ a: "1\n", "d/b": "b\n", turns: "file\n" }, [bash(command)]);
  const changed = treeOf(project.root);
  let nth = 1;
  for (; (await runTiller(project, ["undo", "--yes"], killedAt(project, project.root, nth))).code === null; nth++) {
    const listed = JSON.parse((await runTiller(project, ["changes", "--json"])).stdout);
    expect(listed.map(({ state }) => state)).not.toContain("undone");
    expect(treeOf(project.root)).toEqual(changed);
  }
  expect(nth).toBeGreaterThan(6);
  const undone = treeOf(project.root);
  expect(Object.keys(undone)).toEqual(["a", "d", "d/b", "turns"]);

  // The second write to the journal comes after the log has recorded the redo.
  expect((await runTiller(project, ["redo"], killedAt(project, "changes.v1", 2))).code).toBe(null);
  await runTiller(project, ["changes"]);
  expect(treeOf(project.root)).toEqual(changed);
});

test.each([
  ["objects", 2],
  ["baselines", 3],
  ["changes.v1", 3],
  ["changes.v1", 4],
  ["changes.v1", 5],
])("a snapshot killed while writing %s (%i) harms nothing", async (within, nth) => {
  const project = makeProject({ a: "old\n", "nested/n": "n\n" }, { git: true });
  project.git("-C", "nested", "init", "-q");
  const before = treeOf(project.root, { git: true });
  const script = [bash("echo new > a; rm nested/n"), say("Done.")];
  const killed = await runTiller(project, TASK, {
    env: (await serveScript(script)).env,
    ...killedAt(project, within, nth),
  });
  expect(killed.code).toBe(null);
  await runTiller(project, ["undo", "--yes"]);
  expect(treeOf(project.root, { git: true })).toEqual(before);

  const again = await runTiller(project, TASK, { env: (await serveScript(script)).env });
  expect(resultOf(again).changes.map(({ path }) => path)).toEqual(["a", "nested/n"]);
});

test("a command's changes can be undone after Tiller was killed in the middle of it", async () => {
  const project = makeProject({ a: "old\n" });
  const { env } = await serveScript([bash("rm a; echo x > b; sleep 60")]);
  const { child, done } = startTiller(project, TASK, { env });
  await vi.waitUntil(() => project.exists("b"), { timeout: 20_000 });
  child.kill("SIGKILL");
  await done;
  project.write({ later: "mine" });

  expect((await runTiller(project, ["session", "diff"])).stdout).toContain("-old\n");
  expect(await runTiller(project, ["undo"])).toMatchObject({ code: 2, stderr: expect.stringContaining("later") });
  await runTiller(project, ["undo", "--file", "a", "--yes"]);
  expect([project.read("a"), project.read("later")]).toEqual(["old\n", "mine"]);
});

test("a worktree session has its own branch, folder and dependencies, and says how to merge", async () => {
  const files = {
    ".gitignore": "node_modules\n.venv\n",
    "packages/p/index.js": "old\n",
    "node_modules/dep/index.js": "dep\n",
  };
  const project = makeProject(files, { git: true });
  symlinkSync("../packages/p", `${project.root}/node_modules/p`);
  project.write({ ".venv/pyvenv.cfg": "", ".venv/bin/pytest": `#!${project.root}/.venv/bin/python\n` });
  const before = treeOf(project.root);
  const command = "echo new > packages/p/index.js; cat node_modules/*/index.js .venv/bin/pytest; git commit -qam Work";
  const server = await serveScript([bash(command), say("Done.")]);
  const run = await runTiller(project, [...TASK, "--worktree"], { env: server.env });
  const { session } = resultOf(run);

  const output = server.requests.at(-1).results.at(-1).text;
  expect(output).toContain(`dep\nnew\n#!${project.tillerHome}/worktrees/${session}/.venv/bin/python`);
  expect(treeOf(project.root)).toEqual(before);
  expect(run.stdout).toContain(`git merge tiller/${session}`);
  project.git("merge", `tiller/${session}`);
  expect(project.read("packages/p/index.js")).toBe("new\n");
});

test("a worktree outside a repository is refused", async () => {
  const { env } = await serveScript([]);
  const run = await runTiller(makeProject(), ["-p", "Do it.", "--worktree"], { env });
  expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("only in a git repository") });
});
