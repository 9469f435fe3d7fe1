import type { SessionEvent } from "@tiller/runtime/protocol/events";
import { messageOf } from "@tiller/runtime/support/errors";
import { encode } from "@tiller/runtime/support/text";
import { CAUGHT_UP, HEARTBEAT_MS } from "../stream-marks.ts";
import type { Gateway } from "./gateway.ts";

/** What may wait for one reader, in characters, besides the event that crosses the line. */
const BACKLOG = 256 << 10;

/** Catching up ends with these, so they must not put a reader behind again. */
const ENDS_REPLAY: SessionEvent["type"][] = ["still_waiting", "reply_so_far"];

export interface StreamRequest {
  session: string;
  after: number;
  /** Ends the stream when it aborts, and is aborted when the stream ends. */
  exchange: AbortController;
  /** Ends the stream with this turn's result. */
  turn?: number;
  onLeft?(): void;
}

function frame(event: SessionEvent): string {
  return `${"seq" in event ? `id: ${event.seq}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

/**
 * One reader's events. A reader that falls behind is simply not listened for: once it has taken its backlog,
 * it continues from the log. So it misses passing events, but never a stored one.
 */
class Feed {
  readonly #gateway: Gateway;
  readonly #request: StreamRequest;
  readonly #heartbeat = setInterval(() => this.#backlog === "" && this.#push(":\n\n"), HEARTBEAT_MS);
  #last: number;
  #backlog = "";
  #state: "replaying" | "live" | "behind" | "ended" = "behind";
  #announced = false;
  #unsubscribe: (() => void) | undefined;
  #wake: (() => void) | undefined;

  constructor(gateway: Gateway, request: StreamRequest) {
    this.#gateway = gateway;
    this.#request = request;
    this.#last = request.after;
    request.exchange.signal.addEventListener("abort", this.leave);
  }

  async listen(): Promise<void> {
    const { session, turn, exchange } = this.#request;
    const { context, sessions } = this.#gateway;
    this.#state = "replaying";
    this.#unsubscribe = await context.client.subscribe(session, {
      after: this.#last,
      onEvent: (event) => this.#hear(event),
      hasEnough: () => this.#state !== "replaying",
    });
    if (exchange.signal.aborted) this.leave();
    if (this.#state !== "replaying") return this.#unsubscribe();
    if (turn !== undefined && sessions.activityOf(session)?.turn !== turn) {
      return this.#pass({
        type: "turn_lost",
        reason: `Turn ${turn} is not running here, and its result is not in the log.`,
      });
    }
    this.#state = "live";
    if (!this.#announced) this.#push(`: ${CAUGHT_UP}\n\n`);
    this.#announced = true;
  }

  /** Everything that waits, or undefined at the end. */
  async take(): Promise<string | undefined> {
    while (this.#backlog === "" && this.#state !== "ended") {
      if (this.#state === "behind") {
        // In memory, the log need not be read again for each portion.
        await this.#gateway.sessions.tryHold(this.#request.session);
        if (this.#state === "behind") await this.listen();
      } else {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    }
    const text = this.#backlog;
    this.#backlog = "";
    return text || undefined;
  }

  readonly leave = (): void => {
    if (this.#state === "ended") return;
    this.#request.onLeft?.();
    this.end();
  };

  end(): void {
    clearInterval(this.#heartbeat);
    this.#stop("ended");
    this.#request.exchange.abort();
  }

  #hear(event: SessionEvent): void {
    if (this.#state === "behind" || this.#state === "ended") return;
    // Another process wrote to the session while it was out of memory.
    if ("seq" in event && this.#state === "live" && event.seq > this.#last + 1) this.#stop("behind");
    else this.#pass(event);
  }

  #pass(event: SessionEvent): void {
    if ("seq" in event) this.#last = event.seq;
    this.#push(frame(event));
    const { turn } = this.#request;
    const isOver = event.type === "turn_lost" || (event.type === "result" && event.turn === turn);
    if (turn !== undefined && isOver) this.end();
    else if (this.#backlog.length >= BACKLOG && !ENDS_REPLAY.includes(event.type)) this.#stop("behind");
  }

  #push(text: string): void {
    this.#backlog += text;
    this.#wake?.();
  }

  #stop(state: "behind" | "ended"): void {
    this.#state = state;
    this.#unsubscribe?.();
    this.#wake?.();
  }
}

export async function eventStream(gateway: Gateway, request: StreamRequest): Promise<ReadableStream<Uint8Array>> {
  const feed = new Feed(gateway, request);
  await feed.listen().catch((error) => {
    feed.end();
    throw error;
  });
  let cancelled = false;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      // The status has been sent, so a client learns the cause when it reconnects.
      const text = await feed.take().catch((error) => {
        gateway.context.log(`The stream of session ${request.session} ended: ${messageOf(error)}`);
        feed.leave();
      });
      if (cancelled) return;
      if (text) controller.enqueue(encode(text));
      else controller.close();
    },
    cancel() {
      cancelled = true;
      feed.leave();
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
