import type { Preset } from "../preset.ts";
import { claude, LOW_HIGH_MAX, LOW_TO_MAX, MILLION, usd } from "./common.ts";

export const openrouter: Preset = {
  protocol: "chat",
  baseUrl: "https://openrouter.ai/api/v1",
  keyVariables: ["OPENROUTER_API_KEY"],
  strong: "anthropic/claude-sonnet-5.6",
  fast: "deepseek/deepseek-v4.1-flash",
  traits: {
    reportsCost: true,
    cacheKey: { header: "x-session-id" },
    reasoning: (effort) => ({ reasoning: effort && { effort } }),
  },
  families: [
    [/^~?anthropic\//, { cacheMarks: true }],
    [/^anthropic\/claude-[a-z]+-[5-9]/, { context: MILLION, levels: LOW_TO_MAX, fixedTemperature: true }],
    [/^~?deepseek\//, { alwaysReasoningContent: true }],
    [/^~?google\/gemini/, { context: 1_048_576, levels: ["low", "medium", "high"], schemas: "openapi" }],
    [/^~?moonshotai\//, { schemas: "typed" }],
  ],
  models: {
    "anthropic/claude-sonnet-5.6": claude(usd(2, 10, 0.1, 2.5)),
    "deepseek/deepseek-v4.1-flash": { context: MILLION, levels: ["none", ...LOW_HIGH_MAX] },
  },
  errors: { throttle: /in_flight_budget_exhausted/ },
};
