import type { Preset } from "../preset.ts";

export const ollama: Preset = {
  protocol: "chat",
  baseUrl: "http://localhost:11434/v1",
  keyVariables: [],
  start: "OLLAMA_CONTEXT_LENGTH=64000 ollama serve",
  traits: { context: 32_768, levels: ["none", "low", "medium", "high"] },
};
