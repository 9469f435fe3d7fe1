import type { Preset } from "../preset.ts";
import { MILLION, usd } from "./common.ts";

export const qwen: Preset = {
  protocol: "chat",
  baseUrl: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
  chinaUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1",
  otherHosts: /\.maas\.aliyuncs\.com$/,
  keyVariables: ["DASHSCOPE_API_KEY"],
  strong: "qwen4-max",
  fast: "qwen3.8-flash",
  traits: {
    reasoning: (level) =>
      level === "none"
        ? { enable_thinking: false }
        : { enable_thinking: true, preserve_thinking: true, reasoning_effort: level },
  },
  models: {
    "qwen4-max": {
      context: MILLION,
      output: 131_072,
      levels: ["none", "low", "high", "xhigh"],
      price: usd(1.5, 4.5, 0.075),
    },
    "qwen3.8-flash": {
      context: MILLION,
      output: 131_072,
      levels: ["none", "low", "medium", "xhigh"],
      price: usd(0.15, 0.47, 0.016),
    },
  },
  errors: { quota: /Arrearage/, throttle: /^429 .*insufficient_quota/s },
};
