import { readdirSync, readlinkSync, statSync } from "node:fs";
import { startAgent } from "@tiller/testing/agent";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { delegate, meeting, replace, reports, team } from "@tiller/testing/team/team";
import { expect, test, vi } from "vitest";

const SHARED = "one\r\ntwo\r\nthree\r\nfour\r\nfive\r\n";
const write = (path, content) => call("write", { path, content });
const bash = (command) => call("bash", { command });
const unconfined = { sandbox: false };

test("three coders work at once, two in one file, and the merged result can be undone", async () => {
  const together = meeting(3);
  const agent = await startAgent({
    files: { "shared.txt": "committed\n" },
    git: true,
    script: team({
      main: [delegate({ task: "do-top" }, { task: "do-end" }, { task: "do-new" })],
      "do-top": [together(replace("shared.txt", "one", "ONE")), say("Changed the top.")],
      "do-end": [together(replace("shared.txt", "five", "FIVE"))],
      "do-new": [together(write("notes/new.txt", "new\n"))],
    }),
  });
  const { project } = agent;
  project.write({ "shared.txt": SHARED });
  const result = await agent.run();

  expect(project.read("shared.txt")).toBe("ONE\r\ntwo\r\nthree\r\nfour\r\nFIVE\r\n");
  expect(project.read("notes/new.txt")).toBe("new\n");
  expect(result.changes.map(({ path }) => path).sort()).toEqual(["notes/new.txt", "shared.txt", "shared.txt"]);
  expect(reports(agent)[0]).toBe("coder a1: done.\n\nChanged the top.\n\nMerged into your files: shared.txt.");
  expect(readdirSync(`${project.tillerHome}/worktrees`, { recursive: true })).toHaveLength(1);
  expect(project.git("worktree", "list").trim().split("\n")).toHaveLength(1);

  expect((await agent.send({ type: "undo" })).outcome).toBe("applied");
  expect(project.read("shared.txt")).toBe(SHARED);
  expect(project.exists("notes")).toBe(false);
});

test("a real conflict applies none of that coder's files, and the rest can be merged by name", async () => {
  const together = meeting(3);
  const afterFirst = async () => {
    await vi.waitUntil(() => agent.project.read("shared.txt").includes("first"), { timeout: 60_000 });
    return write("extra.txt", "extra\n");
  };
  const agent = await startAgent({
    files: { "shared.txt": SHARED },
    script: team({
      main: [delegate({ task: "do-first" }, { task: "do-second" }, { task: "do-new" })],
      "do-first": [together(replace("shared.txt", "three", "first"))],
      "do-second": [together(replace("shared.txt", "three", "second")), afterFirst],
      "do-new": [together(write("new.txt", "new\n"))],
    }),
  });
  const { project } = agent;
  await agent.run();

  expect(project.read("shared.txt")).toBe(SHARED.replace("three", "first"));
  expect([project.exists("new.txt"), project.exists("extra.txt")]).toEqual([true, false]);
  expect(reports(agent)[1]).toMatch(/Conflict, so nothing was merged: shared\.txt.*-three.*\+second/s);

  expect((await agent.send({ type: "merge_agent", id: "a2" })).conflicts).toHaveLength(1);
  expect(await agent.send({ type: "merge_agent", id: "a2", files: ["extra.txt"] })).toMatchObject({
    merged: ["extra.txt"],
    waiting: ["shared.txt"],
  });
  expect(project.read("extra.txt")).toBe("extra\n");
});

test("held work merges by file, beside what the user saved meanwhile", async () => {
  const saveThenMerge = () => {
    agent.project.write({ "a.txt": SHARED.replace("five", "mine") });
    return call("agent_merge", { id: "a1", files: ["a.txt"] });
  };
  const agent = await startAgent({
    files: { "a.txt": SHARED },
    script: team({
      main: [delegate({ task: "do-both", hold: true }), saveThenMerge],
      "do-both": [replace("a.txt", "one", "ONE"), write("b.txt", "b\n")],
    }),
  });
  await agent.run();
  expect(reports(agent)[0]).toMatch(/Not merged: a\.txt, b\.txt.*\+ONE/s);
  expect(agent.project.read("a.txt")).toBe(SHARED.replace("five", "mine").replace("one", "ONE"));
  expect(agent.project.exists("b.txt")).toBe(false);
  expect((await agent.send({ type: "agent_diff", id: "a1" })).text).toContain("+++ b/b.txt");
  await expect(agent.send({ type: "merge_agent", id: "a1", files: ["c.txt"] })).rejects.toThrow("It has: b.txt");
});

test("moves, removals, modes and links come back, and what git ignores waits to be named", async () => {
  const commands =
    'mv old new && rm gone.txt swap && mkdir swap && echo in > swap/in.txt && chmod +x run && ln -s "$PWD/run" link && ' +
    "echo log > test.log && mkdir dist && echo built > dist/out && git status --short";
  const agent = await startAgent({
    files: {
      "old/a.txt": "a\n",
      "gone.txt": "x\n",
      swap: "file\n",
      run: "r\n",
      ".gitignore": "*.log\ndist\n",
      ".ignore": "run\n",
    },
    git: true,
    options: unconfined,
    script: team({ main: [delegate({ task: "do-shell" })], "do-shell": [bash(commands)] }),
  });
  const { project } = agent;
  await agent.run();
  expect(readdirSync(project.root).sort()).toEqual([".git", ".gitignore", ".ignore", "link", "new", "run", "swap"]);
  expect([project.read("new/a.txt"), project.read("swap/in.txt")]).toEqual(["a\n", "in\n"]);
  expect(statSync(`${project.root}/run`).mode & 0o100).toBe(0o100);
  expect(readlinkSync(`${project.root}/link`)).toBe(`${project.root}/run`);
  expect(reports(agent)[0]).toMatch(/Ignored by git.*test\.log/);
  expect((await agent.send({ type: "agent_transcript", id: "a1" })).text).toContain("D gone.txt");

  await agent.send({ type: "undo" });
  expect(project.git("status", "--porcelain")).toBe("");
  await agent.send({ type: "merge_agent", id: "a1", files: ["test.log"] });
  expect(project.read("test.log")).toBe("log\n");
});

test("a failing acceptance command goes back to the coder, and work that never passes is not merged", async () => {
  const agent = await startAgent({
    options: { ...unconfined, repairs: 1 },
    script: team({
      main: [delegate({ task: "do-mend", accept: "grep good a.txt" }, { task: "do-fail", accept: "grep good b.txt" })],
      "do-mend": [write("a.txt", "bad\n"), say("Done."), write("a.txt", "good\n")],
      "do-fail": [write("b.txt", "bad\n")],
    }),
  });
  await agent.run();
  expect([agent.project.read("a.txt"), agent.project.exists("b.txt")]).toEqual(["good\n", false]);
  expect(reports(agent)).toEqual([
    expect.stringContaining("The acceptance command passed."),
    expect.stringMatching(/checks_failed.*Not merged: b\.txt/s),
  ]);
});

test("a path in the original stands for the same file in the coder's copy", async () => {
  const project = makeProject({ "a.txt": "one\n" });
  const path = `${project.root}/a.txt`;
  const steps = [replace(path, "one", "two"), call("read", { path })];
  const agent = await startAgent({
    project,
    script: team({ main: [delegate({ task: "do-it", hold: true })], "do-it": steps }),
  });
  await agent.run();
  expect(agent.model.requests.at(-2)?.results.at(-1)?.text).toContain("two");
  expect(project.read("a.txt")).toBe("one\n");
  await agent.send({ type: "merge_agent", id: "a1" });
  expect(project.read("a.txt")).toBe("two\n");
});

test("a coder cannot write outside its copy, and the user's rules hold in its copy", async () => {
  const agent = await startAgent({
    files: { "private/key.txt": "hidden words\n", "locked.txt": "as is\n" },
    script: team({
      main: [delegate({ task: "do-stray" })],
      "do-stray": [
        () => write(`${agent.project.base}/direct.txt`, "x"),
        replace("locked.txt", "as is", "changed"),
        () => call("read", { path: `${agent.project.root}/private/key.txt` }),
        call("grep", { pattern: "hidden" }),
      ],
    }),
  });
  await agent.send({ type: "configure", deny: [`edit(${agent.project.root}/locked.txt)`, "read(private/**)"] });
  const { denied, changes } = await agent.run();
  expect(denied.map(({ reason }) => /outside your copy|deny rule/.exec(reason)?.[0])).toEqual([
    "outside your copy",
    "deny rule",
    "deny rule",
  ]);
  expect(changes).toEqual([]);
  expect(agent.model.requests.at(-2)?.raw).not.toContain("hidden words");
});

test("a merge that fails half way puts every file back, and can be tried again", async () => {
  const agent = await startAgent({
    script: team({ main: [delegate({ task: "do-two" })], "do-two": [write("a.txt", "a\n"), write("b.txt", "b\n")] }),
  });
  const { project, host } = agent;
  const { write: reallyWrite } = host.files;
  const full = vi
    .spyOn(host.files, "write")
    .mockImplementation((path, ...rest) =>
      path === `${project.root}/a.txt` && project.exists("b.txt")
        ? Promise.reject(new Error("The disk is full"))
        : reallyWrite(path, ...rest),
    );
  expect((await agent.run()).changes).toEqual([]);
  expect(readdirSync(project.root)).toEqual([]);
  expect(reports(agent)[0]).toMatch(/The disk is full.*Not merged: a\.txt, b\.txt/s);
  full.mockRestore();
  expect((await agent.send({ type: "merge_agent", id: "a1" })).merged).toEqual(["a.txt", "b.txt"]);
});

test("work that a full disk kept from being stored is collected at the next resume", async () => {
  const script = team({
    main: [delegate({ task: "do-write" })],
    "do-write": [call("write", { path: "a", content: "a" })],
  });
  const first = await startAgent({ script });
  const { files } = first.host;
  const write = (path, ...rest) =>
    path.includes("/a1/work/") ? Promise.reject(new Error("disk full")) : files.write(path, ...rest);
  first.host.files = { ...files, write };
  await first.run();
  await first.client.close();
  expect(first.project.exists("a")).toBe(false);

  const agent = await startAgent({ project: first.project, resume: first.id });
  expect(await agent.send({ type: "merge_agent", id: "a1" })).toMatchObject({ merged: ["a"] });
});
