import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";

const hook = (event, command, rest = "") => `[[hooks.${event}]]\ncommand = ${JSON.stringify(command)}\n${rest}\n`;
const prints = (value) => `echo '${JSON.stringify(value)}'`;
const claudes = (hooks) => JSON.stringify({ hooks });
const running = (command, matcher) => [{ matcher, hooks: [{ type: "command", command }] }];
const write = (path, content = "x") => call("write", { path, content });
const resultOf = (agent, index = 1) => agent.model.requests[index].results.at(-1).text;
const notices = (agent) => agent.all("notice").map(({ text }) => text);
/** What is tested here holds with or without one, and not every machine has one. */
const start = (setup) => startAgent({ ...setup, options: { sandbox: false, ...setup.options } });

test("a guard written for Claude Code gets its JSON, and blocks with exit 2", async () => {
  const guard = 'cat > "$CLAUDE_PROJECT_DIR/input.json"; echo Keep out >&2; exit 2';
  const files = {
    "a.txt": "old",
    "../home/.claude/settings.json": claudes({ PreToolUse: running(guard, "MultiEdit|Write"), Notification: [] }),
  };
  const edit = call("edit", { path: "a.txt", edits: [{ old: "old", new: "new" }] });
  const agent = await start({ files, script: [edit, call("read", { path: "a.txt" }), say("Done.")] });

  expect((await agent.run()).status).toBe("done");
  expect(resultOf(agent)).toContain("Keep out");
  expect(resultOf(agent, 2)).toContain("old");
  expect(JSON.parse(agent.project.read("input.json"))).toMatchObject({
    hook_event_name: "PreToolUse",
    session_id: agent.id,
    tool_name: "Edit",
    tool_input: { file_path: `${agent.project.root}/a.txt`, old_string: "old", new_string: "new" },
  });
  expect(notices(agent)).toContainEqual(expect.stringContaining("Skipping Notification"));
});

test("Claude Code's own hooks that cannot run here cost a warning, and neither a call nor a request", async () => {
  const hooks = {
    UserPromptSubmit: running("exit 1"),
    PreToolUse: running("echo logged >> /no/such/folder/log.txt; exit 1"),
    Stop: running(`echo "python3: can't open file 'stop.py'" >&2; exit 2`),
  };
  const files = { "../home/.claude/settings.json": claudes(hooks) };
  const agent = await start({ files, script: [write("a.txt"), say("Done.")] });

  expect([(await agent.run()).status, agent.project.exists("a.txt")]).toEqual(["done", true]);
  expect(notices(agent).filter((text) => text.includes("failed"))).toHaveLength(3);
});

test.each([
  ["delete", { path: "keep.txt" }],
  ["move", { from: "keep.txt", to: "c.txt" }],
  ["move", { from: "a.txt", to: "keep.new" }],
])("a guard that protects a file from Edit and Write protects it from %s too", async (name, input) => {
  const config = hook("PreToolUse", "grep -q '/keep[.]' && exit 2; exit 0", 'matcher = "Edit|Write"');
  const script = [call("use_tool", { name, input }), say("Done.")];
  const agent = await start({ config, script, files: { "keep.txt": "kept", "a.txt": "a" } });

  expect((await agent.run()).changes).toEqual([]);
  expect(resultOf(agent)).toContain("hook blocked it");
});

test("hooks.from_claude leaves Claude Code's hooks out", async () => {
  const files = { "../home/.claude/settings.json": claudes({ Stop: running("true") }) };
  const agent = await start({ files, config: "hooks.from_claude = false" });
  expect((await agent.send({ type: "extensions" })).hooks).toEqual([]);
});

test.each([
  ["denies", prints({ hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "No" } }), "done"],
  ["asks", prints({ hookSpecificOutput: { permissionDecision: "ask" } }), "blocked"],
  ["would rewrite it", prints({ hookSpecificOutput: { permissionDecision: "allow", updatedInput: {} } }), "blocked"],
  ["crashes", "exit 1", "blocked"],
  ["is missing", "./no-such-script", "blocked"],
  ["prints broken JSON", "echo '{\"decision\":'", "blocked"],
  ["prints a line before its decision", `echo hello; ${prints({ decision: "block" })}`, "blocked"],
  ["misspells its decision", prints({ decision: "blok" }), "blocked"],
  ["ends the turn", prints({ continue: false, stopReason: "Enough" }), "failed"],
])("a call does not run, even in yolo, when its guard %s", async (_, command, status) => {
  const agent = await start({ config: hook("PreToolUse", command), script: [write("a.txt"), say("Done.")] });

  expect((await agent.run()).status).toBe(status);
  expect(agent.project.exists("a.txt")).toBe(false);
});

test("a guard that never ends is stopped, and a person decides", async () => {
  const config = hook("PreToolUse", "yes", "timeout = 0.2");
  const agent = await start({ config, script: [write("a.txt"), say("Done.")] });
  const result = agent.run("Write it.", { attended: true });
  const { id, reasons } = await agent.next("approval_requested");
  await agent.send({ type: "approve", id, decision: "allow" });
  await result;

  expect(reasons).toEqual([expect.stringContaining("time limit of 0.2 s")]);
  expect(agent.project.exists("a.txt")).toBe(true);
});

test("an optional hook's failure only warns, and an allow grants nothing", async () => {
  const allow = prints({ hookSpecificOutput: { permissionDecision: "allow" } });
  const config = hook("PreToolUse", "exit 1", "optional = true") + hook("PreToolUse", allow);
  const script = [call("read", { path: "a.txt" }), write("b.txt"), say("Done.")];
  const agent = await start({ config, script, files: { "a.txt": "text" }, options: { permissionMode: "default" } });

  expect((await agent.run()).denied).toMatchObject([{ tool: "write" }]);
  expect(notices(agent)).toContainEqual(expect.stringContaining("exited with 1"));
});

test("a formatter's work is part of the change, known to the model, and undone with it", async () => {
  const formatter = "tr a-z A-Z < a.txt > t && mv t a.txt; echo again >> b.txt";
  const script = [
    call("read", { path: "b.txt" }),
    call("read", { path: "a.txt" }),
    write("a.txt", "first\n"),
    write("a.txt", "second\n"),
    say("Done."),
  ];
  const files = { "a.txt": "original\n", "b.txt": "b\n" };
  const agent = await start({ files, script, config: hook("PostToolUse", formatter, 'matcher = "write"') });
  const { changes } = await agent.run();

  expect(resultOf(agent, 3)).toContain("-first\n+FIRST");
  expect(agent.model.requests[3].prompts.at(-1)).toContain("changed since you read them: b.txt.");
  expect(agent.project.read("a.txt")).toBe("SECOND\n");
  expect(changes.map(({ path, cause }) => `${cause.tool} ${path}`)).toEqual([
    "write a.txt",
    "write b.txt",
    "write a.txt",
    "write b.txt",
  ]);
  await agent.send({ type: "undo", id: changes[2].id });
  expect(agent.project.read("a.txt")).toBe("FIRST\n");
  await agent.send({ type: "undo", confirm: true });
  expect([agent.project.read("a.txt"), agent.project.read("b.txt")]).toEqual(["original\n", "b\n"]);
});

test("an edit that snapshots skip stays undoable when a hook follows it", async () => {
  const script = [write("node_modules/x/a.txt"), say("Done.")];
  const files = { "node_modules/x/index.txt": "" };
  const agent = await start({ files, script, config: hook("PostToolUse", "echo more >> node_modules/x/a.txt") });
  await agent.run();
  await agent.send({ type: "undo" });

  expect(agent.project.exists("node_modules/x/a.txt")).toBe(false);
  expect(agent.project.exists("node_modules/x/index.txt")).toBe(true);
});

test("hooks after reads that run together are each recorded once", async () => {
  const reads = { calls: ["a", "b", "c"].flatMap((path) => call("read", { path }).calls) };
  const config = hook("PostToolUse", "echo read >> log; echo Noted >&2; exit 2");
  const agent = await start({ files: { a: "", b: "", c: "" }, config, script: [reads, say("Done.")] });

  expect((await agent.run()).changes.map(({ kind }) => kind)).toEqual(["created", "modified", "modified"]);
  expect(resultOf(agent)).toContain("The user's hook says: Noted");
});

test("a sub-agent's calls are guarded, and its end has a hook of its own", async () => {
  const config =
    hook("PreToolUse", 'grep -q \'"agent_type":"scout"\' && echo Not you >&2 && exit 2', 'matcher = "Read"') +
    hook("SubagentStop", prints({ systemMessage: "Scout finished" }), 'matcher = "scout"');
  const script = [
    call("agent", { task: "Look", role: "scout" }),
    call("read", { path: "a" }),
    say("No."),
    say("Done."),
  ];
  const agent = await start({ config, script, files: { a: "" } });
  await agent.run();

  expect(resultOf(agent, 2)).toContain("Not you");
  expect(notices(agent)).toContain("Scout finished");
});

test("a coder's edit is formatted in its copy, before it is merged", async () => {
  const config = hook("PostToolUse", "echo formatted >> a.txt", 'matcher = "Write"');
  const script = [call("agent", { task: "Write" }), write("a.txt", "text\n"), say("Written."), say("Done.")];
  const agent = await start({ config, script, git: true });

  expect((await agent.run()).changes).toHaveLength(1);
  expect(agent.project.read("a.txt")).toBe("text\nformatted\n");
});

test("start and prompt hooks add context, capped and redacted", async () => {
  const config =
    hook("SessionStart", "echo On the release branch; cat .env") +
    hook("UserPromptSubmit", "yes word | head -n 200000");
  const files = { ".env": "API_TOKEN=q8Zr2LmX9vTk4WbN7cYs\n" };
  const agent = await start({ config, files, script: () => say("Done.") });
  await agent.run();
  await agent.run();

  const { raw } = agent.model.requests[1];
  expect(raw.match(/On the release branch/g)).toHaveLength(1);
  expect(raw.match(/\[Cut here\]/g)).toHaveLength(2);
  expect(raw).not.toContain("q8Zr2LmX9vTk4WbN7cYs");
});

test("a prompt that a hook refuses, or fails on, never reaches the model, even as steering", async () => {
  const config = hook("UserPromptSubmit", "case $(cat) in *FORBIDDEN*) echo Rude >&2; exit 2;; *CRASH*) exit 3;; esac");
  const script = async (_, index) => {
    if (index === 0) await agent.send({ type: "steer", prompt: "FORBIDDEN" });
    return say("Done.");
  };
  const agent = await start({ config, script });

  expect(await agent.run("FORBIDDEN")).toMatchObject({ status: "failed", reason: expect.stringContaining("Rude") });
  expect((await agent.run("CRASH")).reason).toContain("The prompt was not sent.");
  expect((await agent.run("Hello")).status).toBe("done");
  expect(notices(agent)).toContain("A hook refused the prompt: Rude");
  expect(agent.model.requests.at(-1).raw).not.toMatch(/FORBIDDEN|CRASH/);
});

test.each([
  ["until it is content", "grep -q 'stop_hook_active\":true' || { echo Add tests >&2; exit 2; }", "done", 2],
  ["but not for ever", "echo Add tests >&2; exit 2", "limit", 9],
])("a stop hook keeps the model going %s", async (_, command, status, requests) => {
  const agent = await start({ config: hook("Stop", command), script: (_, index) => say(`Done ${index}.`) });

  expect((await agent.run()).status).toBe(status);
  expect(agent.model.requests).toHaveLength(requests);
  expect(agent.model.requests[1].prompts.at(-1)).toContain("Add tests");
});

test("an interrupt ends a running hook, and the call before it still counts", async () => {
  const config = hook("PostToolUse", "touch begun; sleep 600");
  const agent = await start({ config, script: [write("a.txt")] });
  const result = agent.run();
  await expect.poll(() => agent.project.exists("begun"), { timeout: 20_000 }).toBe(true);
  await agent.send({ type: "interrupt" });

  expect((await result).changes.map(({ path }) => path)).toContain("a.txt");
  expect(agent.all("tool_finished")[0].isError).toBe(false);
});

test("a project's hooks wait for trust, add to the user's, and wait again once changed", async () => {
  const events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
  const files = {
    ".tiller/config.toml": events.map((event) => hook(event, "touch toml")).join(""),
    ".claude/settings.local.json": claudes(Object.fromEntries(events.map((event) => [event, running("touch json")]))),
  };
  const script = (_, index) => (index === 0 ? write("a.txt") : say("Done."));
  const agent = await start({ files, script, config: hook("Stop", "echo ran >> own") });
  const { project, client } = agent;
  await agent.run();
  expect(["toml", "json", "own"].filter(project.exists)).toEqual(["own"]);

  const { enables, hash } = await client.request({ type: "trust_state", cwd: project.root });
  expect(enables).toContain("Hook Stop runs: touch json");
  await client.request({ type: "trust", cwd: project.root, hash });
  await agent.send({ type: "reload" });
  await agent.run();
  expect([project.exists("toml"), project.exists("json"), project.read("own")]).toEqual([true, true, "ran\nran\n"]);

  project.write({ ".claude/settings.local.json": claudes({ Stop: running("touch changed") }) });
  await agent.run();
  await agent.send({ type: "reload" });
  await agent.run();
  expect(project.exists("changed")).toBe(false);
});

test("with no sandbox to start, a hook runs only once a person agrees", async () => {
  const config = `sandbox.backend = "${process.platform === "darwin" ? "bubblewrap" : "seatbelt"}"\n${hook("Stop", "touch ran")}`;
  const agent = await startAgent({ config, script: () => say("Done.") });
  await agent.run();
  await agent.next("approval_requested");
  expect(agent.project.exists("ran")).toBe(false);
  expect(notices(agent)).toContainEqual(expect.stringContaining("there is no sandbox"));

  const result = agent.run("Again.", { attended: true });
  await agent.send({ type: "approve", id: (await agent.next("approval_requested")).id, decision: "allow" });
  await result;
  expect(agent.project.exists("ran")).toBe(true);
});
