import type { ModelRequest } from "../models/model.ts";
import type { Entry, History } from "../protocol/context.ts";
import type { ToolSpec } from "../protocol/messages.ts";
import type { Todo } from "../protocol/tools.ts";
import type { RequestRecord } from "../protocol/usage.ts";
import type { Fold } from "../session/session.ts";
import { weigh, weighText } from "./weight.ts";

export const OUTCOME_UNKNOWN = "This call was interrupted, outcome unknown. Check the state before repeating it.";
export const NOT_RUN = "Not run: the turn was interrupted first.";
export const MAIN_ROLE = "main";

/** The latest steps, whose output stays whole unless the window forbids it. */
export const INTACT_STEPS = 20;

/** Not the agent's name, which small models take for a label to put before their own replies and calls. */
const [NOTE_START, NOTE_END] = ["<harness>\n", "\n</harness>"];
/** No tokeniser is further than this from the estimate. A figure beyond it is stale, or counts something else. */
const [LEAST_SCALE, MOST_SCALE] = [0.4, 3];

export interface Conversation extends History {
  frozen?: { system: string; tools: ToolSpec[] };
  /** Every call in here is followed by its result, which is a placeholder until the real one is logged. */
  messages: Entry[];
  /** Where the latest reply's placeholders stand, by call id. */
  placeholders: Map<string, number>;
  /** How things stood before each turn; undefined once a compaction has rewritten that. */
  turnStarts: Map<number, { length: number; todos: Todo[] } | undefined>;
  /** The latest note from each source that the model still has. */
  told: Map<string, { text: string }>;
  /** What the user was last asked, and their words until a result takes them. */
  asked: string;
  said?: string;
  /** Of the system prompt and tools, and of the messages. */
  fixedWeight: number;
  weight: number;
  /** How much of both the provider has counted. */
  counted: number;
  /** The weight before each reply. */
  marks: number[];
  /** The weight up to the intact steps after the last rewrite, and the sum of what requests have carried beyond it. */
  settled?: number;
  carried: number;
}

export function note(source: string, text: string, lasting?: boolean): Entry {
  return { role: "user", text: NOTE_START + text + NOTE_END, source, lasting };
}

export function noteText({ text }: Entry): string {
  return text.slice(NOTE_START.length, -NOTE_END.length);
}

export function withoutReasoning(entry: Entry): Entry {
  return entry.role === "assistant" ? { ...entry, reasoning: "", replay: undefined } : entry;
}

/** The weight of the steps that have grown old since the last rewrite. */
export function agedWeight({ marks, settled }: Conversation): number {
  return marks.length < INTACT_STEPS ? 0 : (marks.at(-INTACT_STEPS) ?? 0) - (settled ?? marks[0] ?? 0);
}

/** Tokens in the next request. What the provider has not counted yet is never guessed low. */
export function estimate({ fixedWeight, weight, counted, scale }: Conversation): number {
  return Math.ceil(counted * scale + (fixedWeight + weight - counted) * Math.max(scale, 1));
}

/** The first turn that rewinding to before `turn` drops. */
export function firstDropped({ turnStarts }: Conversation, turn: number): number | undefined {
  return [...turnStarts.keys()].find((started) => started >= turn);
}

function add(state: Conversation, entry: Entry): void {
  if (entry.role === "assistant") state.marks.push(state.weight);
  if (entry.role === "user" && entry.source) state.told.set(entry.source, { text: noteText(entry) });
  state.messages.push(entry);
  state.weight += weigh(entry);
}

function restart(state: Conversation, { messages, todos, scale }: History): void {
  Object.assign(state, { messages: [], marks: [], weight: 0, carried: 0, todos, scale });
  state.placeholders.clear();
  state.told.clear();
  for (const entry of messages) add(state, entry);
  state.counted = state.fixedWeight + state.weight;
  state.settled = state.marks.at(-INTACT_STEPS);
}

function replace(state: Conversation, history: History): void {
  restart(state, history);
  for (const turn of state.turnStarts.keys()) state.turnStarts.set(turn, undefined);
}

function rewind(state: Conversation, turn: number, history: History | undefined): void {
  const start = state.turnStarts.get(firstDropped(state, turn) ?? turn);
  for (const later of state.turnStarts.keys()) if (later >= turn) state.turnStarts.delete(later);
  if (history) replace(state, history);
  else if (start) restart(state, { ...state, messages: state.messages.slice(0, start.length), todos: start.todos });
}

function correct(state: Conversation, { role, outcome, inputTokens }: RequestRecord): void {
  const weight = state.fixedWeight + state.weight;
  if (role !== MAIN_ROLE || outcome !== "ok" || !inputTokens || inputTokens < weight * LEAST_SCALE) return;
  Object.assign(state, { counted: weight, scale: Math.min(inputTokens / weight, MOST_SCALE) });
}

export const conversation: Fold<Conversation> = {
  initial: () => ({
    messages: [],
    todos: [],
    scale: 1,
    placeholders: new Map(),
    turnStarts: new Map(),
    told: new Map(),
    asked: "",
    fixedWeight: 0,
    weight: 0,
    counted: 0,
    marks: [],
    carried: 0,
  }),
  apply(state, event) {
    const { messages, placeholders } = state;
    switch (event.type) {
      case "prompt_frozen":
        // Signed reasoning is bound to the tools that came before it.
        if (state.frozen) restart(state, { ...state, messages: messages.map(withoutReasoning) });
        state.frozen = { system: event.system, tools: event.tools };
        state.fixedWeight = weighText(event.system) + weighText(JSON.stringify(event.tools));
        state.counted = 0;
        break;
      case "turn_started":
        placeholders.clear();
        state.turnStarts.set(event.turn, { length: messages.length, todos: state.todos });
        break;
      case "user_message":
        add(state, { role: "user", text: event.text, images: event.images });
        break;
      case "context_added":
        add(state, note(event.source, event.text, event.lasting));
        break;
      case "assistant_message":
        placeholders.clear();
        state.carried += agedWeight(state);
        add(state, event.message);
        for (const { id } of event.message.calls) {
          placeholders.set(id, messages.length);
          add(state, { role: "tool", callId: id, text: OUTCOME_UNKNOWN, isError: true });
        }
        break;
      case "tool_finished": {
        const { callId, text, images, isError } = event;
        const index = placeholders.get(callId) ?? -1;
        const placeholder = messages[index];
        if (!placeholder) break;
        const result: Entry = { role: "tool", callId, text, images, isError, said: state.said };
        messages[index] = result;
        state.weight += weigh(result) - weigh(placeholder);
        state.said = undefined;
        break;
      }
      case "question_asked":
        state.asked = event.question;
        break;
      case "question_answered":
        if (event.answer) state.said = `Asked "${state.asked}", the user said: ${event.answer}`;
        break;
      case "approval_requested":
        state.asked = `${event.tool} ${event.title}`;
        break;
      case "approval_resolved":
        if (event.by === "user" && event.reason)
          state.said = `On "${state.asked}" the user chose ${event.decision}, and said: ${event.reason}`;
        break;
      case "todos_updated":
        state.todos = event.todos;
        break;
      case "request_finished":
        correct(state, event.request);
        break;
      case "history_compacted":
        replace(state, event.history);
        break;
      case "conversation_rewound":
        rewind(state, event.turn, event.history);
        break;
    }
  },
};

/** Valid at any cut of the log, and an extension of every request since the last compaction. */
export function buildRequest({ frozen, messages }: Conversation, cacheKey: string): ModelRequest {
  return { system: frozen?.system ?? "", tools: frozen?.tools ?? [], messages: [...messages], cacheKey };
}
