import type { Files } from "../ports/files.ts";
import type { StoredEvent } from "../protocol/events.ts";
import { encode } from "../support/text.ts";
import { OWNER_ONLY_FILE } from "./locations.ts";
import { type LogScan, scanAfter, scanLog } from "./log.ts";

// Once an event has replaced the whole conversation, those before it are kept in outline, without their bulk: enough
// for every other fold. The outline is also stored beside the log, so that a resume parses only the log's tail.
// That file is derived, and is made again when it is missing or damaged.

/** How many of a session's first events are in outline, and how many of those the file holds. */
export interface Outline {
  length: number;
  saved: number;
}

interface Loaded {
  events: StoredEvent[];
  outline: Outline;
  scan: LogScan;
}

const outlinePath = (directory: string): string => `${directory}/outline.jsonl`;

function replacesHistory(event: StoredEvent): boolean {
  return "history" in event && event.history !== undefined;
}

function inOutline(event: StoredEvent): StoredEvent {
  switch (event.type) {
    case "user_message":
      return { ...event, images: undefined };
    case "context_added":
      return { ...event, text: "" };
    case "assistant_message": {
      const calls = event.message.calls.map((call) => ({ ...call, arguments: "" }));
      return { ...event, message: { ...event.message, calls, reasoning: "", replay: undefined } };
    }
    case "tool_finished":
      return { ...event, text: "", images: undefined, details: event.details && { ...event.details, diff: undefined } };
    case "approval_requested":
      return { ...event, diff: undefined };
    case "history_compacted":
    case "conversation_rewound":
      return event.history ? { ...event, history: { ...event.history, messages: [] } } : event;
    default:
      return event;
  }
}

/** Reduces every event before the last one to its outline. */
export function shed(events: StoredEvent[], outline: Outline): void {
  for (const event of events.slice(outline.length, -1)) events[outline.length++] = inOutline(event);
}

export function keepEvent(events: StoredEvent[], outline: Outline, event: StoredEvent): void {
  events.push(event);
  if (replacesHistory(event)) shed(events, outline);
}

export async function saveOutline(
  files: Files,
  directory: string,
  events: readonly StoredEvent[],
  outline: Outline,
): Promise<void> {
  const { length, saved } = outline;
  if (saved === length) return;
  const lines = events.slice(saved, length).map((event) => `${JSON.stringify(event)}\n`);
  const [path, bytes] = [outlinePath(directory), encode(lines.join(""))];
  await (saved === 0 ? files.write(path, bytes, OWNER_ONLY_FILE) : files.append(path, bytes));
  outline.saved = length;
}

async function loadAfter(files: Files, path: string, events: StoredEvent[]): Promise<Loaded> {
  const outline = { length: events.length, saved: events.length };
  const scan = await scanAfter(files, path, events.at(-1)?.seq ?? 0, (event) => keepEvent(events, outline, event));
  return { events, outline, scan };
}

/** The outline of a stored session, then its tail in full. */
export async function loadEvents(files: Files, directory: string, path: string): Promise<Loaded> {
  const early: StoredEvent[] = [];
  const { damaged, torn } = await scanLog(files, outlinePath(directory), 0, (event) => early.push(event));
  const inOrder = early.every(({ seq }, at) => seq > (early[at - 1]?.seq ?? 0));
  if (early[0]?.seq === 1 && inOrder && damaged === 0 && !torn) {
    const loaded = await loadAfter(files, path, early);
    // Otherwise the record that held the conversation is lost, and the steps before it must stand in.
    if (loaded.events.slice(loaded.outline.length).some(replacesHistory)) return loaded;
  }
  return loadAfter(files, path, []);
}
