import { StdioTransport } from "@tiller/runtime/mcp/stdio";
import type { Endpoint } from "@tiller/runtime/models/endpoint";
import { explainFailure } from "@tiller/runtime/models/failures";
import { Refusal } from "@tiller/runtime/models/wire/refusal";
import type { Host } from "@tiller/runtime/ports/host";
import type { SpawnRequest } from "@tiller/runtime/ports/processes";
import { readHead } from "@tiller/runtime/session/git";
import { parseJson } from "@tiller/runtime/support/json";
import { encode } from "@tiller/runtime/support/text";
import { expect } from "vitest";
import { type Parser, pieces } from "./parsers.ts";

const KEY = "the-secret-key";
const ENDPOINT = { provider: "acme", preset: {}, url: new URL("https://example.com/v1") } as Endpoint;
const NOTE = { jsonrpc: "2.0", method: "é😀" };

/** The messages that the transport hears in these chunks of a server's output. */
async function heardIn(chunks: Uint8Array[]): Promise<unknown[]> {
  const heard: unknown[] = [];
  const spawn = async ({ onStdout }: SpawnRequest): Promise<object> => {
    for (const chunk of chunks) onStdout?.(chunk);
    return { exited: Promise.resolve({ code: 0 }) };
  };
  const transport = new StdioTransport({ processes: { spawn } } as Host, { program: "", args: [], cwd: "", env: {} });
  transport.onmessage = (message) => heard.push(message);
  await transport.start();
  return heard;
}

/** Parsers of what other programs say. */
export const ANSWERS: Record<string, Parser> = {
  "a provider's errors": {
    hardest: [
      ["", "["],
      ["", '{"error":'],
    ],
    pieces: pieces(
      `{"error":  {"message":  {"metadata":{"raw":  [  "a"  "${KEY}"  null  429  <p  <html>  \x1b[  \n  try·again·in·  9  .  s  Request·too·large·for·`,
    ),
    parse(text) {
      const closing = text.match(/[[{]/g)?.map((open) => (open === "[" ? "]" : "}")) ?? [];
      const closed = ["", "1"].map((value) =>
        parseJson(text.replace(/x$/, "") + value + closing.toReversed().join("")),
      );
      for (const body of [text, ...closed]) {
        for (const status of [undefined, 200, 429]) {
          const { reason, remedy, waitMs = 0 } = explainFailure(ENDPOINT, new Refusal(body, status), KEY, 0);
          for (const unwanted of [KEY, "\x1b", "\n"]) expect(reason + remedy).not.toContain(unwanted);
          expect(reason.length).toBeLessThan(4000);
          expect(waitMs).toBeGreaterThanOrEqual(0);
        }
      }
    },
  },
  "an MCP server's output": {
    pieces: pieces(`${JSON.stringify(NOTE)}  {  }  "id":1  "  \n  \r\n  ·  é  banner`),
    async parse(text) {
      const bytes = encode(`${text}\n${JSON.stringify(NOTE)}\n`);
      const whole = await heardIn([bytes]);
      expect(whole.at(-1)).toEqual(NOTE);
      const size = 1 + (bytes.length >> 7);
      const chunks = Array.from({ length: 128 }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
      expect(await heardIn(chunks)).toEqual(whole);
    },
  },
  "git's references": {
    pieces: pieces(`ref:·refs/heads/  ·refs/heads/  main  /  ${"a".repeat(40)}  f  ^  #  ·  \n  \r\n`),
    async parse(text) {
      const folders: Record<string, string>[] = [{ HEAD: text }, { HEAD: "ref: refs/heads/main", "packed-refs": text }];
      for (const stored of folders) {
        const read = async (path: string): Promise<Uint8Array | undefined> => {
          const found = stored[path.slice("/p/.git/".length)];
          return found === undefined ? undefined : encode(found);
        };
        const files = { read, realPath: async (path: string) => path, info: async () => ({ kind: "directory" }) };
        const { branch = "", head = "" } = await readHead({ files } as unknown as Host, "/p");
        expect(head).toMatch(/^([0-9a-f]{40,64})?$/);
        expect(branch).not.toMatch(/[\r\n]/);
      }
    },
  },
};
