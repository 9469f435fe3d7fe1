import Anthropic from "@anthropic-ai/sdk";
import { PROVIDER_OF, talk } from "@tiller/testing/model-server/sampling";
import OpenAI from "openai";
import { expect, test } from "vitest";

// Tiller builds requests and reads streams itself. Each SDK, used as its makers intend, is the reference for both.

const reply = { text: "héllo 😀", calls: [{ name: "read", args: { path: "a" } }], chunk: 2 };
const apiKey = "sk-test-key";

const REFERENCES = {
  async messages(url, body) {
    const { content } = await new Anthropic({ apiKey, baseURL: url }).messages.stream(body).finalMessage();
    return [content[0].text, JSON.stringify(content[1].input)];
  },
  async chat(url, body) {
    const client = new OpenAI({ apiKey, baseURL: `${url}/v1` });
    const { content, tool_calls } = await client.chat.completions.stream(body).finalMessage();
    return [content, tool_calls[0].function.arguments];
  },
  async responses(url, body) {
    const client = new OpenAI({ apiKey, baseURL: `${url}/v1` });
    const items = [];
    for await (const event of await client.responses.create(body))
      if (event.type === "response.output_item.done") items.push(event.item);
    return [items[0].content[0].text, items[1].arguments];
  },
};

const essentials = ({ path, raw, headers }) => [
  path,
  raw,
  ...["authorization", "content-type", "content-encoding"].map((name) => headers[name]),
];

test.each(Object.entries(PROVIDER_OF))("%s is sent and read as its SDK would", async (protocol, provider) => {
  const chat = await talk(() => reply, { provider });
  const { message } = await chat.step();
  const { url, requests } = chat.server;
  const read = await REFERENCES[protocol](url, structuredClone(requests[0].body));
  expect([message.text, message.calls[0].arguments]).toEqual(read);
  expect(essentials(requests[0])).toEqual(essentials(requests[1]));
  // When the SDK moves to another version of the API, read what has changed and choose again.
  const versions = requests.flatMap(({ headers }) => headers["anthropic-version"] ?? []);
  expect(versions).toEqual(protocol === "messages" ? ["2023-06-01", "2026-10-21"] : []);
  expect(Object.keys(requests[0].headers).join()).not.toContain("stainless");
});

test.each(Object.values(PROVIDER_OF))("the SDK for %s neither retries nor drops part of an error", async (provider) => {
  const chat = await talk(() => ({ status: 500, body: { detail: "kept" } }), { provider, requests: { retries: 0 } });
  await expect(chat.step()).rejects.toThrow("answered 500: kept.");
  expect(chat.server.requests).toHaveLength(1);
});
