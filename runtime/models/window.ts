import type { ModelRequest } from "./model.ts";
import { imagesIn, type Target } from "./target.ts";
import { type Piece, sizeOf } from "./wire/body.ts";

/** On the low side of what tokenisers manage, so that estimates run high. */
const BYTES_PER_TOKEN = 3;
const IMAGE_TOKENS = 1600;
const LEAST_OUTPUT = 1024;

export interface PromptSize {
  bytes: number;
  /** An estimate. */
  tokens: number;
  /** The part of it that the provider has already counted. */
  counted: { bytes: number; tokens: number };
}

export interface Gauge {
  measure(request: ModelRequest, prompt: Piece[]): PromptSize;
  /** Takes the provider's count, so that only what is added afterwards needs guessing. */
  correct(request: ModelRequest, size: PromptSize, tokens: number): void;
}

export function createGauge(target: Target): Gauge {
  const counts = new Map<string, PromptSize["counted"]>();
  return {
    measure({ cacheKey, messages }, prompt) {
      let bytes = sizeOf(prompt);
      for (const message of messages) {
        if (message.role === "assistant" || !message.images) continue;
        for (const { data } of imagesIn(target, message)) bytes += IMAGE_TOKENS * BYTES_PER_TOKEN - data.length;
      }
      const last = counts.get(cacheKey);
      const counted = last && last.bytes <= bytes ? last : { bytes: 0, tokens: 0 };
      return { bytes, counted, tokens: counted.tokens + Math.ceil((bytes - counted.bytes) / BYTES_PER_TOKEN) };
    },
    correct({ cacheKey }, { bytes }, tokens) {
      counts.set(cacheKey, { bytes, tokens });
    },
  };
}

/** Many providers refuse a request whose input and output cap together pass the window. */
export function clampOutput(wanted: number, context: number, { tokens }: PromptSize): number {
  return Math.min(wanted, Math.max(context - tokens, LEAST_OUTPUT));
}
