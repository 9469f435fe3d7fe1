export type ProtocolName = "chat" | "responses" | "messages";

export type Fields = Record<string, unknown>;

/** Per million tokens. Cached tokens cost the same as other input unless they have a price. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Factors for the whole request once its input passes `tokens`. */
  above?: { tokens: number; input: number; output: number };
  /** Outside these weekday hours (from, until) the price is multiplied by `otherwise`. */
  peak?: { utcOffset: number; hours: [number, number][]; otherwise: number };
}

/** Levels of reasoning, as providers spell them. */
export type Level = "none" | "low" | "medium" | "high" | "xhigh" | "max";

/** What is known of a model. Each trait can be given for a whole provider, a family or one model. */
export interface Traits {
  context?: number;
  /** The most that it can write in one reply. */
  output?: number;
  images?: boolean;
  /** In US dollars. */
  price?: Price;
  /** The levels that it accepts; any, when absent. */
  levels?: Level[];
  /** The request fields that ask for a level, or for the default when there is none. */
  reasoning?(level: Level | undefined, maxOutput: number | undefined): Fields;
  /** Rejects any temperature but its own. */
  fixedTemperature?: boolean;
  /** Sent with every request that offers tools. */
  toolsBody?: Fields;
  headers?: Record<string, string>;
  /** Caches nothing unless the request marks it. */
  cacheMarks?: boolean;
  /** Carries the conversation's cache key. */
  cacheKey?: { field: string } | { header: string };
  /** Messages: streams a call's arguments only when the tool asks. */
  eagerArguments?: boolean;
  /** Chat: wants `reasoning_content` on every assistant message, empty if there was none. */
  alwaysReasoningContent?: boolean;
  /** Chat: refuses two user messages with no plain reply between them. */
  strictTurns?: boolean;
  /** Chat: the `extra_content` to give a call that another model made. */
  foreignCallExtra?: Fields;
  /** Chat: is translated for Gemini, where a result names its tool and no text is empty. */
  geminiParts?: boolean;
  /** Chat: the role of the system prompt and the name of the output cap. */
  systemRole?: string;
  outputField?: string;
  /** Chat: `completion_tokens` leaves reasoning out. */
  outputFromTotal?: boolean;
  /** Chat: `usage.cost` is the bill in US dollars. */
  reportsCost?: boolean;
  /** May answer a prompt that is over its window, having read only part. */
  acceptsOverflow?: boolean;
  /** `typed` wants a type on every property and nothing beside `$ref`; `openapi` knows only a few keywords. */
  schemas?: "typed" | "openapi";
}

export interface Preset {
  protocol: ProtocolName;
  baseUrl?: string;
  chinaUrl?: string;
  /** Further host names that belong to the provider, and so may be sent its key. */
  otherHosts?: RegExp;
  /** Empty for a server that needs no key. */
  keyVariables: string[];
  /** The default model, and the one for quick side jobs. */
  strong?: string;
  fast?: string;
  /** How to start a server that runs on the user's own machine. */
  start?: string;
  traits?: Traits;
  /** Apply, in order, to every id that they match. */
  families?: [RegExp, Traits][];
  models?: Record<string, Traits>;
  /** Where and how it speaks a protocol other than its usual one. */
  alternatives?: Partial<Record<ProtocolName, { path?: string; traits: Traits }>>;
  /** Tested against an error's status and body, ahead of the general rules. */
  errors?: { quota?: RegExp; throttle?: RegExp; overflow?: RegExp };
}
