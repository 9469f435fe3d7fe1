import type { FetchLike } from "@modelcontextprotocol/client";
import type { Host } from "../ports/host.ts";
import { TillerError } from "../support/errors.ts";
import { MOST_MESSAGE_MB } from "./limits.ts";

const [CR, LF] = [13, 10];

/** An event stream can last as long as the session, so there the count starts again at each blank line. */
function capped(events: boolean): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(bytes, controller) {
      size += bytes.length;
      if (size > MOST_MESSAGE_MB * 1e6) throw new TillerError("too_large", `It sent over ${MOST_MESSAGE_MB} MB.`);
      const end = events ? bytes.lastIndexOf(LF) : -1;
      if (end > 0 && bytes[bytes[end - 1] === CR ? end - 2 : end - 1] === LF) size = bytes.length - end;
      controller.enqueue(bytes);
    },
  });
}

/** The SDK tests for the global `Response` class, which the host's responses need not be of. */
export function fetchThrough(host: Host, patienceMs?: number): FetchLike {
  return async (url, init) => {
    const signal = init?.signal ?? (patienceMs === undefined ? undefined : AbortSignal.timeout(patienceMs));
    const { body, status, headers, url: reached } = await host.fetch(url, { ...init, signal });
    const events = headers.get("content-type")?.includes("text/event-stream") ?? false;
    const response = new Response(body?.pipeThrough(capped(events)), { status, headers: [...headers] });
    return Object.defineProperty(response, "url", { value: reached });
  };
}
