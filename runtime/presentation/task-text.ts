import type { MemoryEntry } from "../protocol/memory.ts";
import type { Checkpoint, Criterion, Goal } from "../protocol/tasks.ts";
import { formatDay } from "../support/format.ts";
import { firstFew, oneLine } from "../support/text.ts";
import { type Phrase, t } from "./words.ts";

const WIDTH = 300;
const MOST_FILES = 30;

const STALE = { en: "stale: files have changed since", zh: "已过期：之后文件有改动" };
const PLAN_STATES = {
  proposed: { en: "proposed, not approved", zh: "已提出，未批准" },
  edited: { en: "edited by you, not approved", zh: "你已修改，未批准" },
  approved: { en: "approved", zh: "已批准" },
};

/** The model's word, the log's and the reviewer's each have a line of their own. */
function criterionLines({ text, claim, check, review }: Criterion, index: number): string[] {
  const line = (phrase: Phrase, detail: string): string => `     ${t(phrase, oneLine(detail, WIDTH))}`;
  const verdict = review?.met
    ? { en: "the review agrees: {0}", zh: "复核同意：{0}" }
    : { en: "the review disagrees: {0}", zh: "复核不同意：{0}" };
  return [
    `[${review?.met ? "x" : claim ? "?" : " "}] ${index + 1}. ${oneLine(text, WIDTH)}`,
    claim && line({ en: "the model says: {0}", zh: "模型声称：{0}" }, claim),
    check &&
      line({ en: "a check passed: {0}", zh: "检查通过：{0}" }, check.command) + (check.stale ? ` (${t(STALE)})` : ""),
    review && line(verdict, review.reason),
  ].filter((row) => typeof row === "string");
}

export function goalHeading({ text, achieved }: Goal): string {
  return t(
    achieved ? { en: "Goal achieved: {0}", zh: "目标已达成：{0}" } : { en: "Goal: {0}", zh: "目标：{0}" },
    oneLine(text, WIDTH),
  );
}

export function goalLines({ criteria }: Goal): string[] {
  return criteria.flatMap(criterionLines);
}

export function checkLines(checks: Checkpoint["checks"]): string[] {
  return checks.map(({ command, last }) => {
    const outcome = last?.passed
      ? { en: "passed", zh: "通过" }
      : last
        ? { en: "FAILED", zh: "失败" }
        : { en: "not run", zh: "未运行" };
    return `${t(outcome)}  ${oneLine(command, WIDTH)}${last?.stale ? ` (${t(STALE)})` : ""}`;
  });
}

function sourceOf({ kind, at, session, restsOn = {} }: MemoryEntry): string {
  const when = session ? t({ en: "{0}, session {1}", zh: "{0}，会话 {1}" }, formatDay(at), session) : formatDay(at);
  if (kind === "note") return t({ en: "you, {0}", zh: "你，{0}" }, when);
  return t({ en: "passed {0}; rests on {1}", zh: "通过于 {0}；依据 {1}" }, when, Object.keys(restsOn).join(", "));
}

export function describeMemory(entries: MemoryEntry[]): string {
  const lines = entries.map((entry) => `${entry.id}  ${entry.text}\n        ${sourceOf(entry)}`);
  return lines.join("\n") || t({ en: "Nothing is kept for this project.", zh: "此项目没有保存任何记忆。" });
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [[heading, ...lines.map((line) => `  ${line}`)].join("\n")] : [];
}

function some(paths: string[]): string[] {
  return firstFew(paths, MOST_FILES, (count) => t("and {0} more", count));
}

export function describeCheckpoint(checkpoint: Checkpoint): string {
  const { turn, status, reason = "", goal, plan, todos, changed, outdated, commands, checks } = checkpoint;
  if (turn === 0) return t({ en: "Nothing has happened in this session yet.", zh: "此会话还没有任何记录。" });
  const ending = status ?? t({ en: "not finished", zh: "未结束" });
  return [
    t({ en: "Turn {0}: {1}. {2}", zh: "第 {0} 轮：{1}。{2}" }, turn, ending, reason).trim(),
    ...(goal ? section(goalHeading(goal), goalLines(goal)) : []),
    ...(plan ? [t({ en: "Plan: {0}", zh: "计划：{0}" }, t(PLAN_STATES[plan.state]))] : []),
    ...section(t({ en: "Checks:", zh: "检查：" }), checkLines(checks)),
    ...section(t({ en: "Files changed:", zh: "改动的文件：" }), some(changed)),
    ...section(t({ en: "No longer as the model saw them:", zh: "与模型所见不同的文件：" }), some(outdated)),
    ...section(
      t({ en: "Latest commands:", zh: "最近的命令：" }),
      commands.map(
        ({ command, exitCode }) =>
          `${exitCode === null ? t("no exit") : t("exit {0}", exitCode)}  ${oneLine(command, WIDTH)}`,
      ),
    ),
    ...section(
      t({ en: "To do, as the model says:", zh: "待办（据模型所述）：" }),
      todos.map(({ text, status }) => `[${status === "done" ? "x" : " "}] ${text}`),
    ),
  ].join("\n\n");
}
