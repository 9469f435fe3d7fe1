import type { Preset } from "./preset.ts";
import { anthropic } from "./presets/anthropic.ts";
import { deepseek } from "./presets/deepseek.ts";
import { gemini } from "./presets/gemini.ts";
import { kimi } from "./presets/kimi.ts";
import { llamaCpp } from "./presets/llama-cpp.ts";
import { minimax } from "./presets/minimax.ts";
import { ollama } from "./presets/ollama.ts";
import { openai } from "./presets/openai.ts";
import { openrouter } from "./presets/openrouter.ts";
import { qwen } from "./presets/qwen.ts";
import { siliconflow } from "./presets/siliconflow.ts";
import { zhipu } from "./presets/zhipu.ts";

/** With no provider named, the first whose key is set is used. */
export const PRESETS: Readonly<Record<string, Preset>> = {
  anthropic,
  openai,
  deepseek,
  qwen,
  kimi,
  zhipu,
  siliconflow,
  minimax,
  openrouter,
  gemini,
  ollama,
  "llama.cpp": llamaCpp,
  "openai-compatible": { protocol: "chat", keyVariables: [] },
};
