import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { startAgent } from "@tiller/testing/agent";
import type { Reply } from "@tiller/testing/model-server/server";
import { describe, expect, test } from "vitest";

type Step = [name: string, args: Record<string, unknown>];

/** `run` has the scripted model make the calls one by one, and returns their results. A function runs between two. */
async function start(files: Record<string, string>, deny: string[] = []) {
  const pending: (Step | (() => void))[] = [];
  function script(): Reply {
    const step = pending.shift();
    if (typeof step !== "function") return step ? { calls: [{ name: step[0], args: step[1] }] } : { text: "Done." };
    step();
    return script();
  }
  const agent = await startAgent({ files, options: { deny }, script });
  async function run(...steps: typeof pending) {
    const earlier = agent.all("tool_finished").length;
    pending.push(...steps);
    await agent.run();
    return agent
      .all("tool_finished")
      .slice(earlier)
      .map(({ text }) => text);
  }
  return { run, agent, text: agent.project.read, at: (path: string) => `${agent.project.root}/${path}` };
}

const read = (path: string, window = {}): Step => ["read", { path, ...window }];
const edit = (path: string, old: string, now: string): Step => ["edit", { path, edits: [{ old, new: now }] }];
const write = (path: string, content: string): Step => ["write", { path, content }];
const move = (from: string, to: string): Step => ["use_tool", { name: "move", input: { from, to } }];
const remove = (path: string, recursive?: boolean): Step => [
  "use_tool",
  { name: "delete", input: { path, recursive } },
];
const has = (text: string) => expect.stringContaining(text);

describe("read", () => {
  test("shows windows, folders and empty files", async () => {
    const { run } = await start({ "d/a": "\ufeffone\r\ntwo\r\nthree", "d/e/empty": "" });
    expect(
      await run(read("d/a"), read("d/a", { offset: "2", limit: 1, column: null }), read("d"), read("d/e/empty")),
    ).toEqual([
      "1\tone\n2\ttwo\n3\tthree",
      "2\ttwo\n[The file has 3 lines; leave out limit to get the rest. Continue with offset=3]",
      "a\ne/",
      "[Empty file]",
    ]);
  });

  test("names what it cannot show, and never waits on a pipe", async () => {
    const { run, at } = await start({ bin: "a\0b" });
    fs.writeFileSync(at("wide"), Buffer.from("\ufeffhi", "utf16le"));
    fs.writeFileSync(at("cut.png"), Buffer.from("89504e470d0a1a0a0000", "hex"));
    execFileSync("mkfifo", [at("pipe")]);
    const results = await run(
      read("bin"),
      read("wide"),
      read("cut.png"),
      read("pipe"),
      write("pipe", "x"),
      read("gone"),
    );
    expect(results).toEqual(["binary", "UTF-16", "incomplete PNG", "is a pipe", "is a pipe", "not exist"].map(has));
  });

  test("shows an image whatever its name", async () => {
    const { run, at, agent } = await start({});
    const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    fs.writeFileSync(at("dot.jpg"), data, "base64");
    await run(read("dot.jpg"));
    expect(agent.all("tool_finished")[0]?.images).toEqual([{ mediaType: "image/png", data }]);
  });

  test("falls back to a look-alike name, and says so", async () => {
    const { run } = await start({ "9\u202fAM.txt": "narrow", "a\u202fb": "narrow", "a b": "plain" });
    expect(await run(read("9\u202fAM.txt"), read("9 AM.txt"), read("a b"), edit("9 AM.txt", "narrow", "x"))).toEqual([
      "1\tnarrow",
      '[The exact name is "9\\u202fAM.txt"]\n1\tnarrow',
      "1\tplain",
      has("Did you mean"),
    ]);
  });

  test("reaches a match in a minified file by the column that grep gives", async () => {
    const { run } = await start({ "min.js": `${"a;".repeat(1_250_000)}needle${"b;".repeat(1_250_000)}` });
    const results = await run(["grep", { pattern: "needle" }], read("min.js"), read("min.js", { column: 2_499_851 }));
    expect(results[0]).toMatch(/^min.js\n1:….{150}needle.{244}… \[Line cut.*offset=1 column=2499851]$/);
    expect(results[1]).toMatch(/^1\t.{2000}… \[Line of 5000006 bytes cut.*column=2001]$/);
    expect(results[2]).toMatch(/^1\t….{150}needle.*column=\d+]$/);
  });
});

describe("edit", () => {
  test("keeps modes and links, and needs no read first", async () => {
    const { run, at, text } = await start({ script: "a=1\n", shared: "b=1\n" });
    fs.chmodSync(at("script"), 0o751);
    fs.symlinkSync("script", at("link"));
    fs.linkSync(at("shared"), at("twin"));
    expect(await run(edit("link", "1", "2"), edit("shared", "b=1", "b"))).toEqual(["Edited link.", "Edited shared."]);
    expect([text("script"), text("twin"), fs.readlinkSync(at("link"))]).toEqual(["a=2\n", "b\n", "script"]);
    expect(fs.statSync(at("script")).mode & 0o777).toBe(0o751);
  });

  test("applies all of its edits or none", async () => {
    const { run, text } = await start({ f: "a\nb\n" });
    const edits = [
      { old: "a", new: "A" },
      { old: "z", new: "Z" },
    ];
    expect(await run(["edit", { path: "f", edits }])).toEqual([has("edit 2 is not in the file")]);
    expect(text("f")).toBe("a\nb\n");
  });

  test("takes edits as a JSON string, alone, or under another agent's names", async () => {
    const { run, text } = await start({ f: "a b c c" });
    await run(
      ["edit", { path: "f", edits: '[{"old":"a","new":"1"}]' }],
      ["edit", { path: "f", edits: { old: "b", new: "null" } }],
      ["edit", { file_path: "f", old_string: "c", new_string: "3", replace_all: "true" }],
    );
    expect(text("f")).toBe("1 null 3 3");
  });
});

describe("write", () => {
  test("creates folders, and may rewrite what it wrote, edited or moved", async () => {
    const { run, text } = await start({});
    await run(write("a/b/f", "1"), edit("a/b/f", "1", "2"), move("a", "c/d"), write("c/d/b/f", "3"));
    expect(text("c/d/b/f")).toBe("3");
  });

  test("over an unread file is refused once, showing it", async () => {
    const { run, text } = await start({ f: "mine\n" });
    expect(await run(write("f", "x"))).toEqual([has("On disk:\n1\tmine")]);
    expect(text("f")).toBe("mine\n");
    expect(await run(write("f", "mine\nx"))).toEqual(["Wrote f."]);
  });

  test("does not erase the user's change, even after an edit or a partial read", async () => {
    const { run, at, text } = await start({ f: "a\n" });
    const userSaves = () => fs.appendFileSync(at("f"), "user\n");
    const results = await run(read("f"), userSaves, edit("f", "a", "b"), read("f", { limit: 1 }), write("f", "c\n"));
    expect(results.slice(1)).toEqual([
      has("other changes"),
      has("1\tb"),
      expect.stringMatching(/has changed.*2\tuser/s),
    ]);
    expect(text("f")).toBe("b\nuser\n");
  });

  test("follows a read in pages and a touch, keeping the mark and line endings", async () => {
    const { run, at, text } = await start({ f: "\ufeffa\r\nb\r\nc\n" });
    await run(read("f", { offset: 2 }), read("f", { limit: 1 }));
    fs.utimesSync(at("f"), 1, 1);
    await run(write("f", "a\nx\nc\nend"));
    expect(text("f")).toBe("\ufeffa\r\nx\r\nc\nend");
  });

  test("refuses redaction markers and impossible paths", async () => {
    const { run, text } = await start({ f: "key" });
    const marker = `[redacted:${"API_KEY"}]`;
    const results = await run(write("g", marker), edit("f", "key", marker), write("f/g", "x"), write("d/", "x"));
    expect(results).toEqual(["redaction marker", "redaction marker", "where a folder should be", "folder"].map(has));
    expect(text("f")).toBe("key");
  });
});

test("delete takes a link and not its target, and a full folder only when told to", async () => {
  const { run, at, text } = await start({ "d/f": "1" });
  fs.symlinkSync("d", at("link"));
  expect(await run(remove("link/", true), remove("d"))).toEqual(["Deleted link.", has("recursive")]);
  expect(text("d/f")).toBe("1");
  await run(remove("d", true));
  expect(fs.existsSync(at("d"))).toBe(false);
});

test("move replaces nothing, and can change only the case", async () => {
  const { run, at, text } = await start({ "d/a": "1", b: "2" });
  const results = await run(move("d/a", "b"), move("b", "d"), move("d", "d/e"), move("d/a", "d/A"));
  expect(results).toEqual([has("already exists"), has("such as d/b"), has("into itself"), "Moved d/a to d/A."]);
  expect([text("b"), fs.readdirSync(at("d"))]).toEqual(["2", ["A"]]);
});

describe("search", () => {
  const files = { "a.ts": "x", "src/b.ts": "0\nx\n2", "src/c.md": "x", "app/(auth)/[id]/page.ts": "" };

  test("grep filters, groups and explains a bad pattern", async () => {
    const { run } = await start(files);
    const grep = (options: object): Step => ["grep", { pattern: "x", ...options }];
    expect(
      await run(
        grep({ glob: "*.ts", context: 1 }),
        grep({ path: "src", glob: "src/*.md" }),
        grep({ glob: "!*.ts", files_only: true }),
        grep({ glob: "!src" }),
        grep({ pattern: "x(" }),
      ),
    ).toEqual(["a.ts\n1:x\nsrc/b.ts\n1-0\n2:x\n3-2", "src/c.md\n1:x", "src/c.md", "a.ts\n1:x", has("set literal")]);
  });

  test("glob takes names, folders, braces and brackets", async () => {
    const { run, at } = await start(files);
    const patterns = ["*.md", "./*.ts", "src/", at("src/*.{md,js}"), "app/(auth)/[id]/*", "none/*"];
    expect(await run(...patterns.map((pattern): Step => ["glob", { pattern }]))).toEqual([
      "src/c.md",
      "a.ts",
      "src/b.ts\nsrc/c.md",
      "src/c.md",
      "app/(auth)/[id]/page.ts",
      has("no folder"),
    ]);
  });
});

test("no tool shows or moves a file that a read rule denies", async () => {
  const { run } = await start({ "private/k": "word classified", "a\u00a0b": "classified", open: "word" }, [
    "read(private/k)",
    "read(a\u00a0b)",
  ]);
  const [found, ...refusals] = await run(
    ["grep", { pattern: "word" }],
    read("private/k"),
    read("a b"),
    edit("private/k", "word wrong", "x"),
    write("private/k", "x"),
    move("private", "public"),
    read("public/k"),
  );
  expect(found).toBe("open\n1:word");
  expect(refusals.join()).not.toContain("classified");
});

test("an approval shows the diff, and a doomed edit asks for none", async () => {
  const calls = [edit("f", "wrong", "b"), edit("f", "a", "b")].map(([name, args]) => ({ calls: [{ name, args }] }));
  const agent = await startAgent({
    files: { f: "a\n" },
    options: { permissionMode: "default" },
    script: [...calls, { text: "Done." }],
  });
  const turn = agent.run("Edit it.", { attended: true });
  const { id, diff } = await agent.next("approval_requested");
  expect(diff).toBe("--- a/f\n+++ b/f\n@@ -1,1 +1,1 @@\n-a\n+b\n");
  expect(agent.project.read("f")).toBe("a\n");
  await agent.send({ type: "approve", id, decision: "allow" });
  await turn;
  expect(agent.all("tool_finished")[1]?.details).toEqual({ summary: "+1 -1", diff });
});

test("an invented path is answered with the real one, and nobody is asked to approve it", async () => {
  const { run, agent } = await start({ "src/a.js": "a", "private.js": "" }, ["read(./private.js)"]);
  expect(
    await run(
      read("/path/to/src/a.js"),
      edit("/path/to/src/a.js", "a", "b"),
      read("app/src/a.js"),
      read("app/private.js"),
    ),
  ).toEqual([
    has('mean "src/a.js"'),
    has('mean "src/a.js"'),
    has('mean "src/a.js"'),
    "app/private.js does not exist. Check the path. Nearby: src/",
  ]);
  expect(agent.all("approval_requested")).toEqual([]);
});
