import type { EventOf, SessionEvent } from "../protocol/events.ts";

const ENDS_DRAFT = new Set<SessionEvent["type"]>(["assistant_message", "retrying", "result", "turn_lost"]);

/** What has streamed of each session's reply and is not stored yet, for whoever starts to listen meanwhile. */
export class Drafts {
  readonly #bySession = new Map<string, EventOf<"reply_so_far">>();

  hear(session: string, event: SessionEvent): void {
    if (ENDS_DRAFT.has(event.type)) this.#bySession.delete(session);
    if (event.type !== "text_delta" && event.type !== "reasoning_delta") return;
    const draft = this.#bySession.get(session) ?? { type: "reply_so_far", reasoning: "", text: "" };
    const part = event.type === "text_delta" ? "text" : "reasoning";
    this.#bySession.set(session, { ...draft, [part]: draft[part] + event.text });
  }

  of(session: string): EventOf<"reply_so_far"> | undefined {
    return this.#bySession.get(session);
  }
}
