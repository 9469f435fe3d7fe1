import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { startAgent, toolResults } from "@tiller/testing/agent";
import { bash, edit, runSteps, startStepped, treeOf } from "@tiller/testing/changes/steps";
import { makeProject } from "@tiller/testing/project";
import { call } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { UNKNOWN_IDENTITY } from "../ports/processes.ts";

const summary = ({ changes }) => changes.map(({ kind, from, path }) => [kind, from, path].filter(Boolean).join(" "));

test.each([true, false])("every kind of change by a command is recorded, undone and redone (git: %s)", async (git) => {
  const files = { edited: "one\n", gone: "bye\n", "old name": "moving\n", "run.sh": "true\n", "dir/deep/f": "f\n" };
  const project = makeProject({ ...files, image: new Uint8Array([0, 1, 255]), turns: "a file\n" }, { git });
  chmodSync(`${project.root}/dir`, 0o750);
  const before = treeOf(project.root);
  const script = [
    "echo two >> edited; rm gone; mv 'old name' 'new name'; chmod 700 run.sh; rm -r dir; ln -s edited link",
    "printf '\\0\\2' > image; mkdir -p empty made/in; echo new > made/in/f; rm turns; mkdir turns; echo x > turns/x",
  ];
  const { agent, result } = await runSteps({ project }, [bash(script.join("; "))]);
  const after = treeOf(project.root);

  expect(summary(result)).toEqual([
    "deleted dir/deep/f",
    "modified edited",
    "created empty",
    "deleted gone",
    "modified image",
    "created link",
    "created made/in/f",
    "renamed old name new name",
    "modified run.sh",
    "modified turns",
    "created turns/x",
  ]);
  expect(result.changes[1]).toMatchObject({ turn: 1, cause: { tool: "bash", callId: expect.any(String) } });
  expect((await agent.send({ type: "change", id: result.changes[1].id })).patch).toContain(" one\n+two\n");

  expect(await agent.send({ type: "undo", confirm: true })).toMatchObject({ outcome: "applied" });
  expect(treeOf(project.root)).toEqual(before);
  expect(await agent.send({ type: "redo" })).toMatchObject({ outcome: "applied" });
  expect(treeOf(project.root)).toEqual(after);
});

test("file tools record new folders, writes through links and files in ignored folders", async () => {
  const project = makeProject({ real: "old\n", "node_modules/p/index.js": "a\n" });
  const { agent } = await runSteps({ project }, [bash("ln -s real alias")]);
  const before = treeOf(project.root);
  const result = await agent.steps([
    call("write", { path: "a/b/c.txt", content: "new\n" }),
    call("read", { path: "alias" }),
    call("edit", { path: "alias", edits: [{ old: "old", new: "new" }] }),
    call("read", { path: "node_modules/p/index.js" }),
    call("edit", { path: "node_modules/p/index.js", edits: [{ old: "a", new: "b" }] }),
  ]);

  expect(summary(result)).toEqual(["created a/b/c.txt", "modified real", "modified node_modules/p/index.js"]);
  expect(await agent.send({ type: "undo" })).toMatchObject({ outcome: "applied" });
  expect(treeOf(project.root)).toEqual(before);
  expect(readlinkSync(`${project.root}/alias`)).toBe("real");
});

test("a file tool is undone in a new build folder and outside the project", async () => {
  const project = makeProject({ ".gitignore": "dist\n", "../outside/a": "a\n" });
  const before = [treeOf(project.root), treeOf(`${project.base}/outside`)];
  const { agent, result } = await runSteps({ project, options: { allow: [`edit(${project.base}/outside/**)`] } }, [
    call("write", { path: "dist/new", content: "new\n" }),
    ...edit("../outside/a", "a", "b"),
  ]);
  expect(summary(result)).toEqual(["created dist/new", `modified ${project.base}/outside/a`]);
  await agent.send({ type: "undo" });
  expect([treeOf(project.root), treeOf(`${project.base}/outside`)]).toEqual(before);
});

test("moving and deleting folders with the file tools is undone", async () => {
  const project = makeProject({ "a/one": "1", "a/deep/two": "2", "b/three": "3" });
  const before = treeOf(project.root);
  const { agent, result } = await runSteps({ project }, [
    call("use_tool", { name: "move", input: { from: "a", to: "new/a" } }),
    call("use_tool", { name: "delete", input: { path: "b", recursive: true } }),
  ]);
  expect(summary(result)).toEqual(["renamed a/deep/two new/a/deep/two", "renamed a/one new/a/one", "deleted b/three"]);
  await agent.send({ type: "undo" });
  expect(treeOf(project.root)).toEqual(before);
});

test("a rewrite that keeps the size and the modification time is seen", async () => {
  const rewrite = (text) => bash(`cp -p a ../tmp/a; printf ${text} > a; touch -r ../tmp/a a`);
  const { result } = await runSteps({ files: { a: "aaa" } }, [rewrite("bbb"), rewrite("ccc")]);
  expect(summary(result)).toEqual(["modified a", "modified a"]);
});

test("names with line breaks, quotes and backslashes are undone", async () => {
  const project = makeProject({ "line\nbreak": "1", 'quo"te': "2", "back\\slash": "3", "-dash é": "4" });
  const before = treeOf(project.root);
  const { agent } = await runSteps({ project }, [bash('for f in ./*; do echo more >> "$f"; done')]);
  expect(await agent.send({ type: "undo", confirm: true })).toMatchObject({ outcome: "applied" });
  expect(treeOf(project.root)).toEqual(before);
});

test("ignored files are kept, and a build folder is skipped only where git ignores it", async () => {
  const files = { ".gitignore": "dev.db\n/dist\n", "dev.db": "rows", "dist/a": "1", "src/build/a": "source" };
  const { agent, result } = await runSteps({ files, git: true }, [bash("rm dev.db dist/a src/build/a")]);
  expect(summary(result)).toEqual(["deleted dev.db", "deleted src/build/a"]);
  await agent.send({ type: "undo", confirm: true });
  expect(agent.project.read("dev.db")).toBe("rows");
});

test("linked folders are covered, under their full paths", async () => {
  const project = makeProject({ "../library/a": "old" });
  const library = `${project.base}/library`;
  const { agent, result } = await runSteps({ project, options: { addDirs: [library] } }, [
    bash("echo new > ../library/a"),
  ]);
  expect(summary(result)).toEqual([`modified ${library}/a`]);
  await agent.send({ type: "undo", confirm: true });
  expect(project.read("../library/a")).toBe("old");
});

test("edits inside nested repositories and submodules are undone, and no .git is touched", async () => {
  const project = makeProject({ "../origin/s": "sub\n", "nested/n": "nested\n" });
  for (const folder of ["../origin", "nested"]) {
    for (const args of [
      ["init", "-q"],
      ["add", "-A"],
      ["commit", "-qm", "Start"],
    ])
      project.git("-C", folder, ...args);
  }
  project.git("init", "-q");
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", `${project.base}/origin`, "sub");
  const before = treeOf(project.root, { git: true });
  const { agent, result } = await runSteps({ project }, [bash("echo x >> nested/n; rm sub/s")]);
  expect(summary(result)).toEqual(["modified nested/n", "deleted sub/s"]);
  await agent.send({ type: "undo", confirm: true });
  expect(treeOf(project.root, { git: true })).toEqual(before);
});

test("what snapshots skip moves back with its folder and is never deleted", async () => {
  const project = makeProject({ "app/a": "a", "app/big": "x".repeat(3000), "app/node_modules/m": "m" });
  const config = "[checkpoints]\nmax_file_mb = 0.002\n";
  const before = treeOf(project.root);
  const { agent } = await runSteps({ project, config }, [
    bash("mv app moved; mv moved/node_modules kept; head -c 5000 /dev/zero > fresh"),
  ]);
  const undo = await agent.send({ type: "undo", confirm: true });
  expect(undo).toMatchObject({ outcome: "applied", notes: [expect.stringContaining("fresh (larger than")] });
  expect(treeOf(project.root)).toEqual({ ...before, fresh: expect.anything() });
});

test("a file that outgrew the limit is put back, and redo has its content", async () => {
  const config = "[checkpoints]\nmax_file_mb = 0.002\n";
  const { agent } = await runSteps({ files: { a: "small" }, config }, [bash("head -c 5000 /dev/zero > a")]);
  await agent.send({ type: "undo", confirm: true });
  expect(agent.project.read("a")).toBe("small");
  await agent.send({ type: "redo" });
  expect(statSync(`${agent.project.root}/a`).size).toBe(5000);
});

test("removing a skipped file by name asks even in yolo", async () => {
  const config = "[checkpoints]\nmax_file_mb = 0.002\n";
  const files = { "data/big": "x".repeat(3000), "node_modules/big": "x".repeat(3000) };
  const { agent, result } = await runSteps({ files, config }, [bash("rm -r node_modules"), bash("rm -r data")]);
  expect(result.denied).toHaveLength(1);
  expect([agent.project.exists("node_modules"), agent.project.exists("data/big")]).toEqual([false, true]);
});

test("in the home folder only its own files are kept, the store is left out and a huge file is named", async () => {
  const project = makeProject({ "../home/notes": "mine", "../home/huge": "", "../home/photos/a": "photo" });
  truncateSync(`${project.userHome}/huge`, 5 * 2 ** 30);
  const agent = await startAgent({ project, cwd: project.userHome, options: { sandbox: false } });
  await agent.send({ type: "run", command: "echo changed > notes" });

  expect(summary(await agent.next("result"))).toEqual(["modified notes"]);
  const notices = agent.all("notice").map(({ text }) => text);
  expect(notices).toContainEqual(expect.stringContaining("huge (larger than 64 MB"));
  expect(notices).toContainEqual(expect.stringContaining("is the home folder"));
  const stored = Object.keys(treeOf(`${project.tillerHome}/checkpoints/v1/objects`)).filter((path) =>
    path.includes("/"),
  );
  expect(stored).toHaveLength(3);
  expect(lstatSync(`${project.tillerHome}/checkpoints`).mode & 0o777).toBe(0o700);
});

test("a store inside the project is not part of its snapshots", async () => {
  const project = makeProject({ a: "a" });
  project.tillerHome = `${project.root}/state`;
  mkdirSync(project.tillerHome);
  const { result } = await runSteps({ project }, [bash("echo b > a")]);
  expect(summary(result)).toEqual(["modified a"]);
});

test("a delete that times out lists what it really removed", async () => {
  const files = { "d/a": "a", "d/b": "b" };
  const { agent, result } = await runSteps({ files }, [
    call("bash", { command: "rm d/a; sleep 60; rm d/b", timeout: 2 }),
  ]);
  expect(summary(result)).toEqual(["deleted d/a"]);
  expect(agent.model.requests.at(-1).results.at(-1).text).toContain("deleted d/a");
  expect(await agent.send({ type: "undo" })).toMatchObject({ outcome: "needs_confirmation", files: ["d/a"] });
});

test("a background job claims nothing", async () => {
  const { agent } = await runSteps({}, [call("bash", { command: "echo x > log", background: true })]);
  await expect.poll(() => existsSync(`${agent.project.root}/log`), { timeout: 20_000 }).toBe(true);
  expect(summary(await agent.steps([bash("echo y > other")]))).toEqual(["created other"]);
});

test("a call is not run when no checkpoint can be taken", async () => {
  const project = makeProject({ a: "a", "../home/.tiller/checkpoints": "in the way" });
  const { agent } = await runSteps({ project }, [bash("rm a")]);
  expect(project.read("a")).toBe("a");
  expect(agent.model.requests.at(-1).results.at(-1).text).toContain("no checkpoint could be taken");
});

test("a link that leads to itself can be deleted, and comes back on undo", async () => {
  const project = makeProject({});
  symlinkSync("loop", `${project.root}/loop`);
  const { agent, result } = await runSteps({ project }, [
    call("use_tool", { name: "delete", input: { path: "loop" } }),
  ]);
  expect(summary(result)).toEqual(["deleted loop"]);
  await agent.send({ type: "undo" });
  expect(readlinkSync(`${project.root}/loop`)).toBe("loop");
});

test("where no process can be looked up, a killed edit's lock is named and not waited on for ever", async () => {
  const agent = await startStepped({ files: { f: "a\n" } });
  await agent.steps(edit("f", "a", "b"));
  const { host, project } = agent;
  const locks = `${project.tillerHome}/checkpoints/v1/files`;
  const lock = `${locks}/${readdirSync(locks)[0]}`;
  writeFileSync(`${lock}/99999999_${UNKNOWN_IDENTITY}_0`, "");
  host.grants = { ...host.grants, run: false };
  host.processes = { ...host.processes, identify: async () => UNKNOWN_IDENTITY };
  const { clock } = host;
  let skipped = 0;
  const sleep = (ms, signal) => {
    skipped += 10_000;
    return clock.sleep(ms, signal);
  };
  host.clock = { ...clock, now: () => Date.now() + skipped, sleep };

  await agent.steps(edit("f", "b", "c"));
  expect(toolResults(agent).at(-1)).toContain(`has held ${lock} for too long`);
  expect(project.read("f")).toBe("b\n");
});
