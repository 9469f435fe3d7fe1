import { createParser, type EventSourceMessage } from "eventsource-parser";
import { LONGEST_TIMER_MS } from "../../support/abort.ts";
import { isTable, parseJson } from "../../support/json.ts";
import { decode } from "../../support/text.ts";
import type { Target } from "../target.ts";
import { join } from "./body.ts";
import type { Draft, Ending, Post, Protocol, Reader } from "./protocol.ts";
import { Refusal } from "./refusal.ts";

/** A stream that went quiet, or that broke off or made no sense. */
export class StreamError extends Error {
  readonly problem: "first_byte" | "idle" | "broken" | "garbled" | "endless";

  constructor(problem: StreamError["problem"], message: string) {
    super(message);
    this.problem = problem;
  }
}

/** Far beyond the longest reply, even at one token an event. */
const MAX_STREAM_BYTES = 256 * 2 ** 20;
const KEPT_BYTES = 64 * 2 ** 10;

/** Sends one request and reads its reply into `draft`. */
export async function streamReply(
  protocol: Protocol,
  limits: Target["limits"],
  post: Post,
  draft: Draft,
): Promise<Ending> {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(post.signal.reason);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const expectBytes = (problem: "first_byte" | "idle"): void => {
    const seconds = limits[`${problem}_timeout`];
    const what = problem === "idle" ? "The reply stalled" : "No reply began";
    const expire = (): void =>
      controller.abort(new StreamError(problem, `${what} for ${seconds} s (requests.${problem}_timeout)`));
    clearTimeout(timer);
    timer = setTimeout(expire, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  };

  post.signal.throwIfAborted();
  post.signal.addEventListener("abort", interrupt);
  // Headers do not count as the first byte: local servers send them before reading the prompt.
  expectBytes("first_byte");
  try {
    const response = await protocol.sdk.post({ ...post, signal: controller.signal });
    const opening: Uint8Array[] = [];
    let size = 0;
    const reader = protocol.reader(draft);
    const events = eventSink(reader);
    // Keep-alive comments never become events, so liveness is judged on the bytes.
    const source = response.body?.getReader();
    for (let read = await source?.read(); read?.value; read = await source?.read()) {
      expectBytes("idle");
      if (size < KEPT_BYTES) opening.push(read.value);
      size += read.value.length;
      if (size > MAX_STREAM_BYTES) throw new StreamError("endless", "The reply passed 256 MB");
      events.feed(read.value);
      if (events.ended) await source?.cancel();
    }
    const { started, ended } = events;
    const plain = started ? "" : decode(join(opening)).trim();
    if (!opensStream(plain)) throw new Refusal(parseJson(plain) ?? plain, response.status);
    const ending = started && understood(() => reader.finish(ended === "done"));
    if (!ending) throw new StreamError("broken", "The stream ended before the reply did");
    return ending;
  } catch (error) {
    const cause = controller.signal.aborted ? controller.signal.reason : error;
    controller.abort();
    throw cause;
  } finally {
    clearTimeout(timer);
    post.signal.removeEventListener("abort", interrupt);
  }
}

/** True of whatever part of a first event or comment may have arrived. */
function opensStream(text: string): boolean {
  return [":", "data:", "event:", "id:", "retry:"].some((field) => field.startsWith(text.slice(0, field.length)));
}

/** Readers trust the protocol's shapes, so an event of another shape surfaces as a `TypeError`. */
function understood<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new StreamError("garbled", `The stream does not follow the protocol (${error.message})`);
  }
}

interface EventSink {
  started: boolean;
  /** By `[DONE]`, or by the protocol's own last event. */
  ended?: "done" | "last";
  feed(bytes: Uint8Array): void;
}

/** The SDKs' own readers copy bytes and await several promises for each event, which takes most of a fast reply's CPU. */
function eventSink(reader: Reader): EventSink {
  const decoder = new TextDecoder();
  const parser = createParser({ onEvent });
  const sink: EventSink = { started: false, feed: (bytes) => parser.feed(decoder.decode(bytes, { stream: true })) };

  function onEvent({ event, data }: EventSourceMessage): void {
    if (sink.ended || !data.trim()) return;
    sink.started = true;
    if (data.startsWith("[DONE]")) {
      sink.ended = "done";
      return;
    }
    const fields = parseJson(data);
    if (event === "error") throw new Refusal(fields ?? data);
    if (event === "ping" && !isTable(fields)) return;
    if (!isTable(fields)) throw new StreamError("garbled", "The stream held an event that is not JSON");
    if (fields.error || fields.type === "error") throw new Refusal(fields);
    if (understood(() => reader.take(fields))) sink.ended = "last";
  }
  return sink;
}
