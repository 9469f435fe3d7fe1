import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { createNodeHost } from "@tiller/adapters/node/host";
import { startOnce } from "@tiller/http/server/idempotency";
import { storedLogin } from "@tiller/runtime/mcp/oauth";
import { remember } from "@tiller/tui/composer/history";
import { type Reply, startModelServer } from "../model-server/server.ts";
import { takeSample } from "./sample.ts";

// Has the built program store one of everything, with a scripted model, and keeps the result as this version's sample.

const base = realpathSync(mkdtempSync(`${tmpdir()}/tiller-sample-`));
const [root, home] = [`${base}/project`, `${base}/home/.tiller`];
const env = { PATH: process.env.PATH ?? "", HOME: `${base}/home` };
const replies: Reply[] = [];
const server = await startModelServer(() => replies.shift() ?? { status: 400 });

async function tiller(args: string[], script: Reply[] = [], input = ""): Promise<void> {
  replies.push(...script);
  const running = promisify(execFile)(process.execPath, [resolve("dist/tiller.js"), ...args], { cwd: root, env });
  running.child.stdin?.end(input);
  await running;
  if (replies.length > 0) throw new Error(`tiller ${args.join(" ")} left ${replies.length} replies unused.`);
}

const call = (name: string, args: Record<string, unknown>): Reply => ({ calls: [{ name, args }] });
const YOLO = ["--permission-mode", "yolo"];

mkdirSync(`${root}/.tiller`, { recursive: true });
mkdirSync(`${base}/other`);
writeFileSync(`${root}/notes.txt`, "one\r\ntwo\r\n");
writeFileSync(`${root}/old.txt`, "soon gone\n");
writeFileSync(`${root}/.tiller/config.toml`, '[permissions]\nallow = ["bash(make)"]\n');
writeFileSync(`${base}/tasks.jsonl`, `${JSON.stringify({ id: "greet", prompt: "Greet", cwd: "other" })}\n`);

await tiller(
  ["setup", "--provider", "work", "--base-url", `${server.url}/v1`, "--model", "coder", "--key-stdin"],
  [],
  "sample-key",
);
await tiller(["trust", "--yes"]);
await tiller(["memory", "add", "Releases are cut on Mondays"]);
await tiller(
  ["batch", `${base}/tasks.jsonl`, "--out", `${home}/runs/sample`, ...YOLO],
  [call("write", { path: "hello.txt", content: "hello\n" }), { text: "Greeted." }],
);
const map = { overview: "A folder of notes", modules: [] };
await tiller(["research"], [{ text: JSON.stringify(map) }, { text: "It holds two text files." }]);
await tiller(
  ["-p", "Tidy the notes", "--verify", "test -f notes.txt", ...YOLO],
  [
    call("todo", { todos: [{ text: "Tidy", status: "completed" }] }),
    call("agent", { role: "researcher", task: "Count the notes" }),
    { text: "There are two." },
    call("read", { path: "notes.txt" }),
    call("edit", { path: "notes.txt", edits: [{ old: "two", new: "three" }] }),
    call("bash", { command: "rm old.txt; echo fresh > new.txt" }),
    { text: "Tidied." },
  ],
);
await tiller(["-c", "-p", "/compact"], [{ text: "The notes were tidied." }]);
await tiller(["-c", "-p", "Thanks"], [{ text: "You are welcome." }]);

const installation = { host: createNodeHost({ assetDirectory: resolve("dist/assets"), env }), home };
await remember(installation, "Tidy the notes");
await startOnce(installation, "job-1", { prompt: "Greet" }, async () => ({
  session: "0123456789ab",
  turn: 1,
  after: 0,
}));
await storedLogin(installation, new URL("https://mcp.example.com/")).write({
  redirectUrl: "http://127.0.0.1:7000/callback",
  tokens: { access_token: "sample-token", token_type: "Bearer" },
});

const { version } = JSON.parse(readFileSync("package.json", "utf8")) as { version: string };
// A released version's sample is the proof that its files still open, so it is never written over.
writeFileSync(`testing/formats/fixtures/${version}.json`, `${JSON.stringify(takeSample(base), null, 1)}\n`, {
  flag: "wx",
});
await server.close();
rmSync(base, { recursive: true });
