import { INTACT_STEPS } from "../agent/conversation.ts";
import { weighAll } from "../agent/weight.ts";
import type { Entry } from "../protocol/context.ts";
import type { ToolCall } from "../protocol/messages.ts";
import { isTable, parseJson } from "../support/json.ts";

/** A user message, a note, or a reply with its results. History is only ever cut between these. */
export type Step = [Entry, ...Entry[]];

const MOST_FILES_KEPT = 4;

export function intoSteps(messages: readonly Entry[]): Step[] {
  const steps: Step[] = [];
  for (const message of messages) {
    if (message.role === "tool") steps.at(-1)?.push(message);
    else steps.push([message]);
  }
  return steps;
}

export function callsOf([first]: Step): ToolCall[] {
  return first.role === "assistant" ? first.calls : [];
}

/** Where the recent steps start: as many as the budget allows, and always the last reply and what follows it. */
export function recentStart(steps: readonly Step[], budget: number, mostReplies = INTACT_STEPS): number {
  let [start, weight, replies] = [steps.length, 0, 0];
  for (let step = steps[start - 1]; step && replies < mostReplies; step = steps[start - 1]) {
    weight += weighAll(step);
    if (replies > 0 && weight > budget) break;
    if (step[0].role === "assistant") replies++;
    start--;
  }
  return start;
}

function subjectOf({ name, arguments: json }: ToolCall): string | undefined {
  if (name !== "read") return name === "bash" ? "command" : undefined;
  const input = parseJson(json);
  return isTable(input) ? `file ${input.path}` : undefined;
}

/** The steps before `start` that hold the last command's output or the last look at one of the latest files. */
export function latestObservations(steps: readonly Step[], start: number, budget: number): Set<Step> {
  const seen = new Set<string>();
  const kept = new Set<Step>();
  let left = budget;
  for (const [at, step] of [...steps.entries()].reverse()) {
    const subjects = callsOf(step).flatMap((call) => subjectOf(call) ?? []);
    const roomForFiles = seen.size - Number(seen.has("command")) < MOST_FILES_KEPT;
    const latest = subjects.some((subject) => !seen.has(subject) && (subject === "command" || roomForFiles));
    for (const subject of subjects) seen.add(subject);
    if (at >= start || !latest || weighAll(step) > left) continue;
    kept.add(step);
    left -= weighAll(step);
  }
  return kept;
}
