import { startAgent } from "@tiller/testing/agent";
import { talk } from "@tiller/testing/model-server/sampling";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { EFFORTS } from "../protocol/choices.ts";
import { costOf } from "./cost.ts";
import { PRESETS } from "./presets.ts";

async function sent(settings, request?) {
  const chat = await talk([{ text: "ok" }], settings);
  await chat.step(request);
  return chat.server.requests[0];
}

const binding = { prefix_mismatch_behavior: "drop_block" };

test.each([
  [
    "openai",
    "gpt-6.2-sol",
    "off",
    { reasoning: { effort: "low", summary: "auto" }, prompt_cache_key: "conversation-1" },
  ],
  ["openai", "gpt-6-luna", "off", { reasoning: { effort: "none" }, include: ["reasoning.encrypted_content"] }],
  [
    "anthropic",
    "claude-opus-5-6",
    "max",
    { thinking: { type: "adaptive", block_binding: binding }, output_config: { effort: "max" } },
  ],
  ["anthropic", "claude-opus-5-6", "off", { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
  [
    "anthropic",
    "claude-sonnet-4-5",
    "max",
    { thinking: { type: "enabled", budget_tokens: 16_000 }, max_tokens: 32_000 },
  ],
  ["anthropic", "claude-haiku-5-5", "off", { thinking: { type: "disabled" } }],
  ["anthropic", "claude-fable-5", "off", { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
  ["openai", "gpt-5.5", "max", { reasoning: { effort: "xhigh" } }],
  ["openai", "gpt-5.5-pro", "off", { reasoning: { effort: "high" } }],
  ["openrouter", "anthropic/claude-opus-5.6", "off", { reasoning: { effort: "low" } }],
  ["deepseek", "deepseek-v4-pro", "low", { reasoning_effort: "high" }],
  ["deepseek", "deepseek-flash", "medium", { thinking: { type: "enabled" }, reasoning_effort: "high" }],
  ["deepseek", "deepseek-flash", "off", { thinking: { type: "disabled" } }],
  ["qwen", "qwen3.8-flash", "high", { enable_thinking: true, preserve_thinking: true, reasoning_effort: "xhigh" }],
  ["kimi", "kimi-k3.1-pro", "off", { reasoning_effort: "low" }],
  ["zhipu", "glm-5.4", "max", { thinking: { clear_thinking: false }, reasoning_effort: "max", tool_stream: true }],
  ["siliconflow", "deepseek-ai/DeepSeek-V4-Pro", "max", { enable_thinking: true, thinking_budget: 32_768 }],
  ["minimax", "MiniMax-M4", "high", { thinking: { type: "adaptive" }, output_config: { effort: "high" } }],
  ["openrouter", "any/model", "low", { reasoning: { effort: "low" } }],
  ["gemini", "gemini-4-neon", "max", { reasoning_effort: "high" }],
  ["llama.cpp", "default", "off", { chat_template_kwargs: { enable_thinking: false } }],
])("%s %s is asked for effort %s in its own terms", async (provider, model, effort, fields) => {
  expect((await sent({ provider, model, effort })).body).toMatchObject(fields);
});

test("a plain server is sent nothing that it might not know", async () => {
  expect(Object.keys((await sent({})).body)).toEqual(["model", "tools", "messages", "stream", "stream_options"]);
});

test("a preset adapts to another protocol", async () => {
  const { body } = await sent({
    provider: "openai",
    model: "gpt-6-luna",
    effort: "off",
    providers: { openai: { protocol: "chat" } },
  });
  expect(body).toMatchObject({
    reasoning_effort: "none",
    max_completion_tokens: 64_000,
    messages: [{ role: "developer" }, {}],
  });
});

test("settings reach the request, except a temperature that the model would refuse", async () => {
  const own = { temperature: 0.2, max_output: 500, effort: "low" };
  const providers = {
    deepseek: { headers: { "X-Team": "a" }, extra_body: { top_p: 0.5, stream_options: { more: 1 } } },
  };
  const { body, headers } = await sent({ provider: "deepseek", providers, models: { mock: own } }, { effort: "max" });
  expect(body).toMatchObject({ temperature: 0.2, max_tokens: 500, reasoning_effort: "max", top_p: 0.5 });
  expect([headers["x-team"], body.stream_options]).toEqual(["a", { include_usage: true, more: 1 }]);
  expect((await sent({ provider: "kimi", models: { mock: own } })).body).not.toHaveProperty("temperature");
});

test("the output cap shrinks to what the window has left, going by the provider's own count", async () => {
  const chat = await talk(
    () => ({ text: "ok" }),
    { provider: "deepseek", model: "deepseek-flash", context: 20_000 },
    { window: 20_000 },
  );
  chat.messages.push({ role: "user", text: "word ".repeat(8000) });
  await chat.step();
  await chat.step();
  const [guessed, counted] = chat.server.requests.map(({ body }) => body.max_tokens);
  expect(guessed).toBeGreaterThan(6000);
  expect(counted).toBeGreaterThan(9500);
});

test("Claude's cache is marked at the system prompt, the end, and before a step too wide to look back over", async () => {
  const calls = Array(12).fill({ name: "read", args: {} });
  const chat = await talk([{ calls }, { text: "ok" }], { provider: "anthropic", model: "claude-opus-5-6" });
  await chat.step();
  await chat.step();
  const mark = { cache_control: { type: "ephemeral" } };
  const { body, headers } = chat.server.requests[1];
  expect(body).toMatchObject({ ...mark, system: [mark], messages: [{ content: [mark] }, {}, {}] });
  expect(headers["anthropic-beta"]).toContain("thinking-binding");
});

test("schemas are rewritten into forms that the strictest provider takes", async () => {
  const properties = {
    any: {},
    ref: { $ref: "#/$defs/a", description: "d" },
    either: { type: "string", anyOf: [{ const: "a" }] },
  };
  const tools = [{ name: "odd", description: "", parameters: { $schema: "x", anyOf: [{ properties }] } }];
  expect((await sent({ provider: "kimi" }, { tools })).body.tools[0].function.parameters).toEqual({
    type: "object",
    properties: {
      any: { type: "string" },
      ref: { $ref: "#/$defs/a" },
      either: { anyOf: [{ type: "string", const: "a" }] },
    },
  });
});

const OTHER_MODELS = {
  anthropic: ["claude-opus-4-7", "claude-opus-4-5"],
  openai: ["gpt-4.1", "gpt-5.4"],
  openrouter: ["deepseek/deepseek-v4-pro"],
};
const AWKWARD_TOOL = {
  name: "read",
  description: "",
  parameters: {
    type: "object",
    additionalProperties: false,
    required: ["free", "gone"],
    properties: {
      free: { type: "object", propertyNames: { type: "string" }, additionalProperties: {} },
      pair: { type: "array", items: [{ type: "number", exclusiveMinimum: 0 }, { const: "a" }] },
      list: { type: ["array", "null"] },
      level: { anyOf: [{ enum: [1, 2] }, { type: "null" }] },
    },
  },
};

test.each(
  Object.entries(PRESETS).flatMap(([provider, { models = {} }]) =>
    [...Object.keys(models), ...(OTHER_MODELS[provider] ?? [])].map((model) => [provider, model]),
  ),
)("%s %s takes over a conversation at every effort without breaking its vendor's rules", async (provider, model) => {
  const reading = { calls: [{ name: "read", args: {} }] };
  const other = await talk([reading]);
  await other.step();
  const chat = await talk(() => reading, { provider, model, models: { [model]: { temperature: 0.2 } } });
  chat.messages.push(...other.messages.slice(1));
  for (const effort of [undefined, ...EFFORTS]) await chat.step({ effort, tools: [AWKWARD_TOOL] });
  expect(chat.server.requests.map(({ rejected }) => rejected)).toEqual(Array(6).fill(undefined));
});

test("Gemini accepts the real tools, and can call through the gateway with its input as text", async () => {
  const agent = await startAgent({
    script: [call("use_tool", { name: "read", input: JSON.stringify({ path: "a.txt" }) }), say("Done.")],
    files: { "a.txt": "hello" },
    options: { provider: "gemini", model: "gemini-4-neon" },
  });
  await agent.run();
  expect(agent.model.requests[1].results[0].text).toContain("hello");
});

const MONDAY_PEAK = Date.parse("2027-01-04T09:00+08:00");

test.each([
  [
    "anthropic",
    "claude-opus-5-6",
    { input: 1e6, cached: 5e5, cacheWrite: 2e5, output: 1e5 },
    MONDAY_PEAK,
    1.2 + 0.1 + 1 + 2,
  ],
  ["anthropic", "claude-haiku-5-5", { input: 1e5, output: 1e6 }, MONDAY_PEAK, 0.51],
  ["anthropic", "claude-haiku-5-5", { input: 2e5, output: 1e6 }, MONDAY_PEAK, 2.6],
  ["openai", "gpt-6.2-sol", { input: 1e6, output: 1e6 }, MONDAY_PEAK, 19],
  ["deepseek", "deepseek-flash", { input: 1e6, output: 1e6 }, MONDAY_PEAK, 1.5],
  ["deepseek", "deepseek-flash", { input: 1e6, output: 1e6 }, Date.parse("2027-01-04T12:00+08:00"), 0.75],
  ["deepseek", "deepseek-flash", { input: 1e6, output: 1e6 }, Date.parse("2027-01-03T10:00+08:00"), 0.75],
])("%s %s is priced by tier and hour: %j", (provider, model, usage, at, dollars) => {
  const { price } = PRESETS[provider].models[model];
  expect(costOf({ currency: "USD", perUsd: 1, rate: 1, price }, usage, at)).toBeCloseTo(dollars, 9);
});

test.each([
  [{ currency: { code: "CNY", per_usd: 7 } }, 21],
  [{ currency: { code: "CNY" } }, null],
  [{ currency: { code: "CNY", per_usd: 7 }, models: { "gemini-4-neon": { price: { input: 5, output: 1 } } } }, 5],
])("cost is in the configured currency, or unknown: %j", async (settings, cost) => {
  const chat = await talk([{ usage: { input: 1e6, output: 0 } }], {
    provider: "gemini",
    model: "gemini-4-neon",
    ...settings,
  });
  await chat.step();
  expect(chat.attempts).toMatchObject([{ cost, currency: "CNY" }]);
  expect(chat.model.priced).toBe(cost !== null);
});
