import { dotted } from "./format.ts";
import { settledOutput } from "./output.ts";
import { relayedSummary } from "./relayed.ts";
import type { ItemOf } from "./transcript.ts";
import { t } from "./words.ts";

/** The lines that show of a failed call while it is folded. */
export const FAILURE_LINES = 3;

/** The few words beside a call's title. */
export function noteOn({ state, details: { summary, exitCode } }: ItemOf<"tool">): string {
  const ending = state === "denied" ? t("denied") : exitCode ? t("exit {0}", exitCode) : undefined;
  return dotted(summary && relayedSummary(summary), !summary?.includes(`${exitCode}`) && ending);
}

/** A command says most at its end, and any other tool at its start. */
export function excerptOf(call: ItemOf<"tool">, most: number): { lines: string[]; hidden: number; isEnd: boolean } {
  const all = settledOutput(call.text)
    .replace(/\n\[exit \d+\]$/, "")
    .split("\n");
  const isEnd = call.state === "running" || call.details.command !== undefined;
  const lines = isEnd ? all.slice(-most) : all.slice(0, most);
  return { lines, hidden: all.length - lines.length, isEnd };
}
