import { configOf, converse, PROVIDER_OF, testInstallation, testServer } from "@tiller/testing/model-server/sampling";
import { describe, expect, test } from "vitest";
import { resolveModel } from "../resolve.ts";

const REPLY = { reasoning: "hm", text: "é😀", calls: [{ name: "read", args: { path: "a" } }] };
const reset = () => Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });

function respond(pieces: Uint8Array[], failure?: Error) {
  const body = new ReadableStream({
    pull(controller) {
      if (pieces.length > 0) controller.enqueue(pieces.shift());
      else if (failure) controller.error(failure);
      else controller.close();
    },
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** Records the scripted server's stream once, so that thousands of variations of it take no sockets. */
async function recorded(provider) {
  const server = await testServer([REPLY]);
  const { home, host } = testInstallation({ TILLER_API_KEY: "sk-test-key" });
  const queue: Response[] = [];
  let bytes: Uint8Array;
  const fetch = async (url, init) => {
    bytes ??= new Uint8Array(await (await host.fetch(url, init)).arrayBuffer());
    return queue.shift() ?? respond([bytes]);
  };
  const config = configOf({ provider, model: "mock", base_url: `${server.url}/v1` });
  const model = await resolveModel(
    { home, host: { ...host, fetch, clock: { ...host.clock, sleep: async () => 0 } } },
    config,
  );
  async function hear(...first: Response[]) {
    queue.push(...first);
    const chat = converse(model);
    return { reply: await chat.step(), shown: chat.shown, retries: chat.retries.length };
  }
  const whole = await hear();
  expect(whole.reply.message).toMatchObject({ text: REPLY.text, calls: [{ arguments: '{"path":"a"}' }] });
  return { bytes, whole, hear };
}

describe.each(Object.entries(PROVIDER_OF))("%s", (_, provider) => {
  test.each([
    ["ends", () => undefined],
    ["is reset", reset],
  ])("a stream that %s at any byte gives the whole reply, once", async (_, failure) => {
    const { bytes, whole, hear } = await recorded(provider);
    for (let at = 0; at < bytes.length; at++) {
      const { retries, ...heard } = await hear(respond([bytes.subarray(0, at)], failure()));
      expect(heard, `cut at ${at}`).toEqual({ reply: whole.reply, shown: whole.shown });
      if (at < bytes.length / 2) expect(retries).toBe(1);
    }
  });

  test("a stream that comes a byte at a time reads as it does whole", async () => {
    const { bytes, whole, hear } = await recorded(provider);
    expect(await hear(respond(Array.from(bytes, (byte) => Uint8Array.of(byte))))).toEqual(whole);
  });
});
