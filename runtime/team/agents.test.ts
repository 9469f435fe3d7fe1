import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { delegate, meeting, reports, team } from "@tiller/testing/team/team";
import { expect, test, vi } from "vitest";
import { specOf } from "../tools/schema.ts";
import { agentTool } from "./tools.ts";

const write = (path) => call("write", { path, content: "x\n" });
const never = () => new Promise<never>(() => undefined);
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000 });

test("the tool's declaration stays small", () => {
  expect(JSON.stringify(specOf(agentTool)).length).toBeLessThanOrEqual(600);
});

test("six run at once and the rest queue; one failure stops no other", async () => {
  const together = meeting(6);
  const tasks = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => `look-${number}`);
  const replies = tasks.map((task, at) => [
    task,
    [together(at === 1 ? { status: 400, text: "No." } : say(`Saw ${task}.`))],
  ]);
  const agent = await startAgent({
    script: team({
      main: [delegate(...tasks.map((task) => ({ task, role: "scout" })))],
      ...Object.fromEntries(replies),
    }),
  });
  expect((await agent.run()).status).toBe("done");

  const running = new Set();
  const widths = agent.all("agent_updated").map(({ agent: { id, state } }) => {
    running[state === "running" ? "add" : "delete"](id);
    return running.size;
  });
  expect(Math.max(...widths)).toBe(6);
  expect(reports(agent).filter((text) => text.includes("Saw look-"))).toHaveLength(8);
  expect(reports(agent)[1]).toContain("a2: failed.");
});

test("a scout has a fresh context, cannot write and cannot start an agent", async () => {
  const agent = await startAgent({
    script: team({
      main: [delegate({ task: "look-around", role: "scout" })],
      "look-around": [write("a.txt"), delegate({ task: "deeper" })],
    }),
  });
  const { denied } = await agent.run("Words for the main agent.");
  const first = agent.model.requests[1];
  expect(first?.raw).not.toContain("Words for the main agent.");
  expect(first?.tools.filter((name) => ["agent", "edit", "write"].includes(name))).toEqual([]);
  expect(denied.map(({ tool }) => tool)).toEqual(["write", "agent"]);
  expect((await agent.send({ type: "agents" })).agents).toHaveLength(1);
});

test("with nobody there, a sub-agent's approval is denied and the result says so", async () => {
  const agent = await startAgent({
    options: { permissionMode: "default" },
    script: team({ main: [delegate({ task: "do-write", accept: "touch made" })], "do-write": [write("a.txt")] }),
  });
  const result = await agent.run();
  expect(result.status).toBe("blocked");
  expect(result.denied).toMatchObject([{ tool: "write", remedy: "--permission-mode accept-edits" }, { tool: "bash" }]);
  expect(result.changes).toEqual([]);
});

test("a sub-agent's approval reaches the user with its name", async () => {
  const agent = await startAgent({
    options: { permissionMode: "default" },
    script: team({ main: [delegate({ task: "do-write" })], "do-write": [write("a.txt")] }),
  });
  const running = agent.run("Go.", { attended: true });
  const { id, reasons } = await agent.next("approval_requested");
  expect(reasons[0]).toContain("coder a1");
  await agent.send({ type: "approve", id, decision: "allow" });
  expect((await running).changes).toMatchObject([{ path: "a.txt" }]);
});

const MODELS = `model = "big"
[models.big]
price = { input = 2, output = 10, cache_read = 1 }
[models.small]
tags = ["docs"]
price = { input = 1, output = 4 }
[models.unpriced]
tags = ["free"]
`;

test.each([
  ["docs", "small", expect.closeTo((600 * 2 + 400 * 1 + 100 * 10 + 3000 * 1 + 50 * 4 + 2000 * 2 + 10 * 10) / 1e6, 9)],
  ["free", "unpriced", null],
])("the tag %s picks its model, whose cost is in the parent's total", async (tag, model, cost) => {
  const agent = await startAgent({
    config: MODELS,
    options: { model: "big" },
    script: team({
      main: [
        { ...delegate({ task: "look-up", role: "scout", tag }), usage: { input: 1000, cached: 400, output: 100 } },
        { text: "Done.", usage: { input: 2000, output: 10 } },
      ],
      "look-up": [{ text: "Found.", usage: { input: 3000, output: 50 } }],
    }),
  });
  const { usage } = await agent.run();
  expect(agent.model.requests[0]?.raw).toContain("docs, free");
  expect(agent.model.requests.map(({ body }) => body.model)).toEqual(["big", model, "big"]);
  expect(usage).toMatchObject({ requests: 3, inputTokens: 6000, cachedTokens: 400, outputTokens: 160, cost });
});

test("sub-agents draw on the parent's step limit", async () => {
  const steps = ["a", "b", "c", "d"].map((pattern) => call("glob", { pattern }));
  const agent = await startAgent({
    options: { maxSteps: 3 },
    script: team({ main: [delegate({ task: "look-on", role: "scout" })], "look-on": steps }),
  });
  expect((await agent.run()).status).toBe("limit");
  expect(agent.model.requests).toHaveLength(3);
});

test("an interrupt stops running and queued agents, and keeps their work unmerged", async () => {
  const agent = await startAgent({
    config: "[agents]\nparallel = 1",
    script: team({ main: [delegate({ task: "do-slow" }, { task: "do-later" })], "do-slow": [write("a.txt"), never] }),
  });
  const running = agent.run();
  await until(() => agent.model.requests.length === 3);
  await agent.send({ type: "interrupt" });
  expect((await running).status).toBe("interrupted");
  expect((await agent.send({ type: "agents" })).agents).toMatchObject([
    { state: "interrupted", work: { waiting: ["a.txt"] } },
    { state: "interrupted" },
  ]);
  expect(agent.project.exists("a.txt")).toBe(false);
});

test("stopping one agent lets the turn go on", async () => {
  const agent = await startAgent({
    script: team({ main: [delegate({ task: "look-long", role: "scout" })], "look-long": [never] }),
  });
  const running = agent.run();
  await until(() => agent.model.requests.length === 2);
  await agent.send({ type: "stop_agent", id: "a1" });
  expect((await running).status).toBe("done");
  expect(reports(agent)[0]).toContain("The user stopped it.");
});

test("plan mode refuses a coder; the approved plan then goes to coders and a reviewer", async () => {
  const agent = await startAgent({
    options: { mode: "plan" },
    script: team({
      main: [
        delegate({ task: "early", role: "coder" }),
        say("1. Add a.txt"),
        delegate({ task: "do-step" }),
        say("Merged."),
        say("Final."),
      ],
      "do-step": [write("a.txt")],
      "Review their work": [say("a.txt:1: says only x")],
    }),
  });
  await agent.run();
  expect(reports(agent)[0]).toContain("read-only");
  await agent.next("result");
  await agent.send({ type: "run_plan", team: true });
  expect(await agent.next("result")).toMatchObject({ status: "done", text: "Final.", changes: [{ path: "a.txt" }] });
  expect((await agent.send({ type: "agents" })).agents.map(({ role }) => role)).toEqual(["coder", "reviewer"]);
  expect((await agent.send({ type: "agent_transcript", id: "a1" })).text).toContain("1. Add a.txt");
  expect(agent.model.requests.at(-1)?.raw).toContain("a.txt:1: says only x");
});

test.each([
  [{ text: '"Fix the login"' }, "Fix the login"],
  [{ status: 400, text: "No." }, "Please look at sign-in"],
])("a title role is asked once, and a failure leaves the first words: %j", async (reply, title) => {
  const agent = await startAgent({
    config: '[roles]\ntitle = "titler"',
    script: ({ body }) => (body.model === "titler" ? reply : say("Done.")),
  });
  expect((await agent.run("Please look at sign-in")).status).toBe("done");
  await agent.run("More");
  expect((await agent.client.request({ type: "list_sessions" })).sessions[0]?.title).toBe(title);
  expect(agent.model.requests).toHaveLength(3);
});

test("the ledger's total is the sum of turns, a sub-agent and a compaction", async () => {
  const script = [
    { ...delegate({ task: "Look.", role: "scout", tag: "docs" }), usage: { input: 1000, cached: 400, output: 100 } },
    { text: "Found.", usage: { input: 3000, output: 50 } },
    { text: "Done.", usage: { input: 2000, output: 10 } },
    { text: "A summary.", usage: { input: 500, output: 20 } },
  ];
  const agent = await startAgent({ config: MODELS, options: { model: "big" }, script });
  await agent.run();
  await agent.send({ type: "compact" });
  await expect.poll(() => agent.all("result")).toHaveLength(2);
  const cost = expect.closeTo(
    (600 * 2 + 400 + 100 * 10 + (3000 + 50 * 4) + (2000 * 2 + 10 * 10) + (500 * 2 + 20 * 10)) / 1e6,
    9,
  );
  expect((await agent.client.request({ type: "usage" })).total).toMatchObject({ requests: 4, cachedTokens: 400, cost });
  expect((await agent.send({ type: "status" })).usage).toMatchObject({ requests: 4, cost });
});

test("a tag is ignored where no model has any", async () => {
  const script = [delegate({ task: "Look.", role: "scout", tag: "made-up" }), say("Found it."), say("Done.")];
  const agent = await startAgent({ script });
  await agent.run();
  expect(agent.model.requests[2].results[0].text).toContain("Found it.");
});
