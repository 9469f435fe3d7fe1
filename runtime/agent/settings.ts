import * as z from "zod";
import { MODES } from "../protocol/choices.ts";

export const agentSettings = {
  append_system_prompt: z.string().optional().describe("Text added to the system prompt"),
  add_dirs: z
    .array(z.string())
    .default([])
    .describe("Further folders of the workspace; in a project's file, relative to its root"),
  direct_tools: z.array(z.string()).default([]).describe("Tools to offer directly, not behind the gateway"),
  tools: z.array(z.string()).min(1).optional().describe("The only built-in tools that the model may use; else all"),
  mode: z.enum(MODES).default("code").describe("The [mode](modes.md) that a session starts in"),
  verify: z
    .array(z.string().min(1))
    .max(10)
    .default([])
    .describe("Up to ten commands that must pass before a task is done"),
  repairs: z.int().min(0).default(2).describe("How often a failing check goes back to the model"),
  worker_first: z.string().min(1).optional().describe("A model that tries first, when there are checks"),
  limits: z
    .strictObject({
      max_steps: z.int().positive().optional().describe("Steps in one task"),
      max_cost: z.number().positive().optional().describe("Cost of one task, in `currency.code`"),
      timeout: z.number().positive().optional().describe("Seconds for one task"),
    })
    .prefault({}),
};
