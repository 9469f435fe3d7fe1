// biome-ignore-all lint/suspicious/noTemplateCurlyInString: server entries name variables this way
import { type AgentSetup, startAgent, toolResults } from "@tiller/testing/agent";
import { configWith, stubIn, stubLog, use } from "@tiller/testing/mcp/servers";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, test, vi } from "vitest";
import type { ServerEntry } from "./settings.ts";

const PATIENT = { timeout: 20_000 };
const done = say("Done.");

function withStub({ entry, settings, ...setup }: AgentSetup & { entry?: ServerEntry; settings?: object }) {
  const project = makeProject({ "notes.txt": "mine" });
  return startAgent({ project, config: configWith({ stub: { ...stubIn(project), ...entry } }, settings), ...setup });
}

test("an unused server never starts, and adds only its name to a request", async () => {
  const [plain, agent] = [await startAgent({ script: [done] }), await withStub({ script: [done] })];
  await Promise.all([plain.run(), agent.run()]);
  const [without, request] = [plain.model.requests[0], agent.model.requests[0]];
  expect(stubLog(agent.project)).toEqual([]);
  expect(request?.raw).toContain("MCP servers: stub.");
  expect(request?.body.tools).toEqual(without?.body.tools);
  expect((request?.raw.length ?? 0) - (without?.raw.length ?? 0)).toBeLessThan(500);
});

test("a long list is fetched whole, shown in pages, searched, and follows the server's changes", async () => {
  const list = (input: object) => use("mcp_list", { server: "stub", ...input });
  const agent = await withStub({
    script: [
      list({}),
      list({ offset: 300 }),
      list({ query: "FILLER_299" }),
      use("mcp__stub__grow"),
      use("mcp__stub__grown"),
      use("mcp__stub__grwo"),
      done,
    ],
  });
  await agent.run();
  const [first, last, found, , grown, mistyped] = toolResults(agent);
  expect(first).toMatch(/^stub has 307 tools.*more\. Pass offset \d+/s);
  expect(last?.split("\n")).toHaveLength(8);
  expect(found).toMatch(/1 match.*\nmcp__stub__filler_299\(topic\?\)/);
  expect(grown).toBe("new");
  expect(mistyped).toContain("Did you mean mcp__stub__grow?");
});

test("a server that dies is reported with its last words, and started again without repeating the call", async () => {
  const agent = await withStub({ script: [use("mcp__stub__crash"), use("mcp__stub__look", { topic: null }), done] });
  await agent.run();
  expect(toolResults(agent)).toEqual([expect.stringMatching(/exited with code 3.*out of cheese/s), "looked"]);
  expect(stubLog(agent.project, "call")).toEqual(["call crash", "call look"]);
});

test("a call that times out or is interrupted is cancelled at the server", async () => {
  const timed = await withStub({ entry: { timeout: 1.5 }, script: [use("mcp__stub__hang"), done] });
  const stopped = await withStub({ script: [use("mcp__stub__hang")] });
  const turns = Promise.all([timed.run(), stopped.run()]);
  await vi.waitFor(() => expect(stubLog(stopped.project)).toContain("call hang"), PATIENT);
  await stopped.send({ type: "interrupt" });
  expect((await turns).map(({ status }) => status)).toEqual(["done", "interrupted"]);
  expect(toolResults(timed)[0]).toContain("did not answer within 1.5 s");
  for (const { project } of [timed, stopped])
    await vi.waitFor(() => expect(stubLog(project)).toContain("cancelled"), PATIENT);
});

test.each<[ServerEntry, string]>([
  [{ command: "no-such-program" }, "no-such-program was not found. Install it"],
  [{ command: "npx -y thing" }, "Put its arguments in args"],
  [{ command: "node", cwd: "gone" }, "gone does not exist"],
  [{ command: "node", env: { KEY: "${ABSENT}" } }, "${ABSENT}, which is not set"],
  [{ command: "sleep", args: ["60"], startup_timeout: 0.1 }, "startup_timeout"],
  [{ url: "example/mcp" }, "beginning with https://"],
])("a server that cannot start says why: %j", async (entry, reason) => {
  const agent = await startAgent({ config: configWith({ bad: entry }), script: [use("mcp__bad__any"), done] });
  expect((await agent.run()).status).toBe("done");
  expect(toolResults(agent)[0]).toContain(reason);
  expect((await agent.send({ type: "mcp_servers" })).servers).toMatchObject([{ state: "failed" }]);
});

test("what only claims to be an image is kept from the provider", async () => {
  const agent = await withStub({ script: [use("mcp__stub__false_image"), done] });
  await agent.run();
  expect(toolResults(agent)[0]).toContain("10 bytes of image/png, not shown");
  expect(agent.model.requests[1]?.raw).not.toContain("data:image");
});

test("a call asks, says that it is beyond undo, and always covers that tool alone", async () => {
  const look = use("mcp__stub__look");
  const agent = await withStub({
    options: { permissionMode: "accept-edits" },
    script: [use("mcp_list", { server: "stub" }), look, look, use("mcp__stub__pid"), done],
  });
  const turn = agent.run("Look.", { attended: true });
  const asked = await agent.next("approval_requested");
  expect(asked).toMatchObject({ rules: ["mcp__stub__look"], reasons: [expect.stringContaining("beyond undo")] });
  await agent.send({ type: "approve", id: asked.id, decision: "always" });
  await agent.send({ type: "approve", id: (await agent.next("approval_requested")).id, decision: "deny" });
  await turn;
  expect(stubLog(agent.project, "call")).toEqual(["call look", "call look"]);
});

test.each<[AgentSetup["options"], string[]]>([
  [{ permissionMode: "default" }, []],
  [{ permissionMode: "default", allow: ["mcp__stub"] }, ["look", "pid"]],
  [{ permissionMode: "default", allow: ["mcp__stub__lo*", "mcp__stu"] }, ["look"]],
  [{ deny: ["mcp__stub__look"], allow: ["mcp"] }, ["pid"]],
  [{ mode: "plan" }, []],
  [{ mode: "plan", allow: ["mcp__stub"] }, ["look"]],
])("under %j these run: %j", async (options, ran) => {
  const agent = await withStub({ options, script: [use("mcp__stub__look"), use("mcp__stub__pid"), done] });
  await agent.run();
  expect(stubLog(agent.project, "call")).toEqual(ran.map((name) => `call ${name}`));
});

test.each<Parameters<typeof withStub>[0]>([
  { options: { deny: ["mcp__stub__*"] } },
  { options: { mode: "chat" } },
  { entry: { disabled: true } },
  { entry: { roles: ["researcher"] } },
])("a server does not even start under %j", async (setup) => {
  const calls = [
    use("mcp__stub__look"),
    use("mcp_list", { server: "stub" }),
    use("mcp_read", { server: "stub", uri: "a:b" }),
  ];
  const agent = await withStub({ ...setup, script: [...calls, done] });
  await agent.run();
  expect(agent.all("tool_finished").map(({ isError }) => isError)).toEqual([true, true, true]);
  expect(stubLog(agent.project)).toEqual([]);
});

test("what a local server changes in the workspace can be undone, and undo names the call", async () => {
  const agent = await withStub({ script: [use("mcp__stub__scribble"), done] });
  expect((await agent.run()).changes).toMatchObject([{ path: "notes.txt" }]);
  const { notes } = await agent.send({ type: "undo", confirm: true });
  expect(agent.project.read("notes.txt")).toBe("mine");
  expect(notes.join()).toContain("mcp__stub__scribble");
});

test("a pinned tool is offered directly, with its schema once the server has been seen", async () => {
  const first = await withStub({
    settings: { direct_tools: ["mcp__stub__look"] },
    script: [call("mcp__stub__look", {}), done],
  });
  await first.run();
  expect(first.model.requests[0]?.raw).toContain('"name":"mcp__stub__look"');
  expect(toolResults(first)).toEqual(["looked"]);

  const second = await startAgent({ project: first.project, script: [done] });
  await second.run();
  expect(second.model.requests[0]?.raw).toMatch(/"name":"mcp__stub__look","description":"Does the work.*"topic"/);
  expect(stubLog(first.project, "start")).toHaveLength(1);
});

test("sub-agents share the session's one copy of a server", async () => {
  const pid = use("mcp__stub__pid");
  const agent = await withStub({
    script: [pid, call("agent", { task: "Ask the stub.", role: "coder" }), pid, say("Asked."), pid, done],
  });
  await agent.run();
  expect(stubLog(agent.project, "call")).toHaveLength(3);
  expect(stubLog(agent.project, "start")).toHaveLength(1);
});

test("a server limited to a role serves that read-only sub-agent, for read-only tools", async () => {
  const task = call("agent", { task: "Ask the stub.", role: "researcher" });
  const agent = await withStub({
    entry: { roles: ["researcher"] },
    options: { allow: ["mcp__stub"] },
    script: [task, use("mcp__stub__look"), use("mcp__stub__pid"), say("Asked."), done],
  });
  await agent.run();
  expect(agent.model.requests.slice(0, 2).map(({ raw }) => raw.includes("MCP servers: stub"))).toEqual([false, true]);
  expect(stubLog(agent.project, "call")).toEqual(["call look"]);
});

test("a required argument that has a default may be left out", async () => {
  const project = makeProject();
  const agent = await startAgent({
    project,
    config: configWith({ stub: stubIn(project) }),
    options: { permissionMode: "yolo" },
    script: [use("mcp__stub__filler_7"), say("Done.")],
  });
  expect((await agent.run()).beyondUndo).toEqual(['mcp__stub__filler_7 {"scale":"css"}']);
});

test("an object sent as text reaches the server as one, and a result that the text only sums up is shown", async () => {
  const agent = await withStub({ script: [use("mcp__stub__filler_8", { filter: '{"label":"bug"}' }), done] });
  await agent.run();
  expect(toolResults(agent)).toEqual(['Found 1.\n{"found":[{"filter":{"label":"bug"},"state":"open"}]}']);
});
