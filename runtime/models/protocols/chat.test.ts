import { talk } from "@tiller/testing/model-server/sampling";
import fc from "fast-check";
import { expect, test } from "vitest";
import { callAssembler } from "./chat-calls.ts";

const DONE = "data: [DONE]\n\n";
const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const part = (index, id, name, args) => ({ index, id, function: { name, arguments: args } });
const [A, B] = ['{"path":"a"}', '{"path":"b"}'];
const _ = undefined;

test.each([
  ["no index", [part(_, "x", "read", A), part(_, "y", "read", B)]],
  ["neither index nor id", [part(_, _, "read", A), part(_, _, "read", B)]],
  ["one index for both", [part(0, "x", "read", ""), part(0, _, _, A), part(0, "y", "read", ""), part(0, _, _, B)]],
  ["one id for both", [part(0, "x", "read", ""), part(0, _, _, A), part(1, "x", "read", ""), part(1, _, _, B)]],
  ["one id and index for both", [part(0, "x", "read", A), part(0, "x", "read", B)]],
  ["one id, opened together", [part(0, "x", "read", ""), part(1, "x", "read", ""), part(0, _, _, A), part(1, _, _, B)]],
  ["one index, no id", [part(0, _, "read", ""), part(0, _, _, A), part(0, _, "read", ""), part(0, _, _, B)]],
  ["no id", [part(0, _, "read", A), part(1, "", "read", B)]],
  ["interleaved", [part(0, "x", "read", ""), part(1, "y", "read", ""), part(1, _, _, B), part(0, _, _, A)]],
  ["a late id and name", [part(0, "", "", A), part(0, "x", "read", ""), part(1, _, _, B), part(1, "y", "read", "")]],
  ["a shifting index", [part(0, "x", "read", '{"path":'), part(1, _, _, '"a"}'), part(2, "y", "read", B)]],
  ["a shifting id", [part(0, "x", "read", '{"path":'), part(0, "z", _, '"a"}'), part(1, "y", "read", B)]],
  [
    "a shifting id and a repeated name",
    [part(0, "x", "read", '{"path":'), part(0, "z", "read", '"a"}'), part(1, "y", "read", B)],
  ],
  ["a name repeated at the end", [part(0, "x", "read", A), part(0, _, "read", ""), part(1, "y", "read", B)]],
  ["arguments as objects", [part(0, "x", "read", { path: "a" }), part(1, "y", "read", { path: "b" })]],
])("two calls with %s stay two calls", async (_name, parts) => {
  const chat = await talk([{ frames: [chunk({ tool_calls: parts }), chunk({}, "stop"), DONE] }, { text: "ok" }]);
  const { calls } = (await chat.step()).message;
  expect(calls).toMatchObject([A, B].map((args) => ({ name: "read", arguments: args })));
  await chat.step();
  expect(chat.server.requests[1].results).toHaveLength(2);
});

test("calls survive any splitting, whatever a server omits or repeats", () => {
  const call = fc.record({
    name: fc.constantFrom("read", "edit"),
    args: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })),
  });
  const habit = fc.constantFrom("once", "always", "never");
  const style = fc.record({
    index: fc.constantFrom("true", "zero", "none"),
    id: habit,
    repeatName: fc.boolean(),
    size: fc.integer({ min: 1, max: 9 }),
  });
  const property = fc.property(
    fc.array(call, { minLength: 1, maxLength: 4 }),
    style,
    (calls, { index, id, repeatName, size }) => {
      const assembler = callAssembler();
      calls.forEach(({ name, args }, at) => {
        const pieces = JSON.stringify(args).match(new RegExp(`.{1,${size}}`, "gs"));
        ["", ...pieces].forEach((text, nth) => {
          const sendId = id === "always" || (id === "once" && nth === 0);
          assembler.add(
            part({ true: at, zero: 0 }[index], sendId ? `id${at}` : _, nth === 0 || repeatName ? name : _, text),
          );
        });
      });
      expect(assembler.calls).toMatchObject(calls.map(({ name, args }) => ({ name, arguments: JSON.stringify(args) })));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("empty arguments become an empty object", async () => {
  const chat = await talk([{ frames: [chunk({ tool_calls: [part(0, "x", "list", "")] }, "tool_calls")] }]);
  expect((await chat.step()).message.calls).toEqual([{ id: "x", name: "list", arguments: "{}" }]);
});

test("a finish reason on every chunk neither ends the reply nor hides a cut", async () => {
  const frames = [chunk({ content: "a" }, "stop"), chunk({ content: "b" }, "stop")];
  const chat = await talk([{ frames }, { frames: [...frames, chunk({ content: "c" }, "stop"), DONE] }]);
  expect((await chat.step()).message.text).toBe("abc");
});

test("a server that holds the stream open after its end is not waited for", async () => {
  const chat = await talk([{ text: "ok", stallAfter: 99 }]);
  expect((await chat.step()).message.text).toBe("ok");
});

test("reasoning sent under two names counts once, and returns under the name it came by", async () => {
  const both = [chunk({ reasoning_content: "a", reasoning: "a" }), chunk({ content: "x" }, "stop")];
  const chat = await talk([
    { frames: both },
    { frames: [chunk({ reasoning: "b", content: "y" }, "stop")] },
    { text: "z" },
  ]);
  expect((await chat.step()).message.reasoning).toBe("a");
  await chat.step();
  await chat.step();
  expect(chat.server.requests[2].body.messages.filter(({ role }) => role === "assistant")).toEqual([
    { role: "assistant", content: "x", reasoning_content: "a" },
    { role: "assistant", content: "y", reasoning: "b" },
  ]);
});

test("OpenRouter gets its reasoning details joined, cache marks and a session, and its bill is the cost", async () => {
  const text = (value, signature = null) => ({ type: "reasoning.text", index: 0, text: value, signature });
  const sealed = (data) => ({ type: "reasoning.encrypted", index: 0, data });
  const details = [text("a"), text("b"), text("", "sig"), sealed("1"), sealed("2")];
  const usage = { prompt_tokens: 10, completion_tokens: 2, cost: 0.25 };
  const frames = [
    ...details.map((detail) => chunk({ reasoning_details: [detail] })),
    chunk({ content: "x" }, "stop"),
    { usage },
  ];
  const chat = await talk([{ frames }, { text: "y" }], {
    provider: "openrouter",
    model: "anthropic/claude-sonnet-5.6",
  });
  await chat.step();
  await chat.step();
  const { body, headers } = chat.server.requests[1];
  expect(body.messages[2].reasoning_details).toEqual([text("ab", "sig"), sealed("1"), sealed("2")]);
  expect(body.messages.map(({ content }) => Boolean(content[0].cache_control))).toEqual([true, false, false, true]);
  expect([headers["x-session-id"], chat.attempts[0].cost]).toEqual(["conversation-1", 0.25]);
});

test("Gemini gets its thought signatures back, a waiver for foreign calls, and its thinking counted", async () => {
  const extra_content = { google: { thought_signature: "sig" } };
  const usage = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 40 };
  const frames = [{ ...chunk({ tool_calls: [{ ...part(_, "", "read", A), extra_content }] }, "stop"), usage }];
  const other = await talk([{ calls: [{ name: "read", args: {} }] }]);
  await other.step();
  const chat = await talk([{ frames }, { text: "y" }], { provider: "gemini" });
  chat.messages.push(...other.messages.slice(1));
  await chat.step();
  await chat.step();
  const calls = chat.server.requests[1].body.messages.flatMap((message) => message.tool_calls ?? []);
  expect(calls.map((call) => call.extra_content.google.thought_signature)).toEqual([
    "skip_thought_signature_validator",
    "sig",
  ]);
  expect(chat.attempts[0].outputTokens).toBe(30);
});

test.each([
  ["deepseek", { usage: { prompt_tokens: 9, completion_tokens: 1, prompt_cache_hit_tokens: 4 } }],
  ["kimi", { choices: [{ delta: {}, usage: { prompt_tokens: 9, completion_tokens: 1, cached_tokens: 4 } }] }],
])("%s has its cache hits read, and gets reasoning_content even when there was none", async (provider, last) => {
  const chat = await talk([{ frames: [chunk({ content: "x" }, "stop"), last] }, { text: "y" }], { provider });
  await chat.step();
  await chat.step();
  expect(chat.attempts[0]).toMatchObject({ inputTokens: 9, cachedTokens: 4 });
  expect(chat.server.requests[1].body.messages[2].reasoning_content).toBe("");
});

test("a reply that Gemini's filter cut short does not pass for a whole one", async () => {
  const chat = await talk([{ frames: [chunk({ content: "Half" }, "content_filter: RECITATION"), DONE] }]);
  expect((await chat.step()).stop).toBe("refusal");
});

test("with the user's own key behind OpenRouter, the provider's bill is added to the fee", async () => {
  const usage = { prompt_tokens: 1, cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } };
  const chat = await talk([{ frames: [chunk({ content: "x" }, "stop"), { usage }] }], { provider: "openrouter" });
  await chat.step();
  expect(chat.attempts[0].cost).toBe(5.25);
});
