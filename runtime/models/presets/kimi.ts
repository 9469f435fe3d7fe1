import type { Preset } from "../preset.ts";
import { LOW_HIGH_MAX, usd } from "./common.ts";

export const kimi: Preset = {
  protocol: "chat",
  baseUrl: "https://api.moonshot.ai/v1",
  chinaUrl: "https://api.moonshot.cn/v1",
  keyVariables: ["MOONSHOT_API_KEY"],
  strong: "kimi-k3.1-pro",
  fast: "kimi-k2.7-code",
  traits: { levels: LOW_HIGH_MAX, fixedTemperature: true, alwaysReasoningContent: true, schemas: "typed" },
  families: [[/^kimi-k2/, { reasoning: () => ({}) }]],
  models: {
    "kimi-k3.1-pro": { context: 1_048_576, output: 1_048_576, price: usd(2, 10, 0.2) },
    "kimi-k2.7-code": { context: 262_144, output: 262_144, price: usd(0.95, 4, 0.19) },
  },
  errors: { quota: /^403 |exceeded_current_quota_error/ },
};
