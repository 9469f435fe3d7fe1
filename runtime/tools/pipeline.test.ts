import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";

async function resultsOf(calls, setup = {}) {
  const agent = await startAgent({ files: { "a.txt": "alpha\n" }, script: [{ calls }, say("Done.")], ...setup });
  expect((await agent.run()).status).toBe("done");
  return { agent, results: agent.model.requests[1].results.map(({ text }) => text) };
}

test.each([
  ["an unknown tool", { name: "raed", args: {} }, /Did you mean read/],
  ["half of the gateway's name", { name: "use", args: {} }, /Did you mean use_tool/],
  ["a name that is like none", { name: "cat", args: {} }, /"cat"\. Use one of/],
  ["broken JSON", { name: "read", args: '{"path": "a' }, /not a JSON object/],
  ["a missing argument", { name: "read", args: {} }, /path: .*"required":\["path"\]/],
  ["a stray argument", { name: "bash", args: { command: "touch x", cwd: "sub" } }, /cwd: unknown argument/],
  ["bad arguments behind the gateway", { name: "use_tool", args: { name: "delete", input: {} } }, /"properties"/],
])("%s gets an error that says how to recover", async (_, bad, message) => {
  const { agent, results } = await resultsOf([bad]);
  expect(results[0]).toMatch(message);
  expect(agent.project.exists("x")).toBe(false);
});

test.each([
  [{ offline: true }, /job_stop, search/],
  [{ tools: ["read", "bash"] }, /"web_serch"\. Use one of: read, bash\.$/],
])("an unknown tool's error names none that %j turns off", async (options, message) => {
  const { results } = await resultsOf([{ name: "web_serch", args: {} }], { options });
  expect(results[0]).toMatch(message);
  expect(results[0]).not.toContain("web_search");
});

test("the gateway takes `arguments` for `input`", async () => {
  const { agent } = await resultsOf([{ name: "use_tool", args: { name: "delete", arguments: { path: "a.txt" } } }]);
  expect(agent.project.exists("a.txt")).toBe(false);
});

test("null stands for an optional argument left out", async () => {
  const { results } = await resultsOf([{ name: "read", args: { path: "a.txt", offset: null } }]);
  expect(results[0]).toContain("alpha");
});

test("the gateway lists the long tail, describes a tool and runs it", async () => {
  const { agent, results } = await resultsOf([
    { name: "use_tool", args: { name: "delete", describe: true } },
    { name: "use_tool", args: { name: "delete", input: { path: "a.txt" } } },
  ]);
  expect(agent.model.requests[0].tools).not.toContain("delete");
  expect(agent.model.requests[0].raw).toContain("delete(path");
  expect(JSON.parse(results[0]).parameters.required).toContain("path");
  expect(agent.project.exists("a.txt")).toBe(false);
});

test("config can pin a tool as direct", async () => {
  const agent = await startAgent({ config: 'direct_tools = ["move"]', script: [say("Hi.")] });
  await agent.run();
  expect(agent.model.requests[0].tools).toContain("move");
});

test("reads run eight at a time, and anything else is a barrier", async () => {
  const read = { name: "read", args: { path: "a.txt" } };
  const edit = { name: "edit", args: { path: "a.txt", edits: [{ old: "alpha", new: "beta" }] } };
  const { agent, results } = await resultsOf([...Array(10).fill(read), edit, read]);
  const order = agent.events.map(({ type }) => ({ tool_started: "(", tool_finished: ")" })[type] ?? "").join("");
  expect(order).toBe("(((((((())))))))(())()()");
  expect([results[9], results[11]]).toEqual([expect.stringContaining("alpha"), expect.stringContaining("beta")]);
});

test("long output keeps head and tail, and the model can page through the rest without asking", async () => {
  const agent = await startAgent({
    options: { permissionMode: "default", allow: ["bash(seq)"] },
    script: ({ results }, index) =>
      [
        () => call("bash", { command: "seq 100000 120000" }),
        () => call("read", { path: results[0].text.match(/read or grep (\S+)\]/)[1], offset: 10000, limit: 3 }),
        () => say("Done."),
      ][index](),
  });
  expect((await agent.run()).status).toBe("done");
  const [capped, page] = agent.model.requests[2].results.map(({ text }) => text);
  expect(capped.length).toBeLessThanOrEqual(16_000);
  expect(capped).toMatch(/^100000\n[\s\S]*\n120000/);
  expect(page).toContain("110000");
});

test("a step's results share a quarter of the window", async () => {
  const files = { "big.txt": "a line of ordinary length, give or take\n".repeat(5000) };
  const calls = Array(6).fill({ name: "read", args: { path: "big.txt" } });
  const { results } = await resultsOf(calls, { files, env: { TILLER_CONTEXT: "32000" } });
  expect(results.join("").length).toBeLessThanOrEqual(32_000);
  expect(Math.min(...results.map(({ length }) => length))).toBeGreaterThan(2000);
});

test("the todo list is logged for front ends", async () => {
  const todos = [{ text: "Fix it", status: "doing" }];
  const { agent } = await resultsOf([{ name: "todo", args: { todos } }]);
  expect(agent.all("todos_updated")).toMatchObject([{ todos }]);
});
