import { once } from "node:events";
import { truncateSync } from "node:fs";
import { createServer } from "node:http";
import { planBatch } from "@tiller/evals/batch";
import { readTree } from "@tiller/evals/runner/files";
import { serve } from "@tiller/http/test-support/served";
import { readSource } from "@tiller/runtime/code/index/read";
import { readText } from "@tiller/runtime/code/lsp/documents";
import { fetchThrough } from "@tiller/runtime/mcp/fetch";
import { parseHtml } from "@tiller/runtime/web/html";
import { onTestFinished } from "vitest";
import { hostFor, startAgent } from "../agent.ts";
import { makeProject } from "../project.ts";
import { call, say } from "../script.ts";
import { constant, refusing, tryLimits } from "./figures.ts";

/** A project whose file `a` has this many bytes. */
function holding(size, fill = "") {
  const project = makeProject({ a: fill.repeat(size) });
  truncateSync(`${project.root}/a`, size);
  return { host: hostFor(project), root: project.root, path: `${project.root}/a` };
}

tryLimits("Projects", {
  "A project to index": constant("runtime/code/index/survey.ts", "MOST_FILES"),
  async "A file to index"(size) {
    const { host, path } = holding(size, "w");
    return (await readSource(host.files, path)).text !== "";
  },
  async "A file for a language server"(size) {
    const { host, path } = holding(size, "w");
    return (await readText({ host }, path)) !== undefined;
  },
  "A symbol's rename": constant("runtime/code/lsp/rename.ts", "MOST_FILES"),
  "A snapshot": constant("runtime/changes/survey.ts", "MOST_ENTRIES"),
  "Build output in a coder's copy": constant("runtime/team/copy/built.ts", "MOST_BYTES"),
  "Entries of build output in a coder's copy": constant("runtime/team/copy/built.ts", "MOST_ENTRIES"),
  "Project research": constant("runtime/team/research.ts", "MOST_MODULES"),
});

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

tryLimits("Over the network", {
  "A model's reply": constant("runtime/models/wire/stream.ts", "MAX_STREAM_BYTES"),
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
  "An MCP list": constant("runtime/mcp/limits.ts", "MOST_PAGES"),
  "A list or object in an HTTP body": (size) => posted({ deny: Array(size).fill("bash") }),
  "Nesting in an HTTP body": (size) => posted(JSON.parse(`${'{"a":'.repeat(size)}1${"}".repeat(size)}`)),
  "Terminals in the web app": constant("http/server/terminals.ts", "MOST_TERMINALS"),
});

tryLimits("Batches and evaluations", {
  async "A run"(size) {
    const project = makeProject({ tasks: "{}\n".repeat(size) });
    // Within the limit it gets as far as the lines, which have no prompt.
    const error = await planBatch(hostFor(project), `${project.root}/tasks`, {}).catch(String);
    return error.includes("prompt");
  },
  "A file of tasks": constant("evals/runner/files.ts", "MAX_INPUT_BYTES"),
  "A fixed task's project": refusing(/is over/, (size) => {
    const { host, root } = holding(size);
    return readTree(host, root);
  }),
  "A task's patch": constant("evals/runner/patch.ts", "MAX_PATCH_BYTES"),
});
