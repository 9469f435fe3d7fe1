import type { SessionUpdate, ToolKind } from "@agentclientprotocol/sdk";
import { cardFor } from "@tiller/runtime/presentation/cards";
import { describeResult } from "@tiller/runtime/presentation/evidence";
import type { EventOf, SessionEvent } from "@tiller/runtime/protocol/events";
import type { SessionStatus } from "@tiller/runtime/protocol/sessions";
import { fenced } from "@tiller/runtime/support/markdown";
import { resolve } from "@tiller/runtime/support/path-syntax";
import { diffContent, markdownOf, textContent } from "./content.ts";

const LIVE_OUTPUT_CHARACTERS = 4000;

const KINDS: Record<string, ToolKind> = {
  read: "read",
  edit: "edit",
  write: "edit",
  delete: "delete",
  move: "move",
  grep: "search",
  glob: "search",
  bash: "execute",
  todo: "think",
  web_fetch: "fetch",
  web_search: "fetch",
};
const TITLED_BY_PATH = ["read", "edit", "write"];
const PLAN_STATUS = { pending: "pending", doing: "in_progress", done: "completed" } as const;

type Chunk = "user_message_chunk" | "agent_message_chunk" | "agent_thought_chunk";

function chunk(sessionUpdate: Chunk, text: string): SessionUpdate[] {
  return text ? [{ sessionUpdate, content: { type: "text", text } }] : [];
}

/** Tiller's own words, set apart from the model's. */
export function remark(...paragraphs: string[]): SessionUpdate[] {
  return chunk("agent_message_chunk", `\n\n${paragraphs.join("\n\n")}\n\n`);
}

export function usageOf({ model, contextTokens, usage: { cost, currency } }: SessionStatus): SessionUpdate[] {
  const spent = cost === null ? null : { amount: cost, currency };
  return model ? [{ sessionUpdate: "usage_update", used: contextTokens, size: model.context, cost: spent }] : [];
}

function finished({ callId, text, isError, details }: EventOf<"tool_finished">, cwd: string): SessionUpdate {
  const content = details?.diff ? diffContent(details.diff, cwd) : [textContent(fenced(text))];
  return { sessionUpdate: "tool_call_update", toolCallId: callId, status: isError ? "failed" : "completed", content };
}

/** A replay has no deltas, and only a replay repeats what the user said. */
export function updatesFor(event: SessionEvent, cwd: string, replaying: boolean): SessionUpdate[] {
  switch (event.type) {
    case "text_delta":
      return chunk("agent_message_chunk", event.text);
    case "reasoning_delta":
      return chunk("agent_thought_chunk", event.text);
    case "user_message":
      return replaying ? chunk("user_message_chunk", event.text) : [];
    case "assistant_message": {
      const { reasoning, text } = event.message;
      return replaying ? [...chunk("agent_thought_chunk", reasoning), ...chunk("agent_message_chunk", text)] : [];
    }
    case "retrying":
      return remark(`${event.reason.replace(/\.$/, "")}. Trying again.`);
    case "tool_started": {
      const { callId: toolCallId, tool, title } = event;
      const locations = TITLED_BY_PATH.includes(tool) && title ? [{ path: resolve(cwd, title) }] : [];
      const kind = KINDS[tool] ?? "other";
      return [
        { sessionUpdate: "tool_call", toolCallId, title: `${tool} ${title}`, kind, status: "in_progress", locations },
      ];
    }
    case "tool_output": {
      const content = [textContent(fenced(event.text.slice(-LIVE_OUTPUT_CHARACTERS)))];
      return [{ sessionUpdate: "tool_call_update", toolCallId: event.callId, content }];
    }
    case "tool_finished":
      return [finished(event, cwd)];
    case "todos_updated": {
      const entries = event.todos.map(({ text, status }) => ({
        content: text,
        priority: "medium" as const,
        status: PLAN_STATUS[status],
      }));
      return [{ sessionUpdate: "plan", entries }];
    }
    case "result":
      return event.changes.length + event.commands.length > 0 || event.status !== "done"
        ? remark(fenced(describeResult(event)))
        : [];
    default: {
      const card = "seq" in event ? cardFor(event) : undefined;
      return card ? remark(card.heading, ...(card.folded ? [] : (card.body ?? []).map(markdownOf))) : [];
    }
  }
}
