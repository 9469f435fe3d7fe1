import { readdirSync } from "node:fs";
import { DENO } from "@tiller/adapters/contract/test-support/runtimes";
import { startAgent } from "@tiller/testing/agent";
import { runTiller } from "@tiller/testing/cli";
import { clientFor, pathsFor } from "@tiller/testing/code/searching";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { renderMap } from "../render.ts";

const SHOP = {
  "src/cart.ts":
    "export class Cart {\n  addItem(price: number) {\n    return roundPrice(price);\n  }\n}\n" +
    'import { roundPrice } from "./money.ts";\n',
  "src/money.ts":
    "// 计算订单的总价格\nexport const roundPrice = (n: number) => Math.round(n);\nexport function unused() {}\n",
  "src/bill.ts":
    'import * as money from "./money.ts";\n// roundPrice(1)\nconst label = "roundPrice(2)";\n[1].map(money.roundPrice);\n',
  "src/cart.test.ts": 'import { roundPrice } from "./money.ts";\nroundPrice(3);\nnew Cart().addItem(1);\n',
  "tools/report.py": "def parse_http_date(text):\n    return text\n",
  "docs/guide.md": "Refunds are validated by hand.\n",
};

test.each([
  ["round_price", "src/money.ts"],
  ["parseHTTPDate", "tools/report.py"],
  ["where is an item added", "src/cart.ts"],
  ["订单价格", "src/money.ts"],
  ["价", "src/money.ts"],
  ["refund validation", "docs/guide.md"],
])("a search for %s puts %s first", async (text, path) => {
  const project = makeProject(SHOP);
  expect((await pathsFor(clientFor(project), project, text))[0]).toBe(path);
});

test("related tells definitions, calls, imports and other uses apart, and skips comments and strings", async () => {
  const project = makeProject(SHOP);
  const related = await clientFor(project).request({ type: "code_related", cwd: project.root, symbol: "roundPrice" });
  const places = (list: { path: string; line: number }[]) => list.map(({ path, line }) => `${path}:${line}`);
  expect(related.definitions).toMatchObject([{ path: "src/money.ts", line: 2, kind: "function" }]);
  expect(places(related.callers)).toEqual(["src/cart.ts:3", "src/cart.test.ts:2"]);
  expect(places(related.importers)).toEqual(["src/bill.ts:1", "src/cart.ts:6", "src/cart.test.ts:1"]);
  expect(places(related.references)).toEqual(["src/bill.ts:4"]);
});

const LANGUAGES = {
  "a.tsx": "class Shop {\n  sell() { return <p>sell(1)</p>; }\n}\nnew Shop().sell();\n",
  "a.js": "class Shop {\n  sell = () => 1;\n}\nnew Shop().sell();\n",
  "a.py": "class Shop:\n    def sell(self): 'sell(1)'\n\nShop().sell()\n",
  "a.go": "package a\nfunc (s *Shop) sell() {}\n// sell()\nfunc f(s Shop) { s.sell() }\n",
  "a.rs": "impl<T> Shop<T> {\n    fn sell(&self) {}\n}\nfn f(s: Shop<u8>) { s.sell() }\n",
  "A.java": 'class Shop {\n  void sell() {}\n  String s = "sell()";\n  void f() { sell(); }\n}\n',
  "a.cpp": "// 😀 sell()\nint *Shop::sell(int n) { return 0; }\n\nvoid f(Shop s) { s.sell(1); }\n",
};

test.each([
  ["clean", (text: string) => text],
  ["CRLF with a byte-order mark", (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
])("a method and its call are found in every language, saved %s", async (_, save) => {
  const project = makeProject(Object.fromEntries(Object.entries(LANGUAGES).map(([path, text]) => [path, save(text)])));
  const related = await clientFor(project).request({ type: "code_related", cwd: project.root, symbol: "Shop.sell" });
  const paths = Object.keys(LANGUAGES).sort();
  expect(related.definitions).toMatchObject(
    paths.map((path) => ({ path, line: 2, kind: "method", container: "Shop" })),
  );
  expect(related.callers).toMatchObject(paths.map((path) => ({ path, line: 4 })));
});

test("in C, a struct is defined where it has a body, and a header's prototype is marked so", async () => {
  const project = makeProject({
    "point.h": "struct point { int x; };\nint area(struct point p);\n",
    "point.c": '#include "point.h"\nint area(struct point p) { return p.x; }\n',
  });
  const find = (symbol: string) => clientFor(project).request({ type: "code_related", cwd: project.root, symbol });
  expect(await find("point")).toMatchObject({ definitions: [{ path: "point.h", line: 1 }] });
  expect((await find("area")).definitions.map(({ kind }) => kind)).toEqual(["function", "prototype"]);
});

test("the map starts with what most files use and keeps to its budget", async () => {
  const project = makeProject(SHOP);
  const map = await clientFor(project).request({ type: "code_map", cwd: project.root, tokens: 40 });
  expect(map.files).toMatchObject([{ path: "src/money.ts", symbols: [{ name: "roundPrice", references: 2 }] }]);
  expect(renderMap(map).length).toBeLessThanOrEqual(120);
  expect(map.omitted).toBeGreaterThan(0);
});

test("the commands need no model, and take a folder and --json", async () => {
  const project = makeProject(SHOP, { git: true });
  const search = await runTiller(project, [
    "search",
    "price",
    "date",
    "--folder",
    "../tools",
    "--json",
    "--cwd",
    "src",
  ]);
  expect(JSON.parse(search.stdout).results).toMatchObject([{ path: "../tools/report.py", lines: [{ line: 1 }] }]);
  expect((await runTiller(project, ["map"])).stdout).toContain("2: export const roundPrice");
  expect((await runTiller(project, ["related", "Cart.addItem"])).stdout).toContain("src/cart.test.ts:3:");
  expect(project.git("status", "--porcelain")).toBe("");
});

test.each([
  [["search", "?!"], "no word"],
  [["search", "a", "--folder", ".."], "outside"],
  [["map", "--tokens", "0"], "whole number"],
  [["related", "two words"], "one name"],
  [["map", "--cwd", "../home"], "home folder"],
])("tiller %j is refused with the reason", async (args, reason) => {
  expect(await runTiller(makeProject(SHOP), args)).toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
});

test("the model's search leaves out what its session denies, even if another session indexed it", async () => {
  const project = makeProject(SHOP);
  expect(await pathsFor(clientFor(project), project, "roundPrice")).toContain("src/money.ts");
  const agent = await startAgent({
    project,
    options: { permissionMode: "default", deny: ["read(src/money.ts)"] },
    script: [
      call("use_tool", { name: "search", input: { text: "roundPrice" } }),
      call("use_tool", { name: "related", input: { symbol: "roundPrice" } }),
      call("use_tool", { name: "map" }),
      say("Done."),
    ],
  });
  await agent.run();
  const texts = agent.all("tool_finished").map(({ text }) => text);
  expect(texts).toEqual(Array(3).fill(expect.stringContaining("src/cart.ts")));
  expect(texts.join()).not.toMatch(/src\/money|Math\.round/);
});

test("a coder's search sees its own edits, and leaves no index behind", async () => {
  const agent = await startAgent({
    files: SHOP,
    git: true,
    script: [
      call("agent", { task: "Write notes.", role: "coder" }),
      call("write", { path: "notes.txt", content: "zebra" }),
      call("use_tool", { name: "search", input: { text: "zebra" } }),
      say("Done."),
      say("Done."),
    ],
  });
  await agent.run();
  expect(agent.model.requests[3]?.results.at(-1)?.text).toBe("notes.txt\n  1: zebra");
  expect(readdirSync(agent.project.tillerHome, { recursive: true }).join()).not.toContain(".segment");
});

test("the index is built and read under Deno", async () => {
  const run = await runTiller(makeProject(SHOP), ["related", "parse_http_date"], { launcher: [DENO, "run", "-A"] });
  expect(run.stdout).toContain("definitions:\n  tools/report.py:1:");
});

test("a line of very many definitions is answered within the limit", async () => {
  const project = makeProject({ "a.ts": "function f(){}".repeat(20_000) });
  const related = await clientFor(project).request({ type: "code_related", cwd: project.root, symbol: "f", limit: 2 });
  expect(related).toMatchObject({ definitions: [{ line: 1 }, { line: 1 }], more: true });
});

test("source outranks any number of tests that hold the word more often, and no match is lost or repeated", async () => {
  const tests = Array.from({ length: 200 }, (_, at) => [
    `tests/${at}.txt`,
    `${"apple ".repeat(20)}${"pad ".repeat(at * 9)}`,
  ]);
  const project = makeProject({ ...Object.fromEntries(tests), "a.py": "# apple apple apple", "last/b.txt": "apple" });
  const client = clientFor(project);
  const { results } = await client.request({ type: "code_search", cwd: project.root, text: "apple", limit: 300 });
  const scores = results.map(({ score }) => score);
  expect(results[0]?.path).toBe("a.py");
  expect([results.length, new Set(results.map(({ path }) => path)).size]).toEqual([202, 202]);
  expect(scores).toEqual(scores.toSorted((a, b) => b - a));
  expect(await pathsFor(client, project, "apple", "last")).toEqual(["last/b.txt"]);
});

test("a request for a folder that is not there says so", async () => {
  const project = makeProject();
  const asked = clientFor(project).request({ type: "code_map", cwd: `${project.root}/missing` });
  await expect(asked).rejects.toMatchObject({ code: "not_found", message: expect.stringContaining("is not a folder") });
});
