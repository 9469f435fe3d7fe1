import type { Preset } from "../preset.ts";
import { LOW_HIGH_MAX, MILLION, usd } from "./common.ts";

export const zhipu: Preset = {
  protocol: "chat",
  baseUrl: "https://api.z.ai/api/paas/v4",
  chinaUrl: "https://open.bigmodel.cn/api/paas/v4",
  keyVariables: ["ZHIPU_API_KEY", "ZAI_API_KEY"],
  strong: "glm-5.4",
  fast: "glm-5.3-flash",
  traits: {
    levels: LOW_HIGH_MAX,
    toolsBody: { tool_stream: true },
    reasoning: (level) => ({ thinking: { type: "enabled", clear_thinking: false }, reasoning_effort: level }),
  },
  families: [[/^glm-5\.[3-9]/, { context: MILLION, acceptsOverflow: true }]],
  models: {
    "glm-5.4": { output: 131_072, price: usd(1.4, 4.4, 0.26) },
    "glm-5.3-flash": { output: 131_072, price: usd(0.15, 0.5, 0.03) },
  },
  errors: { quota: /"code":"?(1113|1308)\b/, throttle: /"code":"?(1302|1305)\b/, overflow: /"code":"?1261\b/ },
};
