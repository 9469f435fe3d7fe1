// For `deno check`: what Tiller uses of the Anthropic SDK, whose own declarations would bring Node's types.
// tsc checks against the real ones.

interface RequestOptions {
  path: string;
  body?: unknown;
  signal?: AbortSignal;
  headers?: unknown;
}

export class BaseAnthropic {
  constructor(options: { apiKey: string; maxRetries: number; logLevel: "off"; openTelemetry: boolean });
  buildRequest(options: RequestOptions): Promise<{ req: RequestInit; url: string; timeout: number }>;
  fetchWithTimeout(url: RequestInfo, init: RequestInit | undefined): Promise<Response>;
  post(path: string, options: Omit<RequestOptions, "path">): { asResponse(): Promise<Response> };
}

export class APIError extends Error {
  status?: number;
  headers?: Headers;
  error?: object;
}

export type ContentBlock =
  | { type: "text"; text: string }
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "redacted_thinking"; data: string }
  | { type: "tool_use"; id: string; name: string; input: unknown };

export type RawContentBlockDelta =
  | { type: "text_delta"; text: string }
  | { type: "thinking_delta"; thinking: string }
  | { type: "signature_delta"; signature: string }
  | { type: "input_json_delta"; partial_json: string };

interface MessageDelta {
  stop_reason: string | null;
  stop_details: { explanation: string | null } | null;
}

export type RawMessageStreamEvent =
  | { type: "message_start"; message: { usage: object } }
  | { type: "content_block_start"; index: number; content_block: ContentBlock }
  | { type: "content_block_delta"; index: number; delta: RawContentBlockDelta }
  | { type: "message_delta"; delta: MessageDelta; usage: object }
  | { type: "message_stop" };
