import {
  configOf,
  converse,
  PROVIDER_OF,
  talk,
  testInstallation,
  testServer,
} from "@tiller/testing/model-server/sampling";
import { afterEach, describe, expect, test, vi } from "vitest";
import { resolveModel } from "../resolve.ts";

const read = (path, id?) => ({ name: "read", args: { path }, id });
const image = { mediaType: "image/png", data: "aW1hZ2U=" };
afterEach(() => vi.unstubAllEnvs());

describe.each(Object.entries(PROVIDER_OF))("%s", (protocol, provider) => {
  test("streams text, reasoning and parallel calls, and reports usage", async () => {
    const usage = { input: 1000, cached: 600, cacheWrite: 100, output: 50 };
    const chat = await talk([{ text: "héllo 😀", reasoning: "hm", calls: [read("a"), read("b")], chunk: 2, usage }], {
      provider,
    });
    const thoughts = [];
    const { message, stop } = await chat.step({}, { onReasoning: (text) => thoughts.push(text) });
    expect(chat.server.requests[0]).toMatchObject({ protocol, system: "Be brief.", tools: ["read"], prompts: ["Go"] });
    expect([stop, chat.shown, message.text, thoughts.join("")]).toEqual(["end", "héllo 😀", "héllo 😀", "hm"]);
    expect(message.calls.map((call) => call.arguments)).toEqual(['{"path":"a"}', '{"path":"b"}']);
    expect(chat.attempts).toMatchObject([
      { outcome: "ok", inputTokens: 1000, cachedTokens: 600, cacheWriteTokens: 100, outputTokens: 50, cost: null },
    ]);
  });

  test("each request extends the one before it, on a connection that is kept", async () => {
    const chat = await talk(() => ({ reasoning: "think", calls: [read("a")] }), { provider });
    for (let step = 0; step < 8; step++) await chat.step();
    const lists = chat.server.requests.map(({ body }) => JSON.stringify(body.messages ?? body.input).slice(0, -1));
    for (let step = 1; step < 8; step++) expect(lists[step].startsWith(lists[step - 1])).toBe(true);
    expect(new Set(chat.server.requests.map(({ clientPort }) => clientPort)).size).toBeLessThan(8);
  });

  test("requests made at once do not mix", async () => {
    const chat = await talk(({ prompts }) => ({ text: [...new Set(prompts[0])].join("") }), { provider });
    const ask = (letter) => chat.step({ messages: [{ role: "user", text: letter.repeat(2e6) }] });
    await ask("a");
    const replies = await Promise.all(["b", "c", "d"].map(ask));
    expect(replies.map(({ message }) => message.text)).toEqual(["b", "c", "d"]);
  });

  test("a message is encoded once, however many requests carry it", async () => {
    const chat = await talk(() => ({ calls: [read("a")] }), { provider });
    const text = vi.fn(() => "Go");
    chat.messages[0] = Object.defineProperty({ role: "user" }, "text", { get: text, enumerable: true });
    await chat.step();
    text.mockClear();
    await chat.step();
    expect(text).not.toHaveBeenCalled();
    expect(chat.server.requests[1].prompts).toEqual(["Go"]);
  });

  test("stored reasoning goes back unchanged to its own model and to no other", async () => {
    const first = await talk([{ reasoning: "private plan", text: "Reading", calls: [read("a")] }], { provider });
    await first.step();
    for (const [settings, replayed] of [
      [{ provider }, true],
      [{ provider, model: "other" }, false],
      [{ provider: "minimax" }, false],
    ]) {
      const next = await talk([{ text: "ok" }], settings);
      await next.step({ messages: JSON.parse(JSON.stringify(first.messages)) });
      const { raw, results } = next.server.requests[0];
      expect([raw.includes("private plan"), raw.includes("Reading"), results.length]).toEqual([replayed, true, 1]);
      if (!replayed) expect(raw).not.toMatch(/"(rs|msg|fc)_/);
    }
  });

  test("a history that providers would refuse is made acceptable", async () => {
    const origin = { provider: "kimi", model: "k" };
    const ids = ["functions.read:0", "functions.read.0", "x".repeat(64)];
    const calls = ids.map((id) => ({ id, name: "1 odd.name", arguments: '{"path": "cut' }));
    const messages = [
      { role: "user", text: "lone \ud83d and a literal \\ud83d" },
      { role: "assistant", text: " \n", reasoning: "only thought", calls: [], origin },
      { role: "user", text: "" },
      { role: "assistant", text: "\n", reasoning: "", calls, origin },
      ...ids.map((callId, index) => ({ role: "tool", callId, text: "", isError: index === 1, images: [image] })),
      { role: "user", text: "and then", images: [image] },
    ];
    const chat = await talk([{ text: "ok" }], { provider });
    await chat.step({ messages, tools: [] });
    const [request] = chat.server.requests;
    expect(request.prompts[0]).toBe("lone \ufffd and a literal \\ud83d");
    expect(request.results.map(({ text }) => text)).toEqual(Array(3).fill("(no output)"));
    expect(request.raw.split(image.data).length - 1).toBe(protocol === "messages" ? 3 : 4);
  });

  test("a model that cannot see is told that an image was left out", async () => {
    const chat = await talk([{ text: "ok" }], { provider, models: { mock: { images: false } } });
    await chat.step({ messages: [{ role: "user", text: "Look", images: [image] }] });
    expect(chat.server.requests[0].raw).not.toContain(image.data);
    expect(chat.server.requests[0].prompts[0]).toContain("cannot see images");
  });

  test("a refused image is left out instead of ending the session", async () => {
    const refusal = { status: 400, text: "image input is not supported" };
    const chat = await talk(({ raw }) => (raw.includes(image.data) ? refusal : { text: "ok" }), { provider });
    chat.messages.push({ role: "user", text: "Look", images: [image] });
    await chat.step();
    await chat.step();
    expect(chat.retries).toMatchObject([{ reason: expect.stringContaining("images are left out") }]);
    expect(chat.server.requests[2].prompts[1]).toContain("image input is not supported");
  });

  test("an id that is reused or unsafe is replaced on both sides", async () => {
    const chat = await talk(() => ({ reasoning: "r", calls: [read("a", "read_0"), read("b", "../up")] }), { provider });
    for (let step = 0; step < 3; step++) await chat.step();
    const ids = chat.server.requests[2].results.map(({ id }) => id);
    expect(new Set(ids).size).toBe(4);
    expect(ids.join()).not.toContain("/");
  });

  test("a reply cut off for length says so, and can be sent back", async () => {
    const cut = { reasoning: "r", calls: [{ name: "read", args: '{"path":"lo' }], stop: "length" };
    const chat = await talk([cut, { stop: "refusal" }], { provider });
    expect(await chat.step()).toMatchObject({ stop: "length", message: { calls: [{ arguments: '{"path":"lo' }] } });
    expect((await chat.step()).stop).toBe("refusal");
  });

  test.each(["cutAfter", "endAfter"])("a stream that breaks off (%s) is retried with no doubled text", async (how) => {
    const chat = await talk([{ text: "abcdefgh", chunk: 1, [how]: 5 }, { text: "whole" }], { provider });
    expect((await chat.step()).message.text).toBe("whole");
    expect(chat.shown).toBe("whole");
    expect(chat.attempts.map(({ outcome }) => outcome)).toEqual(["error", "ok"]);
  });

  test("an interrupt rejects with its reason and is recorded", async () => {
    const chat = await talk([{ text: "abcdefgh", chunk: 1, stallAfter: 4 }], { provider });
    const controller = new AbortController();
    const reason = new Error("stop");
    await expect(chat.step({}, { signal: controller.signal, onText: () => controller.abort(reason) })).rejects.toBe(
      reason,
    );
    expect(chat.attempts).toMatchObject([{ outcome: "aborted" }]);
  });

  test("nothing that the SDKs read from the environment is sent", async () => {
    for (const name of ["API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS"]) {
      for (const vendor of ["OPENAI", "ANTHROPIC"]) vi.stubEnv(`${vendor}_${name}`, "x-leak: leak");
    }
    const server = await testServer([{ text: "ok" }]);
    const config = configOf({ model: "mock", providers: { own: { protocol, base_url: server.url } } });
    await converse(await resolveModel(testInstallation(), config)).step();
    expect(JSON.stringify(server.requests[0].headers)).not.toMatch(/leak|authorization|api-key/);
  });

  test("a redirect is reported and not followed", async () => {
    const elsewhere = await testServer([{ text: "ok" }]);
    const location = `${elsewhere.url}/v1/messages`;
    const chat = await talk([{ status: 307, headers: { location } }], { provider });
    await expect(chat.step()).rejects.toThrow(location);
    expect(elsewhere.requests).toEqual([]);
  });
});
