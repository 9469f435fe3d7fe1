import * as z from "zod";
import type { CommandTable } from "./command.ts";

const decision = z.enum(["allow", "always", "deny"]);

export const approvalRequested = z.object({
  type: z.literal("approval_requested"),
  id: z.string().describe("Unique across sessions"),
  callId: z.string(),
  tool: z.string(),
  title: z.string(),
  reasons: z.array(z.string()).describe("Why it asks"),
  command: z.string().optional(),
  diff: z.string().optional().describe("Unified"),
  rules: z.array(z.string()).describe("What `always` would remember; empty when it cannot be remembered"),
});

export const approvalEvents = [
  approvalRequested,
  z.object({
    type: z.literal("approval_resolved"),
    id: z.string(),
    decision,
    by: z.enum(["user", "nobody", "interrupt"]),
    reason: z.string().optional(),
  }),
  z.object({ type: z.literal("rules_remembered"), rules: z.array(z.string()) }),
] as const;

export const approvalAnswer = z.object({
  id: z.string(),
  decision,
  scope: z.enum(["session", "project"]).optional().describe("How long `always` holds; the session by default"),
  reason: z.string().optional().describe("Passed to the model"),
});
export type ApprovalAnswer = z.infer<typeof approvalAnswer>;

export const denial = z.object({
  tool: z.string(),
  title: z.string(),
  reason: z.string(),
  remedy: z.string().optional().describe("The flag that would allow it; set when nobody could be asked"),
});
export type Denial = z.infer<typeof denial>;

export const approvalCommands = {
  approve: {
    summary: "Answer an approval request",
    remote: {
      fields: { decision: { needs: "approvals", unless: "deny" }, scope: { needs: "rules", unless: "session" } },
    },
    input: approvalAnswer,
    output: z.object({}),
  },
  permissions: {
    summary: "The tier and the rules in force",
    remote: true,
    input: z.object({}),
    output: z.object({
      tier: z.string(),
      allow: z.array(z.string()),
      ask: z.array(z.string()),
      deny: z.array(z.string()),
    }),
    query: true,
  },
} satisfies CommandTable;
