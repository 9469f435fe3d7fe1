import type { Fields, Level, Price, Traits } from "../preset.ts";

export const MILLION = 1_000_000;
export const LOW_TO_MAX: Level[] = ["low", "medium", "high", "xhigh", "max"];
export const LOW_HIGH_MAX: Level[] = ["low", "high", "max"];
export const BUDGETS = { low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 32_768 };

/** Dollars per million tokens. The presets have the prices listed in December 2026. */
export function usd(input: number, output: number, cacheRead: number, cacheWrite?: number): Price {
  return { input, output, cacheRead, cacheWrite };
}

export function claude(price: Price): Traits {
  return { context: MILLION, output: 128_000, price };
}

export function adaptive(level: Level | undefined, thinking?: Fields): Fields {
  if (level === "none") return { thinking: { type: "disabled" } };
  return {
    thinking: { type: "adaptive", display: "summarized", ...thinking },
    output_config: level && { effort: level },
  };
}
