import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { bash, edit, lines, runSteps, startStepped, treeOf, whileRunning } from "@tiller/testing/changes/steps";
import { makeProject } from "@tiller/testing/project";
import { call } from "@tiller/testing/script";
import { expect, test } from "vitest";
import type { Files } from "../ports/files.ts";

test("a file that the user created afterwards stays, even when the ignore rules changed", async () => {
  const files = { a: "old\n", ".gitignore": "*.csv\n" };
  const { agent } = await runSteps({ files, git: true }, [
    ...edit("a", "old", "new"),
    ...edit(".gitignore", "csv", "log"),
  ]);
  agent.project.write({ "data.csv": "mine" });
  expect(await agent.send({ type: "undo" })).toMatchObject({ outcome: "applied", files: [".gitignore", "a"] });
  expect(Object.keys(treeOf(agent.project.root)).map(agent.project.read)).toEqual(["*.csv\n", "old\n", "mine"]);
});

test("only this session's change goes, beside the user's edit on the next line", async () => {
  const project = makeProject({ a: "one\ntwo\n", b: "b\n" });
  const { agent } = await runSteps({ project }, edit("a", "one", "ONE"));
  await runSteps({ project }, edit("b", "b", "B"));
  project.write({ a: "ONE\nmine\n" });
  await agent.send({ type: "undo" });
  expect([project.read("a"), project.read("b")]).toEqual(["one\nmine\n", "B\n"]);
});

test("an overlap changes nothing in any file, unless the rest is asked for", async () => {
  const { agent } = await runSteps({ files: { a: "a\n", b: "b\n" } }, [...edit("a", "a", "A"), ...edit("b", "b", "B")]);
  agent.project.write({ a: "A, and mine\n" });
  const before = treeOf(agent.project.root);
  expect(await agent.send({ type: "undo", confirm: true })).toMatchObject({
    outcome: "conflict",
    conflicts: [{ path: "a" }],
  });
  expect(treeOf(agent.project.root)).toEqual(before);

  expect(await agent.send({ type: "undo", skipConflicts: true })).toMatchObject({ outcome: "applied", files: ["b"] });
  expect(agent.project.read("a")).toBe("A, and mine\n");
  expect((await agent.send({ type: "changes" })).changes.map(({ state }) => state)).toEqual(["pending", "undone"]);
});

test("a new file that the user added to, and a new folder that holds their file, both stay", async () => {
  const write = (path) => call("write", { path, content: "agent\n" });
  const { agent, result } = await runSteps({}, [write("new/a"), write("b")]);
  agent.project.write({ "new/mine": "mine", b: "agent\nmine\n" });
  expect(await agent.send({ type: "undo", file: "b" })).toMatchObject({ outcome: "conflict" });
  expect(await agent.send({ type: "undo", id: result.changes[0].id })).toMatchObject({ files: ["new/a"] });
  expect(readdirSync(`${agent.project.root}/new`)).toEqual(["mine"]);
});

test("redo gives the same bytes back and other files keep their times", async () => {
  const { agent } = await runSteps({ files: { a: "a\r\n", other: "o" } }, edit("a", "a", "A"));
  const times = () => statSync(`${agent.project.root}/other`).ctimeMs;
  const before = times();
  await agent.send({ type: "undo" });
  await agent.send({ type: "redo" });
  expect([agent.project.read("a"), times()]).toEqual(["A\r\n", before]);
  expect(await agent.send({ type: "redo" })).toMatchObject({ outcome: "nothing" });
});

test("bare undo walks back a turn at a time, and tells the model", async () => {
  const { agent } = await runSteps({ files: { a: "0\n" } }, edit("a", "0", "1"));
  await agent.steps(edit("a", "1", "2"));
  await agent.steps([]);
  const seen = [];
  for (const type of ["undo", "undo", "undo", "redo"] as const) {
    seen.push([(await agent.send({ type })).outcome, agent.project.read("a")]);
  }
  expect(seen).toEqual([
    ["applied", "1\n"],
    ["applied", "0\n"],
    ["nothing", "0\n"],
    ["applied", "1\n"],
  ]);
  await agent.steps([]);
  expect(agent.model.requests.at(-1).raw).toContain("The user undid changes that you made to: a.");
});

test("hunks are undone, redone and accepted one by one", async () => {
  const { agent, result } = await runSteps({ files: { a: lines(30) } }, [
    call("read", { path: "a" }),
    call("write", { path: "a", content: lines(30, { 2: "first", 15: "second", 28: "third" }) }),
  ]);
  const { id } = result.changes[0];
  await agent.send({ type: "undo", id, hunk: 2 });
  await agent.send({ type: "accept", id, hunk: 1 });
  expect(agent.project.read("a")).toBe(lines(30, { 2: "first", 28: "third" }));
  expect(await agent.send({ type: "change", id })).toMatchObject({
    state: "partly_undone",
    hunks: [{ accepted: true, undone: false }, { undone: true }, { accepted: false, undone: false }],
  });
  expect((await agent.send({ type: "diff" })).patch).not.toContain("second");
  await expect(agent.send({ type: "undo", id, hunk: 4 })).rejects.toThrow("has 3 hunks");

  await agent.send({ type: "undo", id });
  expect(agent.project.read("a")).toBe(lines(30));
  await agent.send({ type: "redo" });
  await agent.send({ type: "redo" });
  expect(agent.project.read("a")).toBe(lines(30, { 2: "first", 15: "second", 28: "third" }));
});

test("undoing a turn asks before it takes an accepted change", async () => {
  const { agent } = await runSteps({ files: { a: "a\n" } }, edit("a", "a", "A"));
  await agent.send({ type: "accept" });
  expect(await agent.send({ type: "undo" })).toMatchObject({ outcome: "needs_confirmation" });
  expect(agent.project.read("a")).toBe("A\n");
});

test("undoing a file follows it back through a rename, with the user's later edit", async () => {
  const { agent } = await runSteps({ files: { a: lines(5), b: "b\n" } }, [
    ...edit("a", "line 1", "agent"),
    ...edit("b", "b", "B"),
  ]);
  await agent.steps([bash("mv a moved")]);
  agent.project.write({ moved: lines(5, { 1: "agent", 4: "mine" }) });
  await agent.send({ type: "undo", file: "moved", confirm: true });
  expect(Object.keys(treeOf(agent.project.root))).toEqual(["a", "b"]);
  expect([agent.project.read("a"), agent.project.read("b")]).toEqual([lines(5, { 4: "mine" }), "B\n"]);
});

test("undo does not write through a link that has replaced a folder", async () => {
  const { agent } = await runSteps({ files: { "d/a": "a", "d/keep": "k" } }, [bash("rm d/a")]);
  const { root, base } = agent.project;
  renameSync(`${root}/d`, `${base}/elsewhere`);
  symlinkSync(`${base}/elsewhere`, `${root}/d`);
  expect(await agent.send({ type: "undo", confirm: true })).toMatchObject({ outcome: "conflict" });
  expect(readdirSync(`${base}/elsewhere`)).toEqual(["keep"]);
});

test("a read-only file is put back and stays read-only", async () => {
  const project = makeProject({ a: "old" });
  chmodSync(`${project.root}/a`, 0o444);
  const { agent } = await runSteps({ project }, [bash("chmod 644 a; echo new > a; chmod 444 a")]);
  await agent.send({ type: "undo", confirm: true });
  expect(treeOf(project.root)).toEqual({ a: "100444 old" });
});

test("an undo that fails half way puts everything back", async () => {
  const { agent } = await runSteps({ files: { a: "a", b: "b", c: "c" } }, [bash("echo 1 > a; echo 2 > b; rm c")]);
  const before = treeOf(agent.project.root);
  const { files } = agent.host;
  const write = (path, ...rest) =>
    path.endsWith("/project/a") ? Promise.reject(new Error("disk full")) : files.write(path, ...rest);
  agent.host.files = { ...files, write };
  await expect(agent.send({ type: "undo", confirm: true })).rejects.toThrow(/put every file back.*disk full/);
  expect(treeOf(agent.project.root)).toEqual(before);
  expect(await agent.send({ type: "changes" })).toMatchObject({ unsettled: false });
});

test.each([
  ["writes that very file", "echo x > made; echo more >> mine"],
  ["names another file", "echo x > made"],
  ["names no file", "f=ma; echo x > $f'de'"],
  ["names a file of that name elsewhere", "echo x > made; test -e other/mine"],
])("a save during a command that %s is not undone unasked, and redo brings it back", async (_, command) => {
  const agent = await startStepped({ files: { mine: "old\n" } });
  await whileRunning(agent, command, async () => {
    agent.project.write({ mine: "saved\n" });
    await expect(agent.send({ type: "undo" })).rejects.toMatchObject({ code: "busy" });
  });
  const asked = await agent.send({ type: "undo" });
  expect(asked).toMatchObject({ outcome: "needs_confirmation", files: ["made", "mine"] });
  expect(asked.notes[0]).toContain("mine");
  expect(agent.project.read("mine")).toBe("saved\n");
  await agent.send({ type: "undo", confirm: true });
  await agent.send({ type: "redo" });
  expect(agent.project.read("mine")).toBe("saved\n");
});

test.each(["before", "after"])(
  "a save just %s a quick command, to the file it writes, is asked about",
  async (when) => {
    const agent = await startStepped({ files: { a: "old\n" } });
    const { host, project } = agent;
    const { append } = host.files;
    const save = async () => {
      await host.clock.sleep(30);
      project.write({ a: `${project.read("a")}saved\n` });
    };
    // Both fall between the two snapshots, and outside the command.
    host.files = {
      ...host.files,
      async append(path, bytes) {
        if (when === "before" && new TextDecoder().decode(bytes).includes('"type":"call"')) await save();
        return append(path, bytes);
      },
    };
    const { info } = host.files;
    host.files.info = async (path) => {
      if (when === "after" && path === project.root && project.read("a") === "old\nmore\n") await save();
      return info(path);
    };

    await agent.steps([bash("echo more >> a")]);

    expect(await agent.send({ type: "undo" })).toMatchObject({ outcome: "needs_confirmation" });
    expect(project.read("a")).toContain("saved");
  },
);

test("undoing a command that only discarded uncommitted work asks nothing", async () => {
  const agent = await startStepped({ files: { a: "committed\n" }, git: true });
  agent.project.write({ a: "mine\n" });
  await agent.steps([bash("git checkout .")]);
  expect(await agent.send({ type: "undo" })).toMatchObject({ outcome: "applied" });
  expect(agent.project.read("a")).toBe("mine\n");

  await agent.steps([bash("sed -i s/mine/new/ ?")]);
  expect(await agent.send({ type: "undo" })).toMatchObject({ outcome: "needs_confirmation" });
});

test("what another session changes during a command is not claimed", async () => {
  const project = makeProject({ a: "a\n", b: "b\n" });
  const [first, second] = [await startStepped({ project }), await startStepped({ project })];
  const result = await whileRunning(first, "echo x > made", () =>
    second.steps([...edit("a", "a", "A"), bash("echo B > b")]),
  );
  expect(result.changes.map(({ path }) => path)).toEqual(["made"]);
  expect(second.all("result")[0].changes.map(({ path }) => path)).toEqual(["a", "b"]);
});

test("an approved hard reset and clean is undone, with the index, stash and commits left alone", async () => {
  const project = makeProject({ a: "committed\n" }, { git: true });
  project.write({ a: "stashed\n" });
  project.git("stash", "-q");
  project.write({ a: "uncommitted\n", "notes/untracked": "mine\n" });
  const before = treeOf(project.root);
  const agent = await startStepped({ project });
  const turn = agent.steps([bash("git reset --hard && git clean -fd")], { attended: true });
  const request = await agent.next("approval_requested");
  expect(JSON.stringify(request)).toContain("notes");
  await agent.send({ type: "approve", id: request.id, decision: "allow" });
  await turn;
  expect(project.exists("notes")).toBe(false);

  const repository = treeOf(`${project.root}/.git`);
  await agent.send({ type: "undo", confirm: true });
  expect(treeOf(project.root)).toEqual(before);
  expect(treeOf(`${project.root}/.git`)).toEqual(repository);
});

test("undo says when the agent had committed, and checkpoints show branch and HEAD", async () => {
  const project = makeProject({ a: "a\n" }, { git: true });
  const head = project.git("rev-parse", "HEAD").trim();
  const { agent } = await runSteps({ project }, [...edit("a", "a", "A"), bash("git commit -qam Agent")]);
  expect((await agent.send({ type: "undo" })).notes).toEqual([expect.stringContaining("agent committed")]);
  expect(project.git("log", "-1", "--format=%s")).toBe("Agent\n");
  expect((await agent.send({ type: "checkpoints" })).checkpoints).toMatchObject([
    { turn: 1, branch: "main", head, prompt: "Do the task.", files: ["a"] },
  ]);
});

test.each([
  ["files", "1\n", true],
  ["conversation", "3\n", false],
  ["both", "1\n", false],
] as const)("restore rewinds %s", async (what, content, remembered) => {
  const { agent } = await runSteps({ files: { a: "0\n" } }, edit("a", "0", "1"));
  await agent.steps([{ ...bash("echo 2 > a"), text: "Second thoughts." }]);
  await agent.steps(edit("a", "2", "3"));
  expect(await agent.send({ type: "restore", turn: 2, what, confirm: true })).toMatchObject({ outcome: "applied" });
  await agent.steps([]);
  expect(agent.project.read("a")).toBe(content);
  expect(agent.model.requests.at(-1).raw.includes("Second thoughts.")).toBe(remembered);
  await expect(agent.send({ type: "restore", turn: 9 })).rejects.toThrow("no turn 9");
});

test("a restore that conflicts leaves the conversation too", async () => {
  const { agent } = await runSteps({ files: { a: "0\n" } }, edit("a", "0", "1"));
  rmSync(`${agent.project.root}/a`);
  mkdirSync(`${agent.project.root}/a`);
  expect(await agent.send({ type: "restore", turn: 1 })).toMatchObject({ outcome: "conflict" });
  expect(agent.all("conversation_rewound")).toEqual([]);
});

/** The files as macOS and Windows show them, where any letter case opens a name. */
function ignoringCase(files: Files): Files {
  const spelled = (path: string): string =>
    path.split("/").reduce((folder, name) => {
      const names = statSync(`${folder}/`, { throwIfNoEntry: false }) ? readdirSync(`${folder}/`) : [];
      const same = names.includes(name) ? name : names.find((other) => other.toLowerCase() === name.toLowerCase());
      return `${folder}/${same ?? name}`;
    });
  const calls = ["info", "read", "list", "realPath", "write", "remove", "makeDirectory", "setMode"].map((name) => [
    name,
    (path, ...rest) => files[name](path.includes("/project/") ? spelled(path) : path, ...rest),
  ]);
  return { ...files, ...Object.fromEntries(calls) };
}

test("a change of letter case alone is undone and redone where names ignore case", async () => {
  const project = makeProject({ readme: "r\n", empty: "", edited: "e\n", "src/a": "a\n" });
  const before = treeOf(project.root);
  const command = "mv readme README; mv empty EMPTY; mv edited Edited; echo x >> Edited; mv src Src";
  const { agent } = await runSteps({ project }, [bash(command)]);
  const after = treeOf(project.root);
  agent.host.files = ignoringCase(agent.host.files);

  expect(await agent.send({ type: "undo", confirm: true })).toMatchObject({ outcome: "applied" });
  expect(treeOf(project.root)).toEqual(before);
  await agent.send({ type: "redo" });
  expect(treeOf(project.root)).toEqual(after);
});
