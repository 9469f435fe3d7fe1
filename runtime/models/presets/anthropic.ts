import type { Fields, Level, Preset } from "../preset.ts";
import { adaptive, BUDGETS, claude, LOW_TO_MAX, usd } from "./common.ts";

function budgeted(level: Level | undefined, maxOutput = 0): Fields {
  const budget = level && level !== "none" ? Math.min(BUDGETS[level], Math.floor(maxOutput / 2)) : 0;
  return budget >= 1024 ? { thinking: { type: "enabled", budget_tokens: budget } } : {};
}

export const anthropic: Preset = {
  protocol: "messages",
  baseUrl: "https://api.anthropic.com",
  keyVariables: ["ANTHROPIC_API_KEY"],
  strong: "claude-opus-5-6",
  fast: "claude-haiku-5-5",
  traits: { context: 200_000, cacheMarks: true, reasoning: (level) => (level ? adaptive(level) : {}) },
  families: [
    [/^claude-/, { output: 32_000, eagerArguments: true }],
    [/^claude-(3|\w+-4(-[015])?(-\d{8})?$)/, { reasoning: budgeted }],
    [
      /^claude-[a-z]+-[5-9]/,
      {
        levels: LOW_TO_MAX,
        fixedTemperature: true,
        // Thinking is bound to all that came before it. After a rewrite, lose the block and not the request.
        headers: { "anthropic-beta": "thinking-binding-controls-2026-08-01" },
        reasoning: (level) => adaptive(level, { block_binding: { prefix_mismatch_behavior: "drop_block" } }),
      },
    ],
  ],
  models: {
    "claude-opus-5-6": claude(usd(4, 20, 0.2, 5)),
    "claude-sonnet-5-6": claude(usd(2, 10, 0.1, 2.5)),
    "claude-haiku-5-5": claude({ ...usd(0.1, 0.5, 0.01, 0.125), above: { tokens: 100_000, input: 5, output: 5 } }),
  },
};
