import type { Preset } from "../preset.ts";
import { BUDGETS, MILLION, usd } from "./common.ts";

export const siliconflow: Preset = {
  protocol: "chat",
  baseUrl: "https://api.siliconflow.com/v1",
  chinaUrl: "https://api.siliconflow.cn/v1",
  keyVariables: ["SILICONFLOW_API_KEY"],
  strong: "deepseek-ai/DeepSeek-V4-Pro",
  fast: "deepseek-ai/DeepSeek-V4-Flash",
  traits: {
    reasoning: (level) =>
      level === "none"
        ? { enable_thinking: false }
        : level
          ? { enable_thinking: true, thinking_budget: BUDGETS[level] }
          : {},
  },
  models: {
    "deepseek-ai/DeepSeek-V4-Pro": { context: MILLION, images: false, price: usd(1.74, 3.48, 0.145) },
    "deepseek-ai/DeepSeek-V4-Flash": { context: MILLION, images: false, price: usd(0.14, 0.28, 0.028) },
  },
};
