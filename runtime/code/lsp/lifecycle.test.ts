import { type AgentSetup, hostFor, startAgent, toolResults } from "@tiller/testing/agent";
import { startTiller } from "@tiller/testing/cli";
import { edit, PATIENT, startWithServers, stubConfig, stubIds, use } from "@tiller/testing/code/servers";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";

const HOVER = use("lookup", { what: "hover", path: "a.txt", line: 1, symbol: "one" });
const BREAK = edit("a.txt", "two", "BAD two");
const DONE = say("Done.");
const FILES = { "a.txt": "one BAD\ntwo\n" };

function startWithStub(manner: string, { project = makeProject(FILES), config = PATIENT, ...setup }: AgentSetup) {
  const options = { sandbox: false, ...setup.options };
  return startAgent({ ...setup, project, options, config: config + stubConfig(project, manner) });
}

test("an edit starts no server that is merely installed", async () => {
  const agent = await startWithServers({ files: { "a.py": "x = 1\n" }, script: [edit("a.py", "1", "y"), DONE, DONE] });
  await agent.run();
  const { servers } = await agent.send({ type: "language_servers" });
  expect(servers).toContainEqual({ language: "python", command: "pyright-langserver --stdio", state: "installed" });
});

test("an allow rule for a server lets an edit start it", async () => {
  const agent = await startWithServers({
    files: { "a.py": "x = 1\n" },
    options: { permissionMode: "accept-edits", allow: ["bash(pyright-langserver)"] },
    script: [edit("a.py", "1", "y"), DONE, DONE],
  });
  await agent.run();
  expect(toolResults(agent)[0]).toContain('a.py:1: "y" is not defined');
});

test("with nobody to approve a server, an edit asks nothing and a look-up does not block the run", async () => {
  const agent = await startWithStub("sound", {
    options: { permissionMode: "accept-edits" },
    script: [BREAK, HOVER, DONE],
  });
  expect(await agent.run()).toMatchObject({ status: "done" });
  expect(agent.all("approval_requested").map(({ tool }) => tool)).toEqual(["lookup"]);
  expect(toolResults(agent)).toEqual(["Edited a.txt.", expect.stringContaining("was not started")]);
  expect(stubIds(agent.project)).toEqual([]);
});

test("one approval starts one server for calls side by side, later edits and sub-agents", async () => {
  const agent = await startWithStub("sound", {
    options: { permissionMode: "accept-edits" },
    script: [
      { calls: [...HOVER.calls, ...HOVER.calls] },
      BREAK,
      call("agent", { task: "Look.", role: "scout" }),
      HOVER,
      DONE,
      DONE,
    ],
  });
  const running = agent.run("Go.", { attended: true });
  await agent.send({ type: "approve", id: (await agent.next("approval_requested")).id, decision: "allow" });
  await running;
  const ids = stubIds(agent.project);
  expect(ids).toHaveLength(1);
  expect(toolResults(agent).slice(0, 3)).toEqual([
    `process ${ids}`,
    `process ${ids}`,
    "Edited a.txt.\n1 new error:\na.txt:2: BAD two",
  ]);
  expect(agent.model.requests[4]?.results.map(({ text }) => text)).toEqual([`process ${ids}`]);
});

test.each([false, true])("a server that the project names starts only with trust (%s)", async (trust) => {
  const project = makeProject(FILES);
  project.write({ ".tiller/config.toml": stubConfig(project, "sound") });
  const agent = await startAgent({
    project,
    config: PATIENT,
    options: { sandbox: false, trust },
    script: [BREAK, HOVER, DONE],
  });
  await agent.run();
  expect(stubIds(project)).toHaveLength(trust ? 1 : 0);
});

test("a slow server's errors are pending, then arrive marked stale if the file has moved on", async () => {
  const project = makeProject(FILES);
  const agent = await startWithStub("held", {
    project,
    config: "[lsp]\nwait_ms = 10\ntimeout = 60\n",
    script(_, index) {
      if (index === 1) project.write({ "a.txt": "one\n", "stubs.go": "" });
      return [BREAK, HOVER, HOVER][index] ?? DONE;
    },
  });
  await agent.run();
  expect(toolResults(agent)[0]).toContain("pending");
  expect(agent.model.requests.at(-1)?.raw).toContain("1 new error (may be stale):\\na.txt:2: BAD two");
});

test("errors that come with no version are marked as possibly stale", async () => {
  const agent = await startWithStub("unversioned", { script: [BREAK, edit("a.txt", "two", "two\nBAD three"), DONE] });
  await agent.run();
  expect(toolResults(agent)).toEqual(Array(2).fill(expect.stringContaining("1 new error (may be stale)")));
});

test("a server that never answers holds up neither an edit nor a look-up", async () => {
  const agent = await startWithStub("mute", {
    config: "[lsp]\nwait_ms = 10\ntimeout = 0.3\n",
    script: [BREAK, HOVER, DONE],
  });
  expect(await agent.run()).toMatchObject({ status: "done" });
  expect(toolResults(agent)).toEqual([
    expect.stringMatching(/^Edited a\.txt\.\n/),
    expect.stringMatching(/still starting|was ended/),
  ]);
});

test("a server that dies says why, and is given up after three starts", async () => {
  const agent = await startWithStub("dies", { script: [HOVER, BREAK, HOVER, edit("a.txt", "BAD two", "2"), DONE] });
  await agent.run();
  const died = expect.stringContaining("ended with code 3. No licence.");
  expect(toolResults(agent)).toEqual([died, died, died, "Edited a.txt."]);
  expect(stubIds(agent.project)).toHaveLength(3);
});

test("the user can start and stop a server", async () => {
  const agent = await startWithStub("sound", { options: { permissionMode: "default" }, script: [HOVER, DONE] });
  await agent.send({ type: "start_language_server", language: "stub" });
  await agent.run();
  await agent.send({ type: "stop_language_server", language: "stub" });
  const [id = 0] = stubIds(agent.project);
  expect(toolResults(agent)).toEqual([`process ${id}`]);
  expect(await agent.host.processes.identify(id)).toBeUndefined();
});

test.each(["quit", "SIGHUP", "SIGKILL"] as const)("a stubborn server does not outlive Tiller's %s", async (ending) => {
  const project = makeProject(FILES);
  project.write({ [`${project.tillerHome}/config.toml`]: PATIENT + stubConfig(project, "sound") });
  const { processes } = hostFor(project);
  let identity: string | undefined;
  const { env } = await serveScript(async (_, index) => {
    if (index === 0) return HOVER;
    identity = await processes.identify(stubIds(project)[0] ?? 0);
    if (ending !== "quit") tiller.child.kill(ending);
    return DONE;
  });
  const tiller = startTiller(project, ["-p", "Look.", "--permission-mode", "yolo", "--no-sandbox"], { env });
  await tiller.done;
  expect(identity).toBeDefined();
  await expect.poll(() => processes.identify(stubIds(project)[0] ?? 0)).not.toBe(identity);
});

test("a secret is masked even where a quoted line or an error is cut short", async () => {
  const secret = "k9Qz7Lm2Xv4Rt8Wp1Ns6Yb3Hd5Fg0Jc";
  const project = makeProject({ "a.txt": `${"x".repeat(140)} ${secret}\nBAD ${"x".repeat(275)} ${secret}\n` });
  const agent = await startWithStub("sound", {
    project,
    env: { SHOP_API_KEY: secret },
    script: [HOVER, use("diagnostics", { path: "a.txt" }), DONE],
  });
  await agent.run();
  expect(toolResults(agent)).toEqual([
    expect.stringContaining("It reads: xxx"),
    expect.stringContaining("a.txt:2: BAD"),
  ]);
  expect(toolResults(agent).join()).not.toContain(secret.slice(0, 8));
});

const ONE = { path: "a.txt", line: 1, symbol: "one" };

test("a look-up waits for a server that is still reading the project", async () => {
  const agent = await startWithStub("sound", { script: [use("lookup", { what: "references", ...ONE }), DONE] });
  await agent.run();
  expect(toolResults(agent)).toEqual(["a.txt:1: one BAD\na.txt:2: two"]);
});

test("a server that goes on reading renames nothing", async () => {
  const script = (request) =>
    request.results.at(-1)?.text.includes("Nothing was renamed")
      ? DONE
      : use("rename", { ...ONE, to: `n${request.results.length}` });
  const agent = await startWithStub("indexing", { config: "[lsp]\ntimeout = 2\n", script });
  await agent.run();
  expect(toolResults(agent).at(-1)).toContain("still reading the project");
  expect(toolResults(agent).join()).not.toContain("Preview");
});
