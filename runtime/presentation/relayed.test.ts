import { readdirSync, readFileSync } from "node:fs";
import { afterEach, expect, test } from "vitest";
import { approvalMenu } from "./approval.ts";
import { relayed, relayedSummary } from "./relayed.ts";
import { relayedChinese } from "./relayed-chinese.ts";
import { rarerChinese } from "./relayed-rarer-chinese.ts";
import { setLanguage } from "./words.ts";

afterEach(() => setLanguage("en"));

const sentences = { ...relayedChinese, ...rarerChinese };
const reasonsShown = (...reasons) => approvalMenu({ tool: "bash", command: "x", reasons, rules: [] }).body.at(-1).text;

test("the agent's sentences are translated with their values, and unknown ones are kept", () => {
  const failure = "acme answered 401: Bad key. Check ACME_KEY, or run `tiller setup`. Something new.";
  expect(relayed(failure)).toBe(failure);
  setLanguage("zh");
  expect(relayed(failure)).toBe("acme 返回 401: Bad key. 请检查 ACME_KEY，或运行 `tiller setup`。Something new.");
  expect(relayed("It changes /etc/$&{1}.txt, outside the workspace.")).toBe("将修改工作区之外的 /etc/$&{1}.txt。");
  expect(["5 lines", "no matches", "+1 -1"].map(relayedSummary)).toEqual(["5 行", "无匹配", "+1 -1"]);
});

test("no sentence is taken for another, or loses a value", () => {
  setLanguage("zh");
  const filled = (form) => form.replace(/\{(\d)\}/g, "<$1>");
  for (const [english, chinese] of Object.entries(sentences)) {
    expect(relayed(filled(english))).toBe(filled(chinese));
    expect(chinese.match(/\{\d\}/g)?.sort(), english).toEqual(english.match(/\{\d\}/g)?.sort());
  }
});

test("every translated sentence is one that the agent still writes", () => {
  const root = `${import.meta.dirname}/../..`;
  const source = ["runtime", "adapters", "http"]
    .flatMap((folder) => readdirSync(`${root}/${folder}`, { recursive: true }).map((path) => `${folder}/${path}`))
    .filter((path) => path.endsWith(".ts") && !/^runtime.presentation|node_modules|\.test\./.test(path))
    .map((path) => readFileSync(`${root}/${path}`, "utf8").replaceAll("\\`", "`"))
    .join("")
    .replace(/[`"] \+\s+[`"]/g, "");
  const parts = Object.keys(sentences).flatMap((english) => english.split(/\{\d\}/));
  expect(parts.filter((part) => !source.includes(part.replace(/^ |[. ]$/g, "")))).toEqual([]);
});

test("an approval gives each reason once, with every program that it applies to", () => {
  const reasons = [
    "`rm` would have the network.",
    "`curl` would have the network.",
    "`…` would have the network.",
    "It would have the network.",
    "`rm` is not known to be read-only.",
    "`curl` is not known to be read-only.",
    "It defines a function.",
  ];
  expect(reasonsShown(...reasons).split("\n")).toEqual([
    "`rm`, `curl` would have the network.",
    "`rm`, `curl` are not known to be read-only.",
    "It defines a function.",
  ]);
  expect(reasonsShown("`…` is not known to be read-only.")).toBe("It is not known to be read-only.");
  setLanguage("zh");
  expect(reasonsShown(...reasons)).toBe(
    "`rm`, `curl` 将可以访问网络。\n无法确认 `rm`, `curl` 是只读的。\n它定义了函数。",
  );
});
