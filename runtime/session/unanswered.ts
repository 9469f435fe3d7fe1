import type { EventOf, SessionEvent } from "../protocol/events.ts";

type Asked = EventOf<"approval_requested" | "question_asked">;

/** Each session's open approvals and questions, for a listener that returns from a later place in the log. */
export class Unanswered {
  readonly #bySession = new Map<string, Asked[]>();

  hear(session: string, event: SessionEvent): void {
    const open = this.#bySession.get(session) ?? [];
    if (event.type === "approval_requested" || event.type === "question_asked")
      this.#bySession.set(session, [...open, event]);
    if (event.type === "approval_resolved" || event.type === "question_answered") {
      const rest = open.filter(({ id }) => id !== event.id);
      this.#bySession.set(session, rest);
    }
    if (event.type === "result" || event.type === "turn_lost") this.#bySession.delete(session);
  }

  /** Those that a replay from `after` leaves out. */
  upTo(session: string, after: number): EventOf<"still_waiting"> | undefined {
    const requests = this.#bySession.get(session)?.filter(({ seq }) => seq <= after) ?? [];
    return requests.length > 0 ? { type: "still_waiting", requests } : undefined;
  }
}
