import { PassThrough, Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { DENO } from "@tiller/adapters/contract/test-support/runtimes";
import { startTiller } from "@tiller/testing/cli";
import { everything, stubIn, stubLog, use } from "@tiller/testing/mcp/servers";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";

const { session } = methods.agent;

/** The SDK's own client, talking to the built program. */
async function connect(
  script,
  {
    project = makeProject({ "a.txt": "one\ntwo\n" }),
    pick = "allow_once",
    launcher = undefined,
    onAsk = undefined,
  } = {},
) {
  const model = await serveScript(script);
  const { child, done } = startTiller(project, ["acp"], { env: model.env, stdin: true, launcher });
  const updates = [];
  const asked = [];
  const { agent } = client({ name: "test" })
    .onNotification(methods.client.session.update, ({ params }) => void updates.push(params.update))
    .onRequest(methods.client.session.requestPermission, async ({ params }) => {
      asked.push(params);
      await onAsk?.();
      return { outcome: { outcome: "selected", optionId: params.options.find(({ kind }) => kind === pick).optionId } };
    })
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout.pipe(new PassThrough()))));
  await agent.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION });
  const place = { cwd: project.root, mcpServers: [] };
  const { sessionId } = await agent.request(session.new, place);
  const prompt = (text, ...more) =>
    agent.request(session.prompt, { sessionId, prompt: [{ type: "text", text }, ...more] });
  const said = (kind = "agent_message_chunk") =>
    updates.flatMap((update) => (update.sessionUpdate === kind ? update.content.text : [])).join("");
  return { agent, child, done, project, model, place, sessionId, updates, asked, prompt, said };
}

const edit = call("edit", { path: "a.txt", edits: [{ old: "two", new: "2" }] });

test("an edit is shown as a diff, approved, streamed and undone", async () => {
  const { project, updates, asked, prompt, said } = await connect([
    { reasoning: "Hm.", ...edit },
    { text: "Changed it.", chunk: 3 },
  ]);
  expect(await prompt("Use a digit.")).toEqual({ stopReason: "end_turn" });

  const diff = { type: "diff", path: `${project.root}/a.txt`, oldText: "one\ntwo\n", newText: "one\n2\n" };
  expect(asked[0].toolCall.content).toContainEqual(diff);
  expect(updates).toContainEqual(
    expect.objectContaining({ sessionUpdate: "tool_call", kind: "edit", locations: [{ path: diff.path }] }),
  );
  expect(updates).toContainEqual(expect.objectContaining({ status: "completed", content: [diff] }));
  expect([said("agent_thought_chunk"), said()]).toEqual([
    "Hm.",
    expect.stringMatching(/Changed it\.[\s\S]*modified a\.txt/),
  ]);

  expect(updates.find(({ availableCommands }) => availableCommands).availableCommands).toContainEqual(
    expect.objectContaining({ name: "undo" }),
  );
  await prompt("/undo");
  expect(project.read("a.txt")).toBe("one\ntwo\n");
});

test("a denied edit changes nothing", async () => {
  const { project, prompt } = await connect([edit, say("Left it.")], { pick: "reject_once" });
  await prompt("Use a digit.");
  expect(project.read("a.txt")).toBe("one\ntwo\n");
});

test("the editor's mode and tier are enforced", async () => {
  const { agent, sessionId, project, asked, prompt } = await connect([edit, say("Cannot."), edit, say("Done.")]);
  await agent.request(session.setConfigOption, { sessionId, configId: "permissionMode", value: "yolo" });
  await agent.request(session.setMode, { sessionId, modeId: "research" });
  await prompt("Use a digit.");
  expect(project.read("a.txt")).toBe("one\ntwo\n");
  await agent.request(session.setMode, { sessionId, modeId: "code" });
  await prompt("Now.");
  expect([project.read("a.txt"), asked]).toEqual(["one\n2\n", []]);
  await expect(agent.request(session.setMode, { sessionId, modeId: "fast" })).rejects.toThrow(/The choices are/);
});

test("cancel ends a running command", async () => {
  const { agent, sessionId, project, prompt } = await connect([call("bash", { command: "touch started; sleep 300" })]);
  const running = prompt("Wait.");
  await expect.poll(() => project.exists("started")).toBe(true);
  await agent.notify(session.cancel, { sessionId });
  expect(await running).toEqual({ stopReason: "cancelled" });
});

test("a cancelled prompt ends as cancelled even if it then fails", async () => {
  const project = makeProject({ ".tiller/commands/hi.md": "Greet" });
  async function onAsk() {
    await agent.notify(session.cancel, { sessionId });
    throw new Error("The menu was closed.");
  }
  const { agent, sessionId, prompt } = await connect([], { project, onAsk });
  expect(await prompt("/trust")).toEqual({ stopReason: "cancelled" });
});

test("the editor hears how full the window is, and of a mode that it set as a config option", async () => {
  const { agent, sessionId, updates, prompt } = await connect([say("Hello.")]);
  await prompt("Hi.");
  await agent.request(session.setConfigOption, { sessionId, configId: "mode", value: "plan" });
  await expect.poll(() => updates.findLast(({ currentModeId }) => currentModeId).currentModeId).toBe("plan");
  const { used, size } = updates.findLast(({ sessionUpdate }) => sessionUpdate === "usage_update");
  expect([used > 0, size]).toEqual([true, 128_000]);
});

test("embedded context reaches the model, and a provider's refusal reaches the editor", async () => {
  const { model, prompt } = await connect([{ status: 401, text: "bad key" }]);
  const resource = { type: "resource", resource: { uri: "file:///a%20b.txt", text: "unsaved words" } };
  await expect(prompt("/etc/hosts differs from ", resource)).rejects.toThrow(/bad key/);
  expect(model.requests[0].prompts.at(-1)).toMatch(/\/etc\/hosts differs from \/a b\.txt[\s\S]*unsaved words/);
});

test("closing the stream ends Tiller, and a later one lists and replays the session", async () => {
  const first = await connect([say("Hello.")]);
  await first.prompt("Say hello.");
  first.child.stdin.end();
  expect((await first.done).code).toBe(0);

  const { agent, place, said } = await connect([], { project: first.project });
  expect((await agent.request(session.list, place)).sessions).toMatchObject([
    { sessionId: first.sessionId, title: "Say hello." },
  ]);
  await agent.request(session.load, { ...place, sessionId: first.sessionId });
  expect([said("user_message_chunk"), said()]).toEqual(["Say hello.", "Hello."]);
});

test("the editor's MCP servers can be called, with approval, and are not stored", async () => {
  const { agent, place, project, sessionId, asked, prompt } = await connect([use("mcp__My_Stub__look"), say("Seen.")]);
  const mcpServers = [{ name: "My Stub", ...stubIn(project), env: [{ name: "NOTE", value: `\${kept as it is}` }] }];
  await agent.request(session.load, { ...place, sessionId, mcpServers });
  await prompt("Look.");
  expect(asked).toHaveLength(1);
  expect(stubLog(project, "call")).toEqual(["call look"]);
  expect(project.read(`${project.tillerHome}/sessions/${sessionId}/events.jsonl`)).not.toContain("kept as it is");
});

test("commands that trust or a server brings are announced and run", async () => {
  const project = makeProject({
    ".claude/commands/hi.md": "Greet $ARGUMENTS",
    ".claude/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies\n---\nSweep first.",
    ".mcp.json": JSON.stringify({ mcpServers: { ev: everything } }),
  });
  const { model, updates, prompt } = await connect(() => say("Yes."), { project });
  for (const line of ["/trust", "/mcp ev", "/Hi Bob", "/tidy", "/ev:simple-prompt"]) await prompt(line);
  expect(updates.findLast(({ availableCommands }) => availableCommands).availableCommands).toEqual(
    expect.arrayContaining(
      ["Greet $ARGUMENTS", "A prompt with no arguments"].map((description) => expect.objectContaining({ description })),
    ),
  );
  expect(model.requests.map(({ prompts }) => prompts.at(-1))).toEqual(
    ["Greet Bob", "Sweep first.", "simple prompt"].map((words) => expect.stringContaining(words)),
  );
});

test("a command that an editor cannot run never reaches the model", async () => {
  const { model, prompt } = await connect([]);
  await expect(prompt("/apikey my-key")).rejects.toThrow(/Use the terminal app/);
  expect(model.requests).toEqual([]);
});

test("a plan is approved from a menu, and the editor's mode follows", async () => {
  const { updates, prompt, said } = await connect([say("1. Do it"), say("Did it.")]);
  const mode = () => updates.findLast(({ currentModeId }) => currentModeId).currentModeId;
  await prompt("/plan a fix");
  expect(mode()).toBe("plan");
  await prompt("/plan");
  expect([mode(), said()]).toEqual(["code", expect.stringContaining("Did it.")]);
});

test("replies in a row stay apart", async () => {
  const { prompt, said } = await connect(() => say("Soon."));
  await prompt("/goal finish");
  expect(said()).toMatch(/Soon\.\n\n+Soon\./);
});

test("it works under Deno, and ends with the stream", async () => {
  const { child, done, project, prompt } = await connect([edit, say("Done.")], { launcher: [DENO, "run", "-A"] });
  await prompt("Use a digit.");
  child.stdin.end();
  expect([project.read("a.txt"), (await done).code]).toEqual(["one\n2\n", 0]);
});
