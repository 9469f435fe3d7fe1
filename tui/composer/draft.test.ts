import { readFileSync } from "node:fs";
import { hostFor } from "@tiller/testing/agent";
import { makeProject } from "@tiller/testing/project";
import { expect, test } from "vitest";
import { Draft } from "./draft.ts";
import { readHistory, remember } from "./history.ts";

function after(text, ...keys) {
  const draft = new Draft();
  for (const character of text) draft.insert(character);
  for (const name of keys) draft.handle({ type: "key", name });
  return `${draft.text.slice(0, draft.cursor)}|${draft.text.slice(draft.cursor)}`;
}

test("readline keys move, kill, yank and undo", () => {
  expect(after("one two/three", "alt+b")).toBe("one two/|three");
  expect(after("one two/three", "ctrl+w", "ctrl+a", "ctrl+y")).toBe("two/three|one ");
  expect(after("one\ntwo", "ctrl+u", "ctrl+u")).toBe("one|");
  expect(after("one two", "ctrl+_")).toBe("one|");
  expect(after("one", "ctrl+u", "ctrl+_")).toBe("one|");
  expect(after("a👨‍👩‍👧", "backspace")).toBe("a|");
});

test("a long paste is one character to the editor and whole when sent", () => {
  const draft = new Draft();
  draft.paste("short ");
  draft.paste("$& ".repeat(50));
  expect(
    draft
      .parts()
      .map(({ shown }) => shown.text)
      .join(""),
  ).toBe("short [Pasted 150 characters]");
  expect(draft.whole).toBe(`short ${"$& ".repeat(50)}`);
  draft.handle({ type: "key", name: "backspace" });
  expect(draft.whole).toBe("short ");
});

test("a dropped image becomes a mention", () => {
  const draft = new Draft();
  draft.paste("/tmp/Screen\\ Shot.PNG ");
  expect(draft.text).toBe('@"/tmp/Screen Shot.PNG" ');
});

test("history survives a torn line and stops growing", async () => {
  const project = makeProject();
  const path = `${project.tillerHome}/history.jsonl`;
  const old = Array.from({ length: 2500 }, (_, index) => JSON.stringify({ version: 1, text: `old ${index}` }));
  project.write({ [path]: `${old.join("\r\n")}\n{"version":1,"te\n` });
  const installation = { host: hostFor(project), home: project.tillerHome };
  await remember(installation, "two\nlines");
  expect((await readHistory(installation)).slice(0, 2)).toEqual(["two\nlines", "old 2499"]);
  expect(readFileSync(path, "utf8").trimEnd().split("\n")).toHaveLength(1000);
});
