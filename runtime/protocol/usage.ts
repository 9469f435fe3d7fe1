import * as z from "zod";
import { USAGE_GROUPS } from "../ledger/groups.ts";
import type { CommandTable } from "./command.ts";

const known = z.number().nullable();

/** One attempt at a model request, however it ended. Null means unknown. */
export const requestRecord = z.object({
  provider: z.string(),
  model: z.string(),
  role: z.string().describe("Who asked: main, reviewer, check and so on"),
  route: z.string().optional().describe("Why it went to this model, unless that is simply the configured one"),
  outcome: z.enum(["ok", "error", "aborted"]),
  inputTokens: known.describe("Cached ones included"),
  cachedTokens: known,
  cacheWriteTokens: known,
  outputTokens: known.describe("Reasoning included"),
  cost: known.describe("In `currency`"),
  currency: z.string(),
  latencyMs: z.number(),
});
export type RequestRecord = z.infer<typeof requestRecord>;

export const usageTotal = z.object({
  requests: z.int(),
  inputTokens: z.int(),
  cachedTokens: z.int(),
  outputTokens: z.int(),
  cost: known.describe("Null when a price is unknown"),
  currency: z.string(),
});
export type UsageTotal = z.infer<typeof usageTotal>;

const usageSummary = usageTotal.extend({
  costs: z.record(z.string(), z.number()).describe("What is known of the cost, by currency"),
  unpriced: z.int().describe("Requests whose cost is unknown"),
});
export type UsageSummary = z.infer<typeof usageSummary>;

export const usageCommands = {
  usage: {
    summary: "Totals from the ledger",
    remote: { lists: "usage" },
    input: z.object({
      by: z.enum(USAGE_GROUPS).optional().describe("Model by default"),
      projects: z.array(z.string()).optional().describe("Count only these, each named by its root"),
    }),
    output: z.object({
      total: usageSummary,
      rows: z.array(usageSummary.extend({ key: z.string() })),
      unreadable: z.int().describe("Lines of the log that were cut short or damaged"),
    }),
    query: true,
  },
} satisfies CommandTable;
