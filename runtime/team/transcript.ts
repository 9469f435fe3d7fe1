import type { StoredEvent } from "../protocol/events.ts";
import { scanLog } from "../session/log.ts";
import type { Session } from "../session/session.ts";
import { firstFew } from "../support/text.ts";
import { agentDirectory } from "./places.ts";

const MOST_LINES = 12;

function excerpt(text: string): string {
  const lines = text.trimEnd().split("\n");
  return firstFew(lines, MOST_LINES, (count) => `… ${count} more lines`)
    .map((line) => `    ${line}`)
    .join("\n");
}

function entryFor(event: StoredEvent): string | undefined {
  switch (event.type) {
    case "user_message":
      return `› ${event.text}\n`;
    case "assistant_message":
      return event.message.text.trim();
    case "tool_started":
      return `● ${event.tool} ${event.title}`;
    case "tool_finished":
      return excerpt(event.details?.diff ?? event.text);
    case "approval_requested":
      return "    (asks for approval)";
    case "notice":
      return event.text;
    case "result":
      return event.reason;
    default:
      return undefined;
  }
}

/** Read from its log, so that it works while the agent runs, from any process. */
export async function readTranscript(session: Session, id: string): Promise<string> {
  const entries: (string | undefined)[] = [];
  await scanLog(session.host.files, `${agentDirectory(session, id)}/events.jsonl`, 0, (event) =>
    entries.push(entryFor(event)),
  );
  return entries.filter(Boolean).join("\n");
}
