import type { Preset } from "../preset.ts";
import { adaptive, LOW_TO_MAX, MILLION, usd } from "./common.ts";

export const minimax: Preset = {
  protocol: "messages",
  baseUrl: "https://api.minimax.io/anthropic",
  chinaUrl: "https://api.minimaxi.com/anthropic",
  keyVariables: ["MINIMAX_API_KEY"],
  strong: "MiniMax-M4",
  fast: "MiniMax-M3.1-Flash",
  traits: { levels: LOW_TO_MAX, reasoning: (level) => adaptive(level) },
  models: {
    "MiniMax-M4": { context: MILLION, output: 262_144, price: usd(0.8, 3.1, 0.05) },
    "MiniMax-M3.1-Flash": { context: MILLION, output: 524_288, price: usd(0.15, 0.6, 0.015) },
  },
  alternatives: { chat: { path: "/v1", traits: { reasoning: () => ({ reasoning_split: true }) } } },
  errors: { quota: /(code":|\()1008\b/, throttle: /(code":|\()1002\b/ },
};
