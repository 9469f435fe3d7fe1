import type { Preset } from "../preset.ts";
import { usd } from "./common.ts";

export const gemini: Preset = {
  protocol: "chat",
  baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
  keyVariables: ["GEMINI_API_KEY"],
  strong: "gemini-4-neon",
  fast: "gemini-4-hydrogen",
  traits: {
    context: 1_048_576,
    levels: ["low", "medium", "high"],
    outputFromTotal: true,
    geminiParts: true,
    schemas: "openapi",
    foreignCallExtra: { google: { thought_signature: "skip_thought_signature_validator" } },
  },
  models: {
    "gemini-4-neon": { output: 65_536, price: usd(3, 15, 0.15) },
    "gemini-4-carbon": { output: 65_536, price: usd(4, 20, 0.2) },
    "gemini-3.8-flash": { output: 65_536, price: usd(1.5, 7.5, 0.15) },
    "gemini-4-hydrogen": { output: 65_536, price: usd(1.5, 7.5, 0.075) },
  },
  errors: { quota: /PerDay|per day|limit: 0\b/, throttle: /^429 .*retry in \d/s },
};
