import type { Database } from "sql.js";
import { loadUserConfig } from "../config/load.ts";
import type { Handlers } from "../protocol/command.ts";
import type { RequestReply } from "../protocol/commands.ts";
import type { UsageSummary, usageCommands } from "../protocol/usage.ts";
import type { Installation } from "../session/session.ts";
import { formatDay } from "../support/format.ts";
import { withDatabase } from "./database.ts";
import type { UsageGroup } from "./groups.ts";
import { type Part, partsBy, scalar } from "./tables.ts";
import { addCharge, emptyTotal } from "./total.ts";

type Report = RequestReply<"usage">;

function addPart(
  summary: UsageSummary,
  { currency, requests, input, cached, output, charge: charged, unpriced }: Part,
): void {
  summary.requests += requests;
  summary.inputTokens += input;
  summary.cachedTokens += cached;
  summary.outputTokens += output;
  summary.unpriced += unpriced;
  if (charged > 0) summary.costs[currency] = (summary.costs[currency] ?? 0) + charged;
  addCharge(summary, unpriced > 0 ? null : charged, currency);
}

function summarise(database: Database, by: UsageGroup, projects: string[] | undefined, currency: string): Report {
  const empty = (): UsageSummary => ({ ...emptyTotal(currency), costs: {}, unpriced: 0 });
  const total = empty();
  const byKey = new Map<string, Report["rows"][number]>();
  for (const part of partsBy(database, by, projects)) {
    const key = by === "day" ? formatDay(Number(part.key)) : String(part.key);
    const row = byKey.get(key) ?? { key, ...empty() };
    byKey.set(key, row);
    addPart(row, part);
    addPart(total, part);
  }
  const rows = [...byKey.values()];
  const inTimeOrder = by === "day" || by === "session";
  if (!inTimeOrder) rows.sort((a, b) => b.inputTokens + b.outputTokens - a.inputTokens - a.outputTokens);
  return { total, rows, unreadable: Number(scalar(database, "SELECT unreadable FROM progress")) };
}

export const usageHandlers: Handlers<typeof usageCommands, Installation> = {
  async usage({ by = "model", projects }, installation) {
    const { config } = await loadUserConfig(installation);
    return withDatabase(installation, (database) => summarise(database, by, projects, config.currency.code));
  },
};
