import { netChanges } from "../changes/net.ts";
import type { Status } from "../protocol/choices.ts";
import type { Result } from "../protocol/events.ts";
import { formatCost, formatDuration, formatTokens } from "../support/format.ts";
import { oneLine, plural } from "../support/text.ts";

const MOST_LISTED = 20;
const LINE_WIDTH = 100;

const HEADLINES: Record<Status, string> = {
  done: "Done",
  failed: "Failed",
  checks_failed: "Checks failed",
  limit: "Stopped",
  blocked: "Blocked",
  interrupted: "Interrupted",
};

function section(heading: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  const earlier = lines.length > MOST_LISTED ? [`(${lines.length - MOST_LISTED} more before these)`] : [];
  return [heading, ...[...earlier, ...lines.slice(-MOST_LISTED)].map((line) => `  ${line}`)];
}

/** The closing summary as plain text. `proof` follows the checks. */
export function describeResult(
  { status, reason, changes, commands, checks, denied, beyondUndo = [], usage, durationMs }: Result,
  proof: string[] = [],
): string {
  const files = netChanges(changes).map(({ kind, path, from }) => `${kind} ${from ? `${from} -> ` : ""}${path}`);
  const ran = commands.map(
    ({ command, exitCode }) => `${exitCode === null ? "no exit" : `exit ${exitCode}`}  ${oneLine(command, LINE_WIDTH)}`,
  );
  const refused = denied.map(
    ({ tool, title, remedy }) => `${tool} ${oneLine(title, LINE_WIDTH)}${remedy ? `\n    to allow it: ${remedy}` : ""}`,
  );
  const tokens = `${formatTokens(usage.inputTokens)} tokens in (${formatTokens(usage.cachedTokens)} cached), ${formatTokens(usage.outputTokens)} out`;
  return [
    `${HEADLINES[status]} after ${formatDuration(durationMs)}.${reason && status !== "interrupted" ? ` ${reason}` : ""}`,
    ...(files.length > 0 ? section("Files changed:", files) : ["No files changed."]),
    ...section("Commands run:", ran),
    ...section(
      "Beyond undo:",
      beyondUndo.map((call) => oneLine(call, LINE_WIDTH)),
    ),
    ...section(
      "Checks:",
      checks.map(({ command, passed }) => `${passed ? "passed" : "FAILED"}  ${oneLine(command, LINE_WIDTH)}`),
    ),
    ...proof,
    ...section("Denied:", refused),
    `${plural(usage.requests, "request")}, ${tokens}, cost ${formatCost(usage.cost, usage.currency)}`,
  ].join("\n");
}
