import { once } from "node:events";
import { createServer } from "node:http";
import { planBatch } from "@tiller/evals/batch";
import { readInput, readTree } from "@tiller/evals/runner/files";
import { watchChanges } from "@tiller/evals/runner/patch";
import { Terminals } from "@tiller/http/server/terminals";
import { serve } from "@tiller/http/test-support/served";
import { fetchThrough } from "@tiller/runtime/mcp/fetch";
import { streamReply } from "@tiller/runtime/models/wire/stream";
import { parseHtml } from "@tiller/runtime/web/html";
import { expect, onTestFinished } from "vitest";
import { hostFor, startAgent } from "../agent.ts";
import { configWith, use } from "../mcp/servers.ts";
import { makeProject } from "../project.ts";
import { call, say } from "../script.ts";
import { holding, many, refusing, tryLimits } from "./figures.ts";

/** What the model gets from a site of the test's own. */
async function fetched(answer) {
  const server = createServer((request, response) => answer(Number(request.url.slice(1)), response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const site = `127.0.0.1:${server.address().port}`;
  return async (path, offset?) => {
    const script = [
      call("use_tool", { name: "web_fetch", input: { url: `http://${site}/${path}`, offset } }),
      say("Done."),
    ];
    const agent = await startAgent({ script, config: `web.allow_private = ["${site}"]` });
    await agent.run();
    return agent.all("tool_finished")[0].text;
  };
}

const PLAIN = { "content-type": "text/plain" };
const parsed = (html) => parseHtml(html, new AbortController().signal);
const posted = async (body) => (await (await serve()).post("/v1/sessions", body)).status !== 413;

/** A mebibyte of comment at a time, and then the end. */
function streamOf(size) {
  const [comment, end] = [Buffer.from(`${":".padEnd(2 ** 20 - 1)}\n`), Buffer.from("\ndata: [DONE]\n\n")];
  const whole = Math.floor((size - end.length) / comment.length);
  const rest = comment.subarray(0, (size - end.length) % comment.length);
  return ReadableStream.from([...many(whole, () => comment), rest, end]);
}

/** An MCP server with one tool on each of as many pages as its argument says. */
const PAGING = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params: { protocolVersion, cursor = "1" } = {} } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "paging", version: "1" } },
    "tools/list": {
      tools: [{ name: "page" + cursor, inputSchema: { type: "object" } }],
      nextCursor: cursor === process.argv[1] ? undefined : String(Number(cursor) + 1),
    },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

tryLimits("Over the network", {
  "A model's reply": refusing(/reply passed/, (size) => {
    const sdk = { post: async () => new Response(streamOf(size)) };
    const protocol = { sdk, reader: () => ({ finish: () => ({ stop: "end" }) }) };
    return streamReply(protocol, { first_byte_timeout: 600, idle_timeout: 600 }, new AbortController(), {});
  }),
  async "A fetched page"(size) {
    const fetch = await fetched((length, response) => response.writeHead(200, PLAIN).end("w".repeat(length)));
    return !(await fetch(size, size - 100)).includes("was cut");
  },
  async "Redirects of a fetch"(size) {
    const fetch = await fetched((left, response) =>
      response.writeHead(left ? 302 : 200, { ...PLAIN, location: `/${left - 1}` }).end("Arrived"),
    );
    return (await fetch(size)).includes("Arrived");
  },
  // Tags are counted before parsing, so a comment spares the test that work.
  "Elements in a page": refusing(/elements/, (size) => parsed(`<!--${"<p>".repeat(size)}-->`)),
  // Below html and body, and above the comments.
  "Nesting in a page": refusing(/nests/, (size) => parsed(`${"<div>".repeat(size - 3)}${"<!---->".repeat(2000)}`)),
  "An MCP message": refusing(/sent over/, async (size) => {
    const fetch = fetchThrough({ fetch: async () => new Response(new Uint8Array(size)) });
    await (await fetch("")).arrayBuffer();
  }),
  async "An MCP list"(size) {
    const config = configWith({ paging: { command: process.execPath, args: ["-e", PAGING, `${size}`] } });
    const agent = await startAgent({ config, script: [use("mcp_list", { server: "paging" }), say("Done.")] });
    await agent.run();
    return agent.all("tool_finished")[0].text.includes("page1");
  },
  "A list or object in an HTTP body": (size) => posted({ deny: Array(size).fill("bash") }),
  "Nesting in an HTTP body": (size) => posted(JSON.parse(`${'{"a":'.repeat(size)}1${"}".repeat(size)}`)),
  "Terminals in the web app": refusing(/terminals are open/, async (size) => {
    const project = makeProject(Object.fromEntries(many(size, (n) => [`${n}/file`, ""])));
    const host = hostFor(project);
    // A real terminal takes a Node process and a shell.
    const spawn = (request) => host.processes.spawn({ ...request, program: "cat", args: [] });
    const terminals = new Terminals({ host: { ...host, processes: { spawn } } });
    onTestFinished(() => terminals.close());
    for (let n = 0; n < size; n++) await terminals.open(`${project.root}/${n}`, { columns: 80, rows: 24 });
  }),
});

tryLimits("Batches and evaluations", {
  async "A run"(size) {
    const project = makeProject({ tasks: "{}\n".repeat(size) });
    // Within the limit it gets as far as the lines, which have no prompt.
    const error = await planBatch(hostFor(project), `${project.root}/tasks`, { options: {} }).catch(String);
    return error.includes("prompt");
  },
  async "A file of tasks"(size) {
    const { host, path } = holding(size);
    // Within the limit it gets as far as the bytes, which are zeros.
    return (await readInput(host, path).catch(String)).includes("not UTF-8");
  },
  "A fixed task's project": refusing(/is over/, (size) => {
    const { host, root } = holding(size);
    return readTree(host, root);
  }),
  "A task's patch": refusing(/patch is over/, async (size) => {
    const project = makeProject();
    const patch = await watchChanges(hostFor(project), project.root, project.env.TMPDIR, []);
    const bytesWith = async (length) => {
      project.write({ a: "w".repeat(length) });
      return Buffer.byteLength(await patch(), "base64");
    };
    expect(await bytesWith(size + 1 - (await bytesWith(1)))).toBe(size);
  }),
});
