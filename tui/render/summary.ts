import { netPaths } from "@tiller/runtime/changes/net";
import { caveatsOf } from "@tiller/runtime/presentation/caveats";
import { type Ending, endingsOf, totalsOf } from "@tiller/runtime/presentation/endings";
import { STATE_NAMES } from "@tiller/runtime/presentation/format";
import { relayed } from "@tiller/runtime/presentation/relayed";
import { t } from "@tiller/runtime/presentation/words";
import type { Result } from "@tiller/runtime/protocol/events";
import { oneLine } from "@tiller/runtime/support/text";
import { hanging, indent, type Row, type Span, span, wrap } from "../text/row.ts";
import { theme } from "../text/theme.ts";
import { tableRows } from "./table.ts";

const MOST_LISTED = 6;

const MARKS = {
  passed: span("✓ ", theme.good),
  failed: span("✗ ", theme.bad),
  stale: span("? ", theme.warning),
  unfinished: span("· ", theme.muted),
};

function outcome(command: string, ending: Ending): Span[] {
  return [
    MARKS[ending],
    span(oneLine(command, 100)),
    span(ending === "unfinished" ? `  ${t("no exit")}` : "", theme.muted),
  ];
}

function labelled(label: string, lines: Span[][]): Span[][][] {
  const more = lines.length - MOST_LISTED;
  const shown = more > 1 ? [...lines.slice(0, MOST_LISTED), [span(t("and {0} more", more), theme.muted)]] : lines;
  return shown.map((line, index) => [[span(index === 0 ? label : "", theme.muted)], line]);
}

function evidence(result: Result): Span[][][] {
  const { changes, denied } = result;
  const paths = netPaths(changes);
  const { lastRuns, lastChecks } = endingsOf(result);
  const listed = (runs: Map<string, Ending>): Span[][] => [...runs].reverse().map((run) => outcome(...run));
  return [
    ...labelled(
      t("Changed"),
      paths.map((path) => [span(path)]),
    ),
    ...labelled(t("Ran"), listed(lastRuns)),
    ...labelled(t("Checked"), listed(lastChecks)),
    ...labelled(
      t("Denied"),
      denied.map(({ tool, title }) => [span(`${tool} ${oneLine(title, 100)}`, theme.warning)]),
    ),
  ];
}

/** How a turn ended, and the evidence for it. */
export function summaryRows(result: Result, width: number): Row[] {
  const { status, reason } = result;
  const table = evidence(result);
  const tone =
    status === "done" ? theme.good : status === "failed" || status === "checks_failed" ? theme.bad : theme.warning;
  const caveats = caveatsOf(result);
  const quiet = status === "done" && table.length + caveats.length === 0;
  const name = span(t(STATE_NAMES[status]), quiet ? theme.muted : tone | theme.bold);
  const details = [
    ...(reason && status !== "interrupted" ? wrap([span(relayed(reason))], width - 2) : []),
    ...tableRows(undefined, table, width - 2),
    ...caveats.flatMap((caveat) => wrap([span(caveat, theme.warning)], width - 2)),
    ...(result.changes.length > 0
      ? wrap([span(t("/changes to review, /undo to reverse"), theme.muted)], width - 2)
      : []),
  ];
  return [
    ...hanging(span(quiet ? "  " : "■ ", tone), [name, span(` · ${totalsOf(result)}`, theme.muted)], width),
    ...indent(details, span("  ")),
  ];
}
