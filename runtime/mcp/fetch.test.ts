import { expect, test } from "vitest";
import { fetchThrough } from "./fetch.ts";

async function readSeventyMegabytes(type, ending) {
  const chunk = Buffer.from(`data: ${"x".repeat(1e6)}${ending}`);
  const body = ReadableStream.from(Array(70).fill(chunk));
  const host = { fetch: async () => new Response(body, { headers: { "content-type": type } }) };
  const response = await fetchThrough(host)("http://server.test");
  let size = 0;
  for await (const bytes of response.body) size += bytes.length;
  return size;
}

test("the size limit is on one message, and not on a stream of many", async () => {
  expect(await readSeventyMegabytes("text/event-stream", "\r\n\r\n")).toBeGreaterThan(70e6);
  await expect(readSeventyMegabytes("text/event-stream", "\n")).rejects.toThrow("over 64 MB");
  await expect(readSeventyMegabytes("application/json", "\n\n")).rejects.toThrow("over 64 MB");
});
