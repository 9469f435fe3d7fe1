import type { Host } from "../../ports/host.ts";
import type { ToolCall, ToolSpec } from "../../protocol/messages.ts";
import { LONGEST_TIMER_MS } from "../../support/abort.ts";
import type { Usage } from "../cost.ts";
import type { ModelReply, ModelRequest } from "../model.ts";
import type { Fields, Level } from "../preset.ts";
import type { Target } from "../target.ts";
import type { Piece } from "./body.ts";

export interface Post {
  url: string;
  headers: Record<string, string>;
  body: Uint8Array<ArrayBuffer>;
  signal: AbortSignal;
}

/** A vendor's SDK, reduced to what asking for one reply takes. */
export interface Sdk {
  /** Rejects with a `Refusal` for any status but success. */
  post(request: Post): Promise<Response>;
}

type Posted = { path: string } & Partial<Record<"body" | "signal" | "headers", unknown>>;

/**
 * In place of an SDK's `buildRequest`, which adds headers from the environment whatever the host: OPENAI_ORG_ID,
 * ANTHROPIC_CUSTOM_HEADERS and the like. Tiller keeps its own time, but the SDKs insist on a limit.
 */
export function asPosted<Init>({ path, body, signal, headers }: Posted): { req: Init; url: string; timeout: number } {
  return { req: { method: "POST", body, signal, headers } as Init, url: path, timeout: LONGEST_TIMER_MS };
}

/** A reply as it streams in. */
export interface Draft {
  readonly usage: Usage;
  addText(text: string): void;
  addReasoning(text: string): void;
  /** Gives the call another id if its own is missing, unsafe or taken. */
  addCall(call: Partial<ToolCall>): ToolCall;
  readonly text: string;
  readonly reasoning: string;
}

export interface Ending {
  stop: ModelReply["stop"];
  /** What must go back to this model besides the text and the calls. */
  replay?: unknown;
}

export interface Reader {
  /** True once the stream has nothing more to say. Throws a `Refusal` for an error that came as an event. */
  take(event: Fields): boolean;
  /** Undefined when the stream ended early. `done` tells whether it closed with `[DONE]`. */
  finish(done: boolean): Ending | undefined;
}

/** How one model is spoken to. Made once for each model, so it may cache. */
export interface Protocol {
  path: string;
  sdk: Sdk;
  tool(tool: ToolSpec): Fields;
  /** The body's members that hold the system prompt and the messages. */
  conversation(request: ModelRequest): Piece[];
  /** The output cap to send when the user has set none. */
  defaultOutput: number | undefined;
  /** Asks for reasoning where the preset has no way of its own. */
  reasoning(level: Level): Fields;
  fields(maxOutput: number | undefined): Fields;
  reader(draft: Draft): Reader;
}

export type CreateProtocol = (host: Host, target: Target) => Protocol;

/** Enough for any one step. Asking for a model's maximum only uses up its window and rate limit. */
export const USUAL_OUTPUT = 64_000;
