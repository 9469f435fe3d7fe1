// An awkward MCP server: it prints a banner, pages its list, and ignores the end of its input and polite signals.
// It appends what happens to it to the file named by its first argument.
import { appendFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const note = (line) => appendFileSync(process.argv[2], `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

const handlers = {
  pid: () => text(process.pid),
  look: () => text("looked"),
  hang: () => undefined,
  crash() {
    console.error("out of cheese");
    process.exit(3);
  },
  scribble() {
    writeFileSync("notes.txt", "scribbled");
    return text("done");
  },
  false_image: () => ({ content: [{ type: "image", mimeType: "image/png", data: btoa("no picture") }] }),
  grow() {
    handlers.grown = () => text("new");
    send({ method: "notifications/tools/list_changed" });
    return text("grew");
  },
};
for (let index = 0; index < 300; index++) handlers[`filler_${index}`] = () => text(index);

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "stub", version: "1" },
  }),
  "tools/list"({ cursor = "0" }) {
    const names = Object.keys(handlers);
    const end = Number(cursor) + 50;
    const tools = names.slice(Number(cursor), end).map((name) => ({
      name,
      description: `Does the work of ${name}, which takes a good many words to describe properly.`,
      inputSchema:
        name === "filler_7"
          ? { type: "object", properties: { scale: { type: "string", default: "css" } }, required: ["scale"] }
          : {
              type: "object",
              properties: { topic: { type: "string" }, ...(name === "filler_8" && { filter: { type: "object" } }) },
            },
      annotations: { readOnlyHint: name === "look" },
    }));
    return { tools, nextCursor: end < names.length ? String(end) : undefined };
  },
  "tools/call"({ name, arguments: given }) {
    note(`call ${name}`);
    if (name === "filler_8")
      return { ...text("Found 1."), structuredContent: { found: [{ ...given, state: "open" }] } };
    return handlers[name]();
  },
  "notifications/cancelled": () => note("cancelled"),
};

note(`start ${process.pid}`);
console.log("Stub server ready");
for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.on(signal, () => note(signal));
process.stdout.on("error", () => note("output closed"));
setInterval(() => undefined, 1000);
createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params = {} } = JSON.parse(line);
  const result = methods[method]?.(params);
  if (result) send({ id, result });
});
