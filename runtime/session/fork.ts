import type { Fact, StoredEvent } from "../protocol/events.ts";
import { newSessionId } from "./create.ts";
import { ancestors } from "./lineage.ts";
import type { LiveSession } from "./live.ts";
import { LOG_VERSION, sessionDirectory } from "./locations.ts";
import { keepEvent, type Outline, saveOutline } from "./outline.ts";
import { LogWriter } from "./writer.ts";

/** The conversation goes along. Changes, jobs, approvals and spending stay with the session that made them. */
const INHERITED = new Set<Fact["type"]>([
  "session_renamed",
  "folder_changed",
  "options_changed",
  "prompt_frozen",
  "turn_started",
  "user_message",
  "context_added",
  "assistant_message",
  "tool_started",
  "tool_finished",
  "check_finished",
  "checks_ended",
  "plan_updated",
  "goal_updated",
  "review_finished",
  "todos_updated",
  "history_compacted",
  "conversation_rewound",
  "result",
]);

/** Writes the copy a portion at a time, with its outline, so that it opens as quickly as the original. */
async function copyInto(writer: LogWriter, directory: string, source: LiveSession): Promise<void> {
  const { cwd, root } = source.workspace;
  const at = source.host.clock.now();
  const copied: StoredEvent[] = [];
  const outline: Outline = { length: 0, saved: 0 };
  const add = async (facts: (Fact & { at: number })[]): Promise<void> => {
    const events = facts.map((fact, index): StoredEvent => {
      const seq = copied.length + index + 1;
      // The number must open the line.
      return Object.assign({ seq }, fact, { seq });
    });
    await writer.append(events);
    for (const event of events) keepEvent(copied, outline, event);
  };
  const lineage = { forkedFrom: source.id, ancestors: [...source.view(ancestors), source.id] };
  await add([{ at, type: "session_started", version: LOG_VERSION, cwd, root, ...lineage }]);
  for await (const events of source.portions(0)) await add(events.filter(({ type }) => INHERITED.has(type)));
  await add([{ at, type: "notice", level: "info", text: `Forked from session ${source.id}.` }]);
  await saveOutline(source.host.files, directory, copied, outline);
}

export async function forkSession(source: LiveSession): Promise<string> {
  const id = newSessionId();
  const directory = sessionDirectory(source.home, id);
  const writer = new LogWriter(source, id);
  await writer.claim();
  try {
    await copyInto(writer, directory, source);
  } catch (error) {
    await source.host.files.remove(directory, { recursive: true });
    throw error;
  } finally {
    await writer.release();
  }
  return id;
}
