import type { Preset } from "../preset.ts";

export const llamaCpp: Preset = {
  protocol: "chat",
  baseUrl: "http://localhost:8080/v1",
  keyVariables: [],
  // A server with one model answers to any name.
  strong: "default",
  start: "llama-server --jinja -m MODEL.gguf",
  traits: {
    context: 32_768,
    reasoning: (level) => ({ chat_template_kwargs: level && { enable_thinking: level !== "none" } }),
  },
};
