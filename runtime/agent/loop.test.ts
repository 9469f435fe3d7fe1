import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { describe, expect, test } from "vitest";

const lastResult = (agent) => agent.model.requests.at(-1).results.at(-1).text;
const WAIT_FOR_GO = "touch waiting; until [ -e go ]; do sleep 0.02; done";

test("the result reports what the log shows, not what the model claims", async () => {
  const agent = await startAgent({
    files: { "a.txt": "one\n" },
    config: "[models.scripted]\nprice = { input = 1, output = 2, cache_read = 0.5 }\n",
    script: [
      { ...call("edit", { path: "a.txt", edits: [{ old: "one", new: "two" }] }), usage: { input: 1000, output: 100 } },
      { ...call("bash", { command: "exit 3" }), usage: { input: 2000, cached: 1000, output: 100 } },
      { text: "All tests pass.", usage: { input: 1000, output: 300 } },
    ],
  });
  expect(await agent.run()).toMatchObject({
    status: "done",
    text: "All tests pass.",
    changes: [{ path: "a.txt", kind: "modified" }],
    commands: [{ command: "exit 3", exitCode: 3 }],
    usage: { requests: 3, inputTokens: 4000, cachedTokens: 1000, outputTokens: 500, cost: expect.closeTo(0.0045, 8) },
  });
});

describe("while a turn runs", () => {
  test("steering reaches the next request, and a follow-up waits for its own turn", async () => {
    const agent = await startAgent({ script: [call("bash", { command: WAIT_FOR_GO }), say("First."), say("Second.")] });
    const first = agent.run();
    await agent.next("tool_started");
    await agent.send({ type: "prompt", prompt: "Afterwards, tidy up." });
    await agent.send({ type: "steer", prompt: "Use tabs." });
    const { queued } = await agent.send({ type: "steer", prompt: "Never mind this." });
    expect(await agent.send({ type: "withdraw", id: queued })).toEqual({ text: "Never mind this." });
    agent.project.write({ go: "" });

    expect((await first).text).toBe("First.");
    await agent.next("result");
    expect(await agent.next("result")).toMatchObject({ turn: 2, text: "Second." });
    const [, second, third] = agent.model.requests;
    expect(second.raw).toContain("Use tabs.");
    expect(second.raw).not.toContain("tidy up");
    expect(third.raw).toContain("tidy up");
    expect(third.raw).not.toContain("Never mind");
  });

  test("steering sent during the final reply still gets an answer", async () => {
    const agent = await startAgent({
      script: async (_, index) => {
        if (index === 0) await agent.send({ type: "steer", prompt: "One more thing." });
        return say(`Reply ${index}.`);
      },
    });
    expect(await agent.run()).toMatchObject({ turn: 1, text: "Reply 1." });
  });

  test("an interrupt stops the running call, and the queued calls never start", async () => {
    const calls = [WAIT_FOR_GO, "touch second", "touch third"].map((command) => ({ name: "bash", args: { command } }));
    const agent = await startAgent({ script: [{ calls }, say("Back.")] });
    const running = agent.run();
    await expect.poll(() => agent.project.exists("waiting")).toBe(true);
    await agent.send({ type: "interrupt" });

    expect((await running).status).toBe("interrupted");
    expect(agent.project.exists("second") || agent.project.exists("third")).toBe(false);
    expect((await agent.run("Go on.")).status).toBe("done");
    expect(lastResult(agent)).toContain("Not run");
  });

  test("an interrupt ends a reply that has stalled", async () => {
    const agent = await startAgent({ script: [{ text: "Thinking it over", chunk: 3, stallAfter: 3 }] });
    const running = agent.run();
    await agent.next("text_delta");
    await agent.send({ type: "interrupt" });
    expect(await running).toMatchObject({ status: "interrupted", usage: { requests: 1 } });
  });
});

describe("limits", () => {
  const endless = (_, index) => ({ ...call("glob", { pattern: `*.${index}` }), usage: { input: 1e6, output: 0 } });

  test("a step limit stops the turn, and the next prompt goes on from there", async () => {
    const agent = await startAgent({ script: endless, options: { maxSteps: 2 } });
    expect(await agent.run()).toMatchObject({ status: "limit", usage: { requests: 2 } });
    await agent.run("Continue.");
    expect(agent.model.requests.at(-1).results).toHaveLength(3);
  });

  test("a cost limit stops the spending", async () => {
    const config = "[models.scripted]\nprice = { input = 1, output = 1 }\n";
    const agent = await startAgent({ script: endless, config, options: { maxCost: 2.5 } });
    expect(await agent.run()).toMatchObject({ status: "limit", usage: { requests: 3, cost: 3 } });
  });

  test("a cost limit that could not be kept is refused before anything is spent", async () => {
    const agent = await startAgent({ script: endless, options: { maxCost: 1 } });
    await expect(agent.run()).rejects.toThrow(/needs the price/);
    expect(agent.model.requests).toEqual([]);
  });

  test("a time limit ends a running command", async () => {
    const agent = await startAgent({ script: [call("bash", { command: "sleep 300" })], options: { timeout: 0.5 } });
    expect(await agent.run()).toMatchObject({ status: "limit", reason: expect.stringContaining("time limit") });
  });

  test.each([1, 2])("a cycle of %i identical steps gets one nudge and then stops", async (period) => {
    const script = (_, index) => call("read", { path: `${index % period}.txt` });
    const agent = await startAgent({ files: { "0.txt": "a", "1.txt": "b" }, script });
    expect(await agent.run()).toMatchObject({ status: "limit", usage: { requests: 5 * period } });
    expect(agent.model.requests.at(-1).raw.match(/You are repeating/g)).toHaveLength(1);
  });

  test("a call cut off by the output limit never runs, and the retries are capped", async () => {
    const script = () => ({ ...call("write", { path: "big.txt", content: "half" }), stop: "length" });
    const agent = await startAgent({ script });
    expect(await agent.run()).toMatchObject({ status: "limit", usage: { requests: 3 } });
    expect(agent.project.exists("big.txt")).toBe(false);
    expect(lastResult(agent)).toContain("smaller pieces");
  });

  test("an answer cut off by the output limit is continued and returned whole", async () => {
    const agent = await startAgent({ script: [{ text: "First half, ", stop: "length" }, say("second half.")] });
    expect(await agent.run()).toMatchObject({ status: "done", text: "First half, second half." });
  });

  const written = '{"name": "read", "arguments": {"path": "a.txt"}}';

  test.each([
    written,
    `<a>\n<a>\n${written}`,
    `\`\`\`json\n${written}\n\`\`\``,
    `Let me look.\n<tool_call>\n${written}`,
  ])("a call written as text is not taken for a finished task: %#", async (text) => {
    const agent = await startAgent({ script: () => say(text) });
    expect(await agent.run()).toMatchObject({ status: "failed", reason: expect.stringContaining("calls as text") });
    expect(agent.model.requests[1].prompts.at(-1)).toContain("did not run");
  });

  test.each([`A call looks like ${written}.`, written.replace("read", "get_weather")])(
    "an answer may show a call: %#",
    async (text) => {
      const agent = await startAgent({ script: [say(text)] });
      expect(await agent.run()).toMatchObject({ status: "done", text });
    },
  );

  test("empty replies are not taken for a finished task", async () => {
    const agent = await startAgent({ script: () => say("") });
    expect((await agent.run()).status).toBe("failed");
  });
});

describe("checks", () => {
  const options = { verify: ["test -e fixed"], repairs: 1, permissionMode: "accept-edits" };

  test("a failing check goes back to the model, and needs no approval", async () => {
    const agent = await startAgent({
      options,
      script: [say("Done."), call("write", { path: "fixed", content: "" }), say("Now.")],
    });
    expect(await agent.run()).toMatchObject({ status: "done", checks: [{ command: "test -e fixed", passed: true }] });
    expect(agent.model.requests[1].raw).toContain("test -e fixed");
  });

  test("a check that still fails after the repairs fails the task", async () => {
    const agent = await startAgent({ options, script: () => say("Done.") });
    expect(await agent.run()).toMatchObject({ status: "checks_failed", usage: { requests: 2 } });
  });
});

test("the user's own command is shown to the model in the next turn", async () => {
  const agent = await startAgent({ options: { permissionMode: "default" }, script: [say("Seen.")] });
  await agent.send({ type: "run", command: "echo $((6 * 7)) | tee answer" });
  expect(await agent.next("result")).toMatchObject({ changes: [{ path: "answer" }] });
  await agent.run();
  expect(agent.model.requests[0].prompts.join()).toContain("42");
});

test("the model's question waits for a person, and does not wait when nobody is there", async () => {
  const question = call("ask", { question: "Which port?", options: ["80", "443"] });
  const agent = await startAgent({ script: [question, say("Ok."), question, say("Ok.")] });
  const attended = agent.run("Serve it.", { attended: true });
  await agent.send({ type: "answer", id: (await agent.next("question_asked")).id, answer: "8080" });
  await attended;
  expect(lastResult(agent)).toContain("8080");
  await agent.run();
  expect(lastResult(agent)).toContain("Nobody is there");
});

test("the result names a file whose edit failed, unless it was changed afterwards", async () => {
  const edit = (path, old) => call("edit", { path, edits: [{ old, new: "two" }] });
  const agent = await startAgent({
    files: { "a.txt": "one\n", "b.txt": "one\n" },
    script: [edit("a.txt", "absent"), edit("src/b.txt", "one"), edit("b.txt", "one"), say("Both are fixed.")],
  });
  expect(await agent.run()).toMatchObject({ status: "done", failedEdits: ["a.txt"] });
});
