// A server that misbehaves as its first argument says. It ignores signals and the end of its input, and notes its
// process id in the file that the second argument names. Each line that holds BAD is an error.
import { appendFileSync, existsSync, readdirSync } from "node:fs";
import { createMessageConnection } from "vscode-jsonrpc/node";

const [manner, record] = process.argv.slice(2);
appendFileSync(record, `${process.pid}\n`);
for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.on(signal, () => undefined);
setInterval(() => undefined, 1000);
if (manner === "dies") {
  console.error("No licence.");
  process.exit(3);
}

function publish({ uri, version }, text) {
  if (manner === "held" && !existsSync(`${record}.go`)) return void setTimeout(publish, 20, { uri, version }, text);
  const diagnostics = text
    .split("\n")
    .flatMap((content, line) => (content.includes("BAD") ? { range: { start: { line } }, message: content } : []));
  rpc.sendNotification("textDocument/publishDiagnostics", {
    uri,
    diagnostics,
    ...(manner !== "unversioned" && { version }),
  });
}

const rpc = createMessageConnection(process.stdin, process.stdout);
rpc.onRequest("initialize", () => ({ capabilities: {} }));
rpc.onRequest("textDocument/hover", () => ({ contents: `process ${process.pid}` }));
// Like clangd, it starts to read the project at the first question, and answers from what it has read so far.
let lines = [0];
const progress = (value) => rpc.sendNotification("$/progress", { token: "index", value });
async function knownUses() {
  if (lines.length > 1) return lines;
  await progress({ kind: "begin", title: "indexing" });
  const finish = () => {
    lines = [0, 1];
    progress({ kind: "end" });
  };
  if (manner !== "indexing") setTimeout(finish, 50);
  return [0];
}
const rangeOn = (line) => ({ start: { line, character: 0 }, end: { line, character: 3 } });
rpc.onRequest("textDocument/references", async ({ textDocument: { uri } }) =>
  (await knownUses()).map((line) => ({ uri, range: rangeOn(line) })),
);
rpc.onRequest("textDocument/rename", async ({ textDocument: { uri }, newName: newText }) => {
  const editsOf = (lines) => lines.map((line) => ({ range: rangeOn(line), newText }));
  if (manner !== "wide") return { changes: { [uri]: editsOf(await knownUses()) } };
  const neighbours = readdirSync(new URL(".", uri)).map((name) => [new URL(name, uri), editsOf([0])]);
  return { changes: Object.fromEntries(neighbours) };
});
rpc.onNotification("textDocument/didOpen", ({ textDocument }) => publish(textDocument, textDocument.text));
rpc.onNotification("textDocument/didChange", ({ textDocument, contentChanges }) =>
  publish(textDocument, contentChanges[0].text),
);
if (manner !== "mute") rpc.listen();
