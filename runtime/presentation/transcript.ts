import type { EventOf, Result, SessionEvent, StoredEvent } from "../protocol/events.ts";
import type { Todo, ToolDetails } from "../protocol/tools.ts";
import { type Card, cardFor } from "./cards.ts";
import { plain } from "./front-end.ts";
import { t } from "./words.ts";

/** The most of a running command's output that is kept for show. */
const LIVE_OUTPUT_LIMIT = 16_000;

interface Speech<Kind> {
  kind: Kind;
  text: string;
  /** The text as it arrived. The list only grows, or is replaced whole, so a view can read just what is new. */
  segments: string[];
}

interface Call {
  kind: "tool";
  tool: string;
  title: string;
  byUser: boolean;
  state: "running" | "done" | "failed" | "denied";
  text: string;
  details: ToolDetails;
}

type Body =
  | Speech<"reply">
  | Speech<"reasoning">
  | Call
  | { kind: "user"; text: string; images: number }
  | { kind: "todos"; todos: Todo[] }
  | ({ kind: "card" } & Card)
  | { kind: "result"; result: Result };

/** `seq` is the last stored event when the item began. `revision` grows whenever the item changes. */
export type Item = Body & { seq: number; turn: number; revision: number };
export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;

export type Pending = EventOf<"approval_requested" | "question_asked">;

/** What a person sees of a session: a fold over its events, which may start anywhere in the log. */
export class Transcript {
  items: Item[] = [];
  /** Approvals and questions that wait for the user, oldest first. */
  pending: Pending[] = [];
  queued: EventOf<"input_queued">[] = [];
  todos: Todo[] = [];
  /** When the running turn began. */
  workingSince: number | undefined;
  retry: { reason: string; attempt: number; at: number } | undefined;
  readonly running = new Map<string, ItemOf<"tool">>();
  readonly jobs = new Set<string>();
  /** Text that has streamed in and is not stored yet. */
  drafts: ItemOf<"reply" | "reasoning">[] = [];
  lastSeq = 0;
  private turn = 0;
  /** What the user said in denying a call, which is shown in place of the words meant for the model. */
  private readonly refusals = new Map<string, string>();

  apply(event: SessionEvent): void {
    if ("seq" in event) {
      this.lastSeq = event.seq;
      const card = cardFor(event);
      this.applyStored(event);
      if (card) this.add({ kind: "card", ...card });
    } else if (event.type === "retrying") {
      this.dropDrafts();
      this.retry = { reason: event.reason, attempt: event.attempt, at: Date.now() + event.waitMs };
    } else if (event.type === "turn_lost") {
      this.endTurn();
      this.add({ kind: "card", level: "error", heading: event.reason });
    } else if (event.type === "reply_so_far") {
      this.replaceDraft("reasoning", event.reasoning);
      this.replaceDraft("reply", event.text);
      this.retry = undefined;
    } else if (event.type === "tool_output") {
      const call = this.running.get(event.callId);
      if (call) revise(call, { text: (call.text + event.text).slice(-LIVE_OUTPUT_LIMIT) });
    } else if (event.type !== "still_waiting") {
      const draft = this.draft(event.type === "text_delta" ? "reply" : "reasoning");
      draft.text += event.text;
      draft.segments.push(event.text);
      draft.revision++;
      this.retry = undefined;
    }
  }

  /** Takes over what a replay cannot know, from another fold of the same session. */
  inherit(other: Transcript): void {
    for (const [id, call] of this.running) revise(call, { text: other.running.get(id)?.text ?? "" });
    for (const id of other.jobs) this.jobs.add(id);
    this.workingSince = other.workingSince ?? this.workingSince;
    this.retry = other.retry;
  }

  lastReply(): string | undefined {
    return this.items.findLast((item) => item.kind === "reply")?.text;
  }

  private applyStored(event: StoredEvent): void {
    switch (event.type) {
      case "turn_started":
        this.turn = event.turn;
        this.workingSince = event.at;
        break;
      case "user_message": {
        const { text, wordsEnd = text.length, images = [] } = event;
        const attached = text.slice(wordsEnd).trim();
        this.unqueue(event.queued);
        this.add({ kind: "user", text: text.slice(0, wordsEnd), images: images.length });
        const heading = t(text.startsWith("/") ? { en: "Sent with it", zh: "一并发送的内容" } : "Attached files");
        if (attached) this.add({ kind: "card", heading, body: [plain(attached)], folded: true });
        break;
      }
      case "input_queued":
        this.queued.push({ ...event, text: event.text.slice(0, event.wordsEnd) });
        break;
      case "input_withdrawn":
        this.unqueue(event.id);
        break;
      case "assistant_message":
        this.settle("reasoning", event.message.reasoning);
        this.settle("reply", event.message.text);
        this.dropDrafts();
        this.workingSince ??= event.at;
        break;
      case "tool_started": {
        const { tool, title, byUser = false } = event;
        const call = this.add({ kind: "tool", tool, title, byUser, state: "running", text: "", details: {} });
        this.running.set(event.callId, call);
        break;
      }
      case "tool_finished":
        this.finishCall(event);
        break;
      case "approval_requested":
      case "question_asked":
        this.pending.push(event);
        break;
      case "approval_resolved":
      case "question_answered":
        if (event.type === "approval_resolved") this.noteRefusal(event);
        this.pending = this.pending.filter(({ id }) => id !== event.id);
        if ("answer" in event && event.answer) this.add({ kind: "user", text: event.answer, images: 0 });
        break;
      case "todos_updated":
        this.todos = event.todos;
        this.add({ kind: "todos", todos: event.todos });
        break;
      case "conversation_rewound":
        this.items = this.items.filter((item) => item.turn < event.turn);
        this.turn = event.turn - 1;
        this.todos = this.items.findLast((item) => item.kind === "todos")?.todos ?? [];
        break;

      case "job_started":
        this.jobs.add(event.id);
        break;

      case "job_ended":
        this.jobs.delete(event.id);
        break;
      case "result":
        this.finishTurn(event);
        break;
    }
  }

  private add<Added extends Body>(body: Added): Extract<Item, { kind: Added["kind"] }> {
    const item: Item = { ...body, seq: this.lastSeq, turn: this.turn, revision: 0 };
    this.items.push(item);
    return item as ItemOf<Added["kind"]>;
  }

  private draft(kind: "reply" | "reasoning"): ItemOf<"reply" | "reasoning"> {
    const known = this.drafts.find((draft) => draft.kind === kind);
    if (known) return known;
    const draft = this.add({ kind, text: "", segments: [] });
    this.drafts.push(draft);
    return draft;
  }

  private replaceDraft(kind: "reply" | "reasoning", text: string): void {
    if (text) revise(this.draft(kind), { text, segments: [text] });
  }

  /** The stored text replaces the streamed one in place, so that a view of it holds still. */
  private settle(kind: "reply" | "reasoning", text: string): void {
    if (!text.trim()) return;
    const item = this.draft(kind);
    revise(item, { text, segments: [text] });
    this.drafts = this.drafts.filter((draft) => draft !== item);
  }

  private dropDrafts(): void {
    for (const draft of this.drafts) this.items.splice(this.items.lastIndexOf(draft), 1);
    this.drafts = [];
    this.retry = undefined;
  }

  private unqueue(id: string | undefined): void {
    this.queued = this.queued.filter((input) => input.id !== id);
  }

  private noteRefusal({ id, decision, by, reason = "" }: EventOf<"approval_resolved">): void {
    const request = this.pending.find((pending) => pending.id === id);
    if (request?.type === "approval_requested" && decision === "deny" && by !== "nobody")
      this.refusals.set(request.callId, reason);
  }

  private finishCall({ callId, text, isError, denial, details = {} }: EventOf<"tool_finished">): void {
    const call = this.running.get(callId);
    const failed = isError || Boolean(details.exitCode);
    const shown = (denial && this.refusals.get(callId)) ?? text;
    if (call) revise(call, { text: shown, details, state: denial ? "denied" : failed ? "failed" : "done" });
    this.running.delete(callId);
  }

  private finishTurn(result: Result): void {
    // A fold that began inside this turn learns its number only now.
    if (this.turn === 0) for (const item of this.items) item.turn = result.turn;
    this.turn = result.turn;
    this.endTurn();
    this.add({ kind: "result", result });
  }

  private endTurn(): void {
    for (const call of this.running.values()) revise(call, { state: "failed" });
    this.running.clear();
    this.refusals.clear();
    this.drafts = [];
    this.pending = [];
    this.workingSince = undefined;
    this.retry = undefined;
  }
}

function revise<Changed extends Item>(item: Changed, change: Partial<Changed>): void {
  Object.assign(item, change, { revision: item.revision + 1 });
}
