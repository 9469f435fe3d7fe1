import { escapeRegExp } from "../support/text.ts";
import { relayedChinese } from "./relayed-chinese.ts";
import { rarerChinese } from "./relayed-rarer-chinese.ts";
import { inChinese, t } from "./words.ts";

const LONGEST_SENTENCE = 600;
const SENTENCE_BREAK = /((?<=\.) (?=[A-Z`])|\n)/;

let forms: [pattern: RegExp, chinese: string][] | undefined;

function patternOf(english: string): RegExp {
  const parts = english.split(/\{\d\}/).map(escapeRegExp);
  return new RegExp(`^${parts.join("(.*?)")}$`);
}

function fixedLength(english: string): number {
  return english.replace(/\{\d\}/g, "").length;
}

function translate(sentence: string): string {
  if (sentence.length > LONGEST_SENTENCE) return sentence;
  // The longest first, since a short form may fit a sentence that extends it.
  forms ??= Object.entries({ ...relayedChinese, ...rarerChinese })
    .sort(([a], [b]) => fixedLength(b) - fixedLength(a))
    .map(([english, chinese]) => [patternOf(english), chinese]);
  for (const [pattern, chinese] of forms) {
    const values = pattern.exec(sentence)?.slice(1);
    if (values) return t({ en: sentence, zh: chinese }, ...values.map((value) => (value === "It" ? "该命令" : value)));
  }
  return sentence;
}

/** A message of the agent's in the interface's language, a sentence at a time. One that is not known stays in English. */
export function relayed(text: string): string {
  return inChinese() ? text.split(SENTENCE_BREAK).map(translate).join("").replaceAll("。 ", "。") : text;
}

const NOUNS: Record<string, string> = { line: "行", file: "个文件", item: "项" };
const STATES: Record<string, string> = {
  "no matches": "无匹配",
  empty: "空",
  image: "图片",
  deleted: "已删除",
  moved: "已移动",
  preview: "预览",
};

/** A tool's few words on its result, such as "5 lines". */
export function relayedSummary(summary: string): string {
  if (!inChinese()) return summary;
  const [, first, count, noun = ""] = /^(first )?(\d+) (line|file|item)s?$/.exec(summary) ?? [];
  return count
    ? `${first ? "前 " : ""}${count} ${NOUNS[noun]}`
    : (STATES[summary] ?? summary.replace(/^job /, "后台任务 "));
}
