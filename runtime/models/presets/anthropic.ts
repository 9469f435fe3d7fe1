import type { Fields, Level, Preset } from "../preset.ts";
import { adaptive, BUDGETS, claude, LOW_TO_MAX, MILLION, usd } from "./common.ts";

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
    [/^claude-[a-z]+-(4-[7-9]|[5-9])/, { context: MILLION, levels: ["none", ...LOW_TO_MAX], fixedTemperature: true }],
    [/^claude-[a-z]+-[5-9]/, { output: 128_000, reasoning: (level) => adaptive(level) }],
    [/^claude-(fable|mythos)-/, { levels: LOW_TO_MAX }],
    [
      /^claude-[a-z]+-(5-[1-9]\b|[6-9])/,
      {
        levels: LOW_TO_MAX,
        // Thinking is bound to all that came before it. After a rewrite, lose the block and not the request.
        headers: { "anthropic-beta": "thinking-binding-controls-2026-08-01" },
        reasoning: (level) => adaptive(level, { block_binding: { prefix_mismatch_behavior: "drop_block" } }),
      },
    ],
  ],
  models: {
    "claude-opus-5-6": claude(usd(4, 20, 0.2, 5)),
    "claude-sonnet-5-6": claude(usd(2, 10, 0.1, 2.5)),
    "claude-haiku-5-5": {
      ...claude({ ...usd(0.1, 0.5, 0.01, 0.125), above: { tokens: 100_000, input: 5, output: 5 } }),
      levels: ["none", ...LOW_TO_MAX],
    },
    "claude-fable-5-2": claude(usd(8, 40, 0.2, 10)),
    "claude-fable-5-1": claude(usd(10, 50, 0.25, 12.5)),
    "claude-opus-5-5": claude(usd(4, 20, 0.2, 5)),
    "claude-sonnet-5-5": claude(usd(2, 10, 0.1, 2.5)),
    "claude-opus-5": claude(usd(5, 25, 0.5, 6.25)),
    "claude-sonnet-5": claude(usd(2, 10, 0.2, 2.5)),
    "claude-opus-4-8": claude(usd(5, 25, 0.5, 6.25)),
    "claude-sonnet-4-6": claude(usd(3, 15, 0.3, 3.75)),
    "claude-haiku-4-5": { output: 64_000, price: usd(1, 5, 0.1, 1.25) },
  },
};
