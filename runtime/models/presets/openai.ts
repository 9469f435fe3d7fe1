import type { Preset, Price, Traits } from "../preset.ts";
import { LOW_TO_MAX, usd } from "./common.ts";

function gpt(price: Price): Traits {
  const above = { tokens: 272_000, input: 2, output: 1.5 };
  return { context: 272_000, output: 128_000, levels: LOW_TO_MAX, price: { ...price, above } };
}

export const openai: Preset = {
  protocol: "responses",
  baseUrl: "https://api.openai.com/v1",
  keyVariables: ["OPENAI_API_KEY"],
  strong: "gpt-6.2-sol",
  fast: "gpt-6-luna",
  traits: { cacheKey: { field: "prompt_cache_key" } },
  families: [
    [
      /^(gpt-[5-9]|o\d)/,
      { fixedTemperature: true, reasoning: (effort) => ({ reasoning: { effort, summary: "auto" } }) },
    ],
    [/^(gpt-5|o\d)/, { levels: ["low", "medium", "high"] }],
    [/^gpt-5\.[2-5]/, { levels: ["none", "low", "medium", "high", "xhigh"] }],
    [/^gpt-5(\.\d)?-pro/, { levels: ["high"] }],
    [/^gpt-(5\.6|[6-9])/, { levels: LOW_TO_MAX }],
    [/^gpt-[5-9]/, { context: 272_000 }],
    [/^gpt-[34]/, { reasoning: () => ({ include: undefined }) }],
  ],
  models: {
    "gpt-6.2-sol": gpt(usd(2, 10, 0.1, 2.5)),
    "gpt-6.3-astra": gpt(usd(8, 40, 0.4, 10)),
    "gpt-6.2-astra": gpt(usd(8, 40, 0.4, 10)),
    "gpt-6.1-sol": gpt(usd(2, 10, 0.1, 2.5)),
    "gpt-6.1-terra": { ...gpt(usd(1, 5, 0.05, 1.25)), levels: ["none", ...LOW_TO_MAX] },
    "gpt-6-luna": { ...gpt(usd(0.1, 0.5, 0.01, 0.125)), levels: ["none", ...LOW_TO_MAX] },
  },
  alternatives: {
    chat: { traits: { systemRole: "developer", outputField: "max_completion_tokens" } },
  },
};
