import { isSummaryRequest, numberedFiles, reads, startLongTask } from "@tiller/testing/compaction/long-task";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";

const refused = ({ server }) => server.requests.filter(({ rejected }) => rejected);
const methods = (agent) => agent.all("history_compacted").map(({ method }) => method);
const recall = (input) => call("use_tool", { name: "recall", input });

async function compactNow(agent, focus) {
  const { turn } = await agent.send({ type: "compact", focus });
  for (;;) {
    const result = await agent.next("result");
    if (result.turn === turn) return result;
  }
}

function sharedStart(a, b) {
  let length = 0;
  for (let stride = 4096; stride >= 1; stride /= 8)
    while (length < a.length && a.slice(length, length + stride) === b.slice(length, length + stride)) length += stride;
  return Math.min(length, a.length);
}

test("2,000 steps stay in a 32,000-token window, keep the first instruction and reuse the cache", async () => {
  const agent = await startLongTask({ context: 32_000, files: numberedFiles(2000), replies: reads(2000) });
  const sent = { bytes: 0, repeated: 0, previous: "" };
  const tally = () => {
    for (const request of agent.server.requests.splice(0)) {
      expect(request.rejected).toBeUndefined();
      sent.bytes += request.raw.length;
      sent.repeated += sharedStart(sent.previous, request.raw);
      sent.previous = request.raw;
    }
  };
  await agent.client.subscribe(agent.id, { after: 0, onEvent: tally });
  expect(await agent.run("Read every file, and never touch vendor/.")).toMatchObject({ status: "done" });
  expect(agent.all("tool_finished")).toHaveLength(2000);
  expect(sent.previous).toContain("Read every file, and never touch vendor/.");
  expect(sent.repeated / sent.bytes).toBeGreaterThan(0.9);
}, 600_000);

test.each(["openai-compatible", "openai", "anthropic"])(
  "%s: masking comes first, and drops the reasoning behind it",
  async (provider) => {
    const agent = await startLongTask({ provider, context: 24_000, replies: reads(26) });
    expect(await agent.run()).toMatchObject({ status: "done" });
    expect(refused(agent)).toEqual([]);
    expect(methods(agent)).toEqual(["mask"]);
    const { results, raw } = agent.last();
    expect(results[0].text).toContain(`recall {"id":"${results[0].id}"}`);
    expect(results.at(-8).text).toContain("secret-18-end");
    expect(raw.match(/Thought \d+/g)).not.toContain("Thought 15");
    expect(raw).toContain("Thought 25");
  },
);

test("in a large window old output is masked to save money, but never that of the last 20 steps", async () => {
  const setup = { context: 400_000, files: numberedFiles(6000), replies: reads(70) };
  const [agent, lavish] = [
    await startLongTask(setup),
    await startLongTask({ ...setup, config: "compaction.early = false" }),
  ];
  await Promise.all([agent.run(), lavish.run()]);
  expect(agent.all("history_compacted")).toMatchObject([{ cause: "cost", method: "mask" }]);
  for (const { results } of agent.server.requests)
    for (const { text } of results.slice(-20)) expect(text).toContain("secret-");
  expect(methods(lavish)).toEqual([]);
});

test("in a large window, old steps that masking cannot shrink are summarised", async () => {
  const replies = reads(60).map((reply) => ({ ...reply, text: "A long remark. ".repeat(400) }));
  const agent = await startLongTask({ context: 400_000, files: numberedFiles(100), replies });
  await agent.run();
  expect(agent.all("history_compacted")).toMatchObject([{ cause: "cost", method: "summary" }]);
  expect(agent.all("history_compacted")[0].history.messages.filter(({ role }) => role === "tool")).toHaveLength(20);
});

test("the last command's output and the last look at a file outlast newer steps", async () => {
  const searches = Array.from({ length: 30 }, (_, n) => call("grep", { pattern: "value", path: `f${n}.js` }));
  const replies = [call("bash", { command: "seq 5000 5100" }), ...reads(1), ...searches];
  const agent = await startLongTask({ context: 24_000, replies });
  await agent.run();
  await compactNow(agent);
  await agent.run("Go on.");
  expect(methods(agent)).toEqual(expect.arrayContaining(["mask", "summary"]));
  expect(
    agent
      .last()
      .results.map(({ text }) => text)
      .join(),
  ).toMatch(/5050.*secret-0-end/s);
  expect(agent.last().raw).toMatch(/secret-0-end.*Some work was done/s);
});

test("rules, the user's words and the todo list survive three useless summaries", async () => {
  const todos = [{ text: "Port the parser", status: "doing" }];
  const turn = [...reads(6), say("Paused.")];
  const agent = await startLongTask({
    context: 32_000,
    files: { ...numberedFiles(3000), "AGENTS.md": "Indent with tabs." },
    replies: [call("todo", { todos }), call("ask", { question: "Which database?" }), ...turn, ...turn, ...turn],
    summary: say("Stuff happened."),
  });
  const words = ["Migrate the schema. Never edit legacy.js.", "Cancel the migration.", "只修改解析器。"];
  void agent.next("question_asked").then(({ id }) => agent.send({ type: "answer", id, answer: "Only SQLite" }));
  for (const prompt of words) {
    await agent.run(prompt, { attended: true });
    await compactNow(agent, "the parser");
  }
  await agent.run("Go on.");
  expect(methods(agent)).toEqual(["summary", "summary", "summary"]);
  expect(agent.server.requests.find(isSummaryRequest).raw).toContain("dwell on: the parser");
  const { prompts, raw } = agent.last();
  expect(prompts.filter((text) => words.includes(text))).toEqual(words);
  for (const kept of ["Indent with tabs.", "[doing] Port the parser", "Only SQLite", "Stuff happened."])
    expect(raw.split(kept)).toHaveLength(2);
});

const chatty = reads(24).map((reply, n) => ({ ...reply, text: `Remark ${n}. ${"It looks fine to me. ".repeat(100)}` }));

test.each([
  ["is summarised in pieces", say("A summary."), "summary"],
  ["is trimmed when no model can summarise it", { status: 400 }, "trim"],
])("a history of twice the window %s", async (_, summary, method) => {
  const large = await startLongTask({ context: 200_000, replies: chatty });
  await large.run("Keep the API stable.");
  await large.client.close();
  const agent = await startLongTask({
    project: large.project,
    resume: large.id,
    context: 12_000,
    replies: [],
    summary,
  });
  expect(await agent.run("Go on.")).toMatchObject({ status: "done" });
  expect(refused(agent)).toEqual([]);
  expect(methods(agent)).toEqual([method]);
  expect(agent.server.requests.filter(isSummaryRequest).length > 2).toBe(method === "summary");
  expect(agent.last().prompts).toContain("Keep the API stable.");
});

test.each(["openai-compatible", "anthropic"])(
  "%s: an overflow error is survived and learned from",
  async (provider) => {
    const agent = await startLongTask({ provider, context: 128_000, window: 16_000, replies: reads(45) });
    expect(await agent.run()).toMatchObject({ status: "done" });
    expect(refused(agent)).toHaveLength(1);
    expect(agent.all("history_compacted")[0].cause).toBe("overflow");
  },
);

test("a window smaller than the fixed prompt gets one attempt and a clear stop", async () => {
  const agent = await startLongTask({ context: 128_000, window: 500, replies: [] });
  expect(await agent.run()).toMatchObject({
    status: "failed",
    reason: expect.stringMatching(/system prompt.*larger window/),
  });
  expect(agent.server.requests).toHaveLength(1);
});

test("stale usage figures do not make compaction fire again and again", async () => {
  const replies = reads(20).map((reply) => ({ ...reply, usage: { input: 31_900 } }));
  const agent = await startLongTask({ context: 32_000, files: numberedFiles(500), replies });
  expect(await agent.run()).toMatchObject({ status: "done" });
  expect(methods(agent).length).toBeLessThanOrEqual(1);
});

test("a prompt that alone passes the window is not sent, and does not spoil the session", async () => {
  const agent = await startLongTask({ context: 16_000, replies: [] });
  const result = await agent.run(`Look at this log. ${"line of a log\n".repeat(20_000)}`);
  expect(result).toMatchObject({ status: "failed", reason: expect.stringMatching(/16k-token window.*The prompt/) });
  expect(agent.server.requests).toEqual([]);
  expect(await agent.run("Just say hello.")).toMatchObject({ status: "done" });
  expect(refused(agent)).toEqual([]);
});

test("when the user's words outgrow the window, the first message and the bans stay", async () => {
  const agent = await startLongTask({ context: 8000, replies: [] });
  const chatter = Array.from({ length: 60 }, (_, n) => `Question ${n}: ${"tell me more about it ".repeat(15)}`);
  for (const prompt of ["Port the parser.", "Don't touch vendor/.", ...chatter])
    expect(await agent.run(prompt)).toMatchObject({ status: "done" });
  expect(refused(agent)).toEqual([]);
  expect(agent.last().prompts).toEqual(expect.arrayContaining(["Port the parser.", "Don't touch vendor/."]));
  expect(agent.last().raw).not.toContain("Question 3:");
});

test("recall searches what was compacted away, and returns an entry whole", async () => {
  const lookUps = [recall({ query: "SECRET-3-end f3.js" }), recall({ id: "call_4_0" }), recall({ id: "#99999" })];
  const agent = await startLongTask({ context: 32_000, replies: [...reads(12), say("Read."), ...lookUps] });
  await agent.run();
  await compactNow(agent);
  await agent.run("What was in the fourth file?");
  const [found, whole, missing] = agent.last().results.slice(-3);
  expect(found.text).toMatch(/^1 result.*\n#\d+ read f3.js: .*secret-3-end/);
  expect(whole.text).toBe(agent.all("tool_finished")[3].text);
  expect(missing.text).toContain("There is no entry");
});

test("the breakdown adds up, and follows the provider's count", async () => {
  const agent = await startLongTask({
    context: 32_000,
    replies: [...reads(3), { text: "Read.", usage: { input: 9000 } }],
  });
  expect(await agent.send({ type: "context" })).toMatchObject({ corrected: false, window: 32_000, reserved: 4000 });
  await agent.run();
  const { used, parts, corrected } = await agent.send({ type: "context" });
  expect([corrected, Math.round(used / 100)]).toEqual([true, 90]);
  expect(parts.results).toBeGreaterThan(parts.tools);
  expect(parts.tools).toBeGreaterThan(500);
});

test("a requested compaction whose summary fails drops no step that still fits", async () => {
  const agent = await startLongTask({ context: 32_000, replies: reads(12), summary: { status: 400 } });
  await agent.run();
  await compactNow(agent);
  await agent.run("Go on.");
  expect(methods(agent)).toEqual(["mask"]);
  expect(agent.last().results).toHaveLength(12);
  expect(agent.all("notice").at(-1).text).toContain("Could not summarise");
});

test("a summary is on the bill", async () => {
  const usage = { input: 1000, cached: 400, output: 100 };
  const agent = await startLongTask({
    context: 32_000,
    config: "models.scripted.price = { input = 2, output = 10, cache_read = 0.5 }",
    replies: [...reads(9), say("Read.")].map((reply) => ({ ...reply, usage })),
    summary: { text: "A summary.", usage: { input: 5000, output: 200 } },
  });
  await agent.run();
  expect((await compactNow(agent)).usage.cost).toBeCloseTo(0.012, 9);
  const { rows, total } = await agent.client.request({ type: "usage", by: "role" });
  expect(rows.map(({ key }) => key).sort()).toEqual(["compaction", "main"]);
  expect(total.cost).toBeCloseTo(10 * 0.0024 + 0.012, 9);
});
