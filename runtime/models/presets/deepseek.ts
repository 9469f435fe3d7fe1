import type { Preset, Price, Traits } from "../preset.ts";
import { LOW_HIGH_MAX, MILLION, usd } from "./common.ts";

function withPeakHours(price: Price): Traits {
  const morning: [number, number] = [9, 12];
  return { output: 384_000, price: { ...price, peak: { utcOffset: 8, hours: [morning, [14, 18]], otherwise: 0.5 } } };
}

export const deepseek: Preset = {
  protocol: "chat",
  baseUrl: "https://api.deepseek.com",
  keyVariables: ["DEEPSEEK_API_KEY"],
  strong: "deepseek-v4-pro",
  fast: "deepseek-flash",
  traits: {
    context: MILLION,
    levels: ["none", ...LOW_HIGH_MAX],
    alwaysReasoningContent: true,
    reasoning: (level) =>
      level === "none"
        ? { thinking: { type: "disabled" } }
        : { thinking: { type: "enabled" }, reasoning_effort: level },
  },
  models: {
    "deepseek-v4-pro": { ...withPeakHours(usd(1.32, 3.96, 0.044)), images: false, levels: ["none", "high", "max"] },
    "deepseek-flash": withPeakHours(usd(0.3, 1.2, 0.006)),
  },
};
