import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { marked } from "marked";
import { afterAll, expect, test } from "vitest";

const copy = realpathSync(mkdtempSync(`${tmpdir()}/tiller-contributing-`));

/** Each example starts with its path. A diff has an import, a line that is there, and a line to put after it. */
function apply({ lang, text }) {
  const [heading, ...lines] = text.split("\n");
  const path = `${copy}/${heading.split(" ")[1]}`;
  if (lang === "ts") return writeFileSync(path, lines.join("\n"), { flag: "wx" });
  const [imported, known, added, ...rest] = lines.map((line) => `${line.slice(1)}\n`);
  const source = readFileSync(path, "utf8");
  expect(rest).toEqual([]);
  expect(source).toContain(known);
  writeFileSync(path, imported + source.replace(known, known + added));
}

cpSync("runtime", `${copy}/runtime`, { recursive: true, filter: (path) => !path.endsWith(".test.ts") });
cpSync("tsconfig.base.json", `${copy}/tsconfig.base.json`);
symlinkSync(resolve("node_modules"), `${copy}/node_modules`, "junction");
for (const token of marked.lexer(readFileSync("CONTRIBUTING.md", "utf8"))) if (token.type === "code") apply(token);
const { createRuntime } = await import(`${copy}/runtime/runtime.ts`);
const { listCommands, runSlash } = await import(`${copy}/runtime/presentation/slash/table.ts`);
afterAll(() => rmSync(copy, { recursive: true }));

test("the examples compile", { timeout: 600_000 }, async () => {
  const compiler = ["node_modules/typescript/bin/tsc", "-p", `${copy}/runtime`];
  const ran = await promisify(execFile)(process.execPath, compiler).catch((failure) => failure);
  expect(ran).toEqual({ stdout: "", stderr: "" });
});

test("the example tool is offered, runs, and obeys a rule that it knows nothing of", async () => {
  const size = (path) => call("use_tool", { name: "file_size", input: { path } });
  const agent = await startAgent({
    createRuntime,
    files: { "open.txt": "12345", "private.txt": "123" },
    options: { deny: ["read(private.txt)"] },
    script: [size("open.txt"), size("private.txt"), say("Done.")],
  });
  await agent.run();
  expect(agent.model.requests[0].raw).toContain("file_size(path): A file's size in bytes.");
  expect(agent.all("tool_finished")).toMatchObject([{ text: "5 bytes" }, { denial: { tool: "file_size" } }]);
});

test("the example provider is sent its key and default model, and is priced", async () => {
  const agent = await startAgent({
    createRuntime,
    env: { TILLER_PROVIDER: "acme", TILLER_MODEL: "", TILLER_API_KEY: "", ACME_API_KEY: "acme-key" },
    script: [say("Done.")],
  });
  const { status, usage } = await agent.run();
  expect(status).toBe("done");
  expect(agent.model.requests).toMatchObject([
    { headers: { authorization: "Bearer acme-key" }, body: { model: "acme-large" } },
  ]);
  expect(usage.cost).toBeGreaterThan(0);
});

test("the example slash command is listed and answers", async () => {
  const agent = await startAgent({ createRuntime, script: [say("Done.")] });
  await agent.run();
  const said = [];
  const front = { say: (text) => said.push(text) };
  await runSlash({ client: agent.client, status: await agent.send({ type: "status" }), front }, "turns", "");
  expect(said).toEqual(["1 turn so far."]);
  expect(await listCommands(agent.client, agent.id)).toContainEqual(expect.objectContaining({ name: "turns" }));
});

test.each(["CONTRIBUTING.md", "docs/architecture.md"])("every file that %s points to exists", (page) => {
  const named = readFileSync(page, "utf8").match(/(?<=`)\w+\/[\w/-]+\.ts(?=`)/g);
  expect(named.filter((path) => !existsSync(path))).toEqual([]);
});
