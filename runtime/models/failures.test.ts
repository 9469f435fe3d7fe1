import { configOf, converse, talk, testInstallation, testServer } from "@tiller/testing/model-server/sampling";
import { expect, test } from "vitest";
import { resolveModel } from "./resolve.ts";

const error = (status, fields) => ({ status, body: { error: fields } });
const inStream = (...frames) => ({ frames });
const ok = { text: "ok" };

test.each([
  ["openai", "quota", error(429, { code: "insufficient_quota" })],
  ["anthropic", "quota", error(400, { type: "invalid_request_error", message: "Your credit balance is too low" })],
  ["anthropic", "quota", inStream({ type: "error", error: { type: "billing_error" } })],
  ["anthropic", "quota", error(429, { details: { error_code: "enforced_spend_limit_reached" } })],
  ["anthropic", "quota", error(400, { message: "You have reached your specified API usage limits." })],
  ["openrouter", "quota", error(402, { message: "You requested up to 64000 tokens, but can only afford 222." })],
  ["openrouter", "rejected", error(403, { message: "This model requires moderation. Your input was flagged" })],
  ["openai", "rejected", inStream({ type: "response.failed", response: { error: { code: "bio_policy" } } })],
  ["openai", "overflow", error(429, { message: "Request too large for m on tokens per min (TPM): Limit 9000" })],
  ["openai-compatible", "overflow", error(400, { message: "tokens to keep is greater than the context length" })],
  ["openai-compatible", "overflow", error(500, { message: "exceeds the model's maximum context length (9 tokens)" })],
  ["deepseek", "quota", error(402, { message: "no" })],
  ["qwen", "quota", error(400, { code: "Arrearage" })],
  ["kimi", "quota", error(429, { type: "exceeded_current_quota_error" })],
  ["kimi", "quota", error(403, {})],
  ["zhipu", "quota", error(429, { code: "1113" })],
  ["minimax", "quota", { body: { base_resp: { status_code: 1008, status_msg: "no" } } }],
  [
    "gemini",
    "quota",
    { status: 429, body: [{ error: { message: "retry in 3s", details: [{ quotaId: "RequestsPerDay" }] } }] },
  ],
  ["anthropic", "overflow", error(400, { message: "prompt is too long: 9 tokens > 8 maximum" })],
  ["anthropic", "overflow", { status: 413, body: "<html>too large</html>" }],
  [
    "openai",
    "overflow",
    inStream({ type: "response.failed", response: { error: { code: "context_length_exceeded" } } }),
  ],
  ["deepseek", "overflow", error(400, { message: "Input token exceed the limit" })],
  ["qwen", "overflow", error(400, { message: "Range of input length should be [1, 9]" })],
  ["kimi", "overflow", error(400, { message: "Your request exceeded model token limit: 9" })],
  ["zhipu", "overflow", error(400, { code: "1261" })],
  ["minimax", "overflow", error(400, { message: "context window exceeds limit" })],
  [
    "gemini",
    "overflow",
    { status: 400, body: [{ error: { message: "The input token count (9) exceeds the maximum" } }] },
  ],
  ["openai", "auth", error(401, { message: "Incorrect API key: sk-test-key" })],
  ["openrouter", "rejected", inStream({ error: { code: 400, message: "bad" } })],
  ["openai-compatible", "rejected", { body: "<html>Sign in</html>" }],
  ["openai-compatible", "unavailable", { status: 500, headers: { "x-should-retry": "false" } }],
])("%s stops at once for %s: %j", async (provider, kind, reply) => {
  const chat = await talk([reply, ok], { provider });
  await expect(chat.step()).rejects.toMatchObject({ kind, message: expect.not.stringContaining("sk-test-key") });
  expect(chat.attempts).toMatchObject([{ outcome: "error" }]);
});

test.each([
  ["openai", error(429, { code: "rate_limit_exceeded", message: "prompt too long for this minute" })],
  ["openai", inStream({ type: "error", code: "server_error" })],
  ["anthropic", { status: 529 }],
  ["anthropic", inStream({ type: "error", error: { type: "overloaded_error" } })],
  [
    "anthropic",
    inStream({ type: "message_delta", delta: { stop_reason: "schema_enforcement_failed" } }, { type: "message_stop" }),
  ],
  ["qwen", error(429, { code: "insufficient_quota" })],
  ["zhipu", error(429, { code: "1302" })],
  ["openrouter", error(402, { metadata: { reason: "in_flight_budget_exhausted" } })],
  ["openrouter", inStream({ choices: [{ finish_reason: "stop", native_finish_reason: "MALFORMED_RESPONSE" }] })],
  [
    "gemini",
    inStream({
      choices: [{ delta: { content: "Next:" }, finish_reason: "function_call_filter: MALFORMED_FUNCTION_CALL" }],
    }),
  ],
  ["minimax", { body: { base_resp: { status_code: 1002 } } }],
  ["deepseek", inStream({ choices: [{ delta: {}, finish_reason: "insufficient_system_resource" }] })],
  ["openrouter", inStream({ choices: [{ delta: { content: "x" }, finish_reason: "error" }] })],
  ["openai-compatible", inStream({ base_resp: { status_code: 1000 } })],
  ["openai-compatible", inStream("data: {oops\n\n")],
  ["openai-compatible", inStream({ choices: [{ delta: { tool_calls: 7 } }] })],
  ["openai-compatible", inStream()],
  ["openai-compatible", { status: 408 }],
  ["openai-compatible", { status: 400, headers: { "x-should-retry": "true" } }],
])("%s retries %j", async (provider, reply) => {
  const chat = await talk([reply, ok], { provider });
  expect((await chat.step()).message.text).toBe("ok");
  expect([chat.retries.length, chat.attempts.length, chat.shown]).toEqual([1, 2, "ok"]);
});

test("waits as long as the provider asks, past the usual number of retries", async () => {
  const replies = [
    { status: 429, headers: { "retry-after": "2" } },
    { status: 429, headers: { "retry-after-ms": "150", "retry-after": "9" } },
    { status: 429, body: [{ error: { message: "You exceeded your current quota. Please retry in 30.6s." } }] },
  ];
  const chat = await talk([...replies, ok], { provider: "gemini", model: "gemini-4-neon", requests: { retries: 1 } });
  await chat.step();
  expect(chat.retries.map(({ waitMs }) => waitMs)).toEqual([2000, 150, 30_600]);
  expect(chat.attempts[0].cost).toBe(0);
});

test("a very long wait stops at once and gives the reset time", async () => {
  const chat = await talk([{ status: 429, headers: { "retry-after": "Thu, 01 Jan 2099 08:30:10 GMT" } }, ok]);
  await expect(chat.step()).rejects.toMatchObject({
    kind: "quota",
    message: expect.stringContaining("resets at 2099-01-01 08:30 UTC"),
  });
});

test("gives up after the configured retries, waiting longer each time", async () => {
  const chat = await talk(() => ({ status: 503, text: "busy" }), { requests: { retries: 3 } });
  await expect(chat.step()).rejects.toThrow("answered 503: busy. Gave up after 4 attempts.");
  expect(chat.retries[2].waitMs).toBeGreaterThan(2 * chat.retries[0].waitMs);
});

test("a stalled stream meets the idle limit, and silence after the headers meets the first-byte limit", async () => {
  const stalled = await talk([{ text: "abc", chunk: 1, stallAfter: 2 }], {
    requests: { idle_timeout: 0.05, retries: 0 },
  });
  await expect(stalled.step()).rejects.toThrow("requests.idle_timeout");
  const silent = await talk([{ stallAfter: 0 }], { requests: { first_byte_timeout: 0.05, retries: 0 } });
  await expect(silent.step()).rejects.toThrow("requests.first_byte_timeout");
});

test("a slow start is not idleness, and a keep-alive comment is a first byte", async () => {
  const whole = 'data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n';
  const slow = await talk([{ frames: [whole], delayMs: 300 }], { requests: { idle_timeout: 0.05, retries: 0 } });
  expect((await slow.step()).message.text).toBe("ok");
  const queued = await talk([{ frames: [": keep-alive\n\n"], stallAfter: 1 }], {
    requests: { idle_timeout: 0.05, retries: 0 },
  });
  await expect(queued.step()).rejects.toThrow("requests.idle_timeout");
});

test("a local server that is not running fails quickly and says how to start it", async () => {
  const chat = await talk([], { provider: "llama.cpp" });
  await chat.server.close();
  await expect(chat.step()).rejects.toThrow(/ECONNREFUSED.*llama-server --jinja/);
  expect(chat.retries.reduce((sum, { waitMs }) => sum + waitMs, 0)).toBeLessThan(2000);
});

test("an overflow error teaches the real window", async () => {
  const chat = await talk([error(400, { type: "exceed_context_size_error", n_ctx: 4096 })], { provider: "llama.cpp" });
  await expect(chat.step()).rejects.toMatchObject({ kind: "overflow" });
  expect(chat.model.context).toBe(4096);
});

test("an answer to a prompt that was over the window is not trusted", async () => {
  const chat = await talk([{ ...ok, usage: { input: 1_000_001 } }], { provider: "zhipu", model: "glm-5.4" });
  await expect(chat.step()).rejects.toMatchObject({ kind: "overflow" });
});

test("OpenRouter's error is given in its provider's words", async () => {
  const raw = JSON.stringify({ error: { message: "tools.3: unknown field" } });
  const chat = await talk([error(400, { message: "Provider returned error", metadata: { raw } })]);
  await expect(chat.step()).rejects.toThrow("answered 400: tools.3: unknown field.");
});

test("Ollama is sent the model's own sampling settings, and no effort or image that it would refuse", async () => {
  const parameters =
    'stop                           "<|im_end|>"\ntemperature                    0.7\ntop_p                          0.8';
  const routes = { ...ollama.routes, "/api/show": { capabilities: ["completion", "tools"], parameters } };
  const chat = await talk([ok], { provider: "ollama", effort: "high" }, { routes });
  await chat.step({ messages: [{ role: "user", text: "Look", images: [{ mediaType: "image/png", data: "AAAA" }] }] });
  const [{ body, raw }] = chat.server.requests;
  expect(body).toMatchObject({ temperature: 0.7, top_p: 0.8 });
  expect(raw).not.toMatch(/reasoning_effort|image_url/);
});

test("a model in Ollama's cloud has its whole window, though it is never listed as loaded", async () => {
  const model_info = { "general.architecture": "glm", "glm.context_length": 200_000 };
  const routes = { ...ollama.routes, "/api/show": { model_info } };
  const chat = await talk([ok], { provider: "ollama", model: "glm:355b-cloud" }, { routes });
  await chat.step();
  expect(chat.model.context).toBe(200_000);
});

test("Ollama's silence while it writes a call is not a stall", async () => {
  const settings = { provider: "ollama", requests: { idle_timeout: 0.01, retries: 0 } };
  const chat = await talk([{ ...ok, paceMs: 40 }], settings, ollama);
  expect((await chat.step()).message.text).toBe("ok");
});

const ollama = {
  routes: { "/api/generate": {}, "/api/ps": { models: [{ name: "mock:latest", context_length: 4096 }] } },
};

test("a prompt that Ollama would truncate is never sent, whatever window is configured", async () => {
  const chat = await talk(() => ok, { provider: "ollama", context: 64_000 }, ollama);
  await chat.step();
  chat.messages.push({ role: "user", text: "word ".repeat(4000) });
  await expect(chat.step()).rejects.toThrow(/4096 tokens.*OLLAMA_CONTEXT_LENGTH/);
  expect([chat.server.requests.length, chat.model.context]).toEqual([1, 4096]);
});

test("a reply whose token count shows that Ollama truncated is refused", async () => {
  const chat = await talk(
    [
      { ...ok, usage: { input: 2500 } },
      { ...ok, usage: { input: 2100 } },
    ],
    { provider: "ollama" },
    ollama,
  );
  await chat.step();
  chat.messages.push({ role: "user", text: "7".repeat(2000) });
  await expect(chat.step()).rejects.toMatchObject({ kind: "overflow" });
  expect(chat.attempts.at(-1)).toMatchObject({ outcome: "error", inputTokens: 2100 });
});

test("a key command runs once, and again when its key stops working", async () => {
  const server = await testServer([ok, ok, { status: 401 }, ok, { status: 401 }, { status: 401 }]);
  const own = { base_url: server.url, api_key_command: "printf x >> runs; echo key-$(cat runs); echo notes" };
  const chat = converse(await resolveModel(testInstallation(), configOf({ model: "mock", providers: { own } })));
  for (let step = 0; step < 3; step++) await chat.step();
  await expect(chat.step()).rejects.toThrow("Check api_key_command");
  const sent = server.requests.map(({ headers }) => headers.authorization.replace("Bearer key-", ""));
  expect(sent).toEqual(["x", "x", "x", "xx", "xx", "xxx"]);
});

test("a key command that fails is quoted", async () => {
  const own = { base_url: (await testServer([])).url, api_key_command: "echo locked >&2; exit 3" };
  const chat = converse(await resolveModel(testInstallation(), configOf({ model: "mock", providers: { own } })));
  await expect(chat.step()).rejects.toThrow("api_key_command exited with 3 (locked)");
});
