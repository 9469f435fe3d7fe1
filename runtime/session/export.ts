import { compactionCard } from "../presentation/context.ts";
import { describeResult } from "../presentation/evidence.ts";
import type { Command } from "../protocol/commands.ts";
import type { StoredEvent } from "../protocol/events.ts";
import type { SessionSummary } from "../protocol/sessions.ts";
import { formatTime } from "../support/format.ts";
import { fenced } from "../support/markdown.ts";
import { oneLine } from "../support/text.ts";
import type { LiveSession } from "./live.ts";
import { sessionState } from "./state.ts";

function createMarkdown(): (event: StoredEvent) => string[] {
  const titles = new Map<string, string>();
  return (event) => {
    switch (event.type) {
      case "user_message":
        return ["## You", event.text];
      case "assistant_message":
        return event.message.text ? ["## Tiller", event.message.text] : [];
      case "tool_started":
        titles.set(event.callId, `${event.tool} ${event.title}`);
        return [];
      case "tool_finished": {
        const call = fenced(`> ${titles.get(event.callId) ?? "call"}\n${event.text}`);
        return event.details?.diff ? [call, fenced(event.details.diff, "diff")] : [call];
      }
      case "conversation_rewound":
        return [`*The conversation went back to before turn ${event.turn}.*`];
      case "history_compacted":
        return [`*${compactionCard(event).heading}*`];
      case "notice":
        return [`*${oneLine(event.text, 500)}*`];
      case "result":
        return [fenced(describeResult(event))];
      default:
        return [];
    }
  };
}

export type ExportFormat = Command<"export">["format"];

/** An export is its heading, then the text of each event in order. */
export function exportHeading({
  id,
  title,
  cwd,
  createdAt,
}: Pick<SessionSummary, "id" | "title" | "cwd" | "createdAt">): string {
  return `# ${title || "Untitled session"}\n\nSession ${id} in ${cwd}, begun ${formatTime(createdAt)}.\n`;
}

export function createExporter(format: ExportFormat): (event: StoredEvent) => string {
  if (format === "jsonl") return (event) => `${JSON.stringify(event)}\n`;
  const blocksOf = createMarkdown();
  return (event) => blocksOf(event).reduce((text, block) => `${text}\n${block}\n`, "");
}

export async function exportSession(session: LiveSession, format: ExportFormat): Promise<string> {
  const parts = [format === "jsonl" ? "" : exportHeading({ id: session.id, ...session.view(sessionState) })];
  const textOf = createExporter(format);
  await session.replay(0, (event) => parts.push(textOf(event)));
  return parts.join("");
}
