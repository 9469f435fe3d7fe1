import { USAGE_GROUPS, type UsageGroup } from "@tiller/runtime/ledger/groups";
import type { RequestReply } from "@tiller/runtime/protocol/commands";
import type { UsageSummary } from "@tiller/runtime/protocol/usage";
import { formatCost, formatTokens } from "@tiller/runtime/support/format";
import { plural } from "@tiller/runtime/support/text";
import { type Command, Option } from "commander";
import type { WithContext } from "../command.ts";
import { printDocument, report, warn } from "../print.ts";
import { table } from "../table.ts";

type Usage = RequestReply<"usage">;

const BAR_WIDTH = 20;

function costCell({ costs, unpriced, currency }: UsageSummary): string {
  const known = Object.entries(costs).map(([code, cost]) => formatCost(cost, code));
  return [...known, ...(unpriced > 0 ? ["unknown"] : [])].join(" + ") || formatCost(0, currency);
}

function usageTable({ total, rows }: Usage, by: UsageGroup): string {
  if (rows.length === 0) return "No requests yet.";
  const byCost = Boolean(total.cost);
  const size = (row: UsageSummary): number => (byCost ? (row.cost ?? 0) : row.inputTokens + row.outputTokens);
  const largest = rows.reduce((most, row) => Math.max(most, size(row)), 0);
  const bar = (row: UsageSummary): string => "█".repeat(largest && Math.ceil((size(row) / largest) * BAR_WIDTH));
  const cells = (row: UsageSummary): string[] => [
    String(row.requests),
    ...[row.inputTokens, row.cachedTokens, row.outputTokens].map(formatTokens),
    costCell(row),
  ];
  return table(
    [
      [by.toUpperCase(), "REQUESTS", "INPUT", "CACHED", "OUTPUT", "COST", byCost ? "BY COST" : "BY TOKENS"],
      ...rows.map((row) => [row.key, ...cells(row), bar(row)]),
      ["total", ...cells(total)],
    ],
    [1, 2, 3, 4, 5],
  );
}

/** A spreadsheet runs text that starts like a formula, even in quotes; an apostrophe before it keeps it text. */
function csvText(text: string): string {
  return `"${text.replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'").replaceAll('"', '""')}"`;
}

function usageCsv({ rows }: Usage, by: UsageGroup): string {
  const lines = rows.map(({ key, requests, inputTokens, cachedTokens, outputTokens, cost, currency }) =>
    [csvText(key), requests, inputTokens, cachedTokens, outputTokens, cost?.toFixed(8) ?? "", csvText(currency)].join(),
  );
  return [`${by},requests,input_tokens,cached_tokens,output_tokens,cost,currency`, ...lines, ""].join("\n");
}

export function register(program: Command, withContext: WithContext): void {
  program
    .command("usage")
    .description("show requests, tokens and cost")
    .addOption(new Option("--by <group>", "one row for each").choices(USAGE_GROUPS).default("model"))
    .option("--json", "print JSON")
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .action((options: { by: UsageGroup; json?: boolean; csv?: boolean }) =>
      withContext(async ({ client }) => {
        const usage = await client.request({ type: "usage", by: options.by });
        if (options.csv) printDocument(usageCsv(usage, options.by));
        else report(usage, options, () => usageTable(usage, options.by));
        if (usage.unreadable > 0) warn(`Left out ${plural(usage.unreadable, "damaged line")} of the usage log.`);
        return 0;
      }),
    );
}
