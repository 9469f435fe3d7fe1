// @ts-types="../../types/anthropic.d.ts"
import type { ContentBlock, RawContentBlockDelta, RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import type { Fields } from "../preset.ts";
import { amount } from "../wire/json.ts";
import type { Draft, Ending, Reader } from "../wire/protocol.ts";
import { Refusal } from "../wire/refusal.ts";

const STOPS: Record<string, Ending["stop"]> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  pause_turn: "pause",
  refusal: "refusal",
};

interface OpenBlock {
  block: ContentBlock;
  json: string;
}

export function messagesReader(draft: Draft): Reader {
  const blocks: OpenBlock[] = [];
  const byIndex = new Map<number, OpenBlock>();
  const counts: Record<string, number | undefined> = {};
  let stop: Ending["stop"] = "end";
  let ended = false;

  function takeUsage(usage: object | undefined): void {
    for (const [name, value] of Object.entries(usage ?? {})) counts[name] = amount(value) ?? counts[name];
    const { input_tokens: fresh, cache_read_input_tokens: cached, cache_creation_input_tokens: cacheWrite } = counts;
    const input = fresh === undefined ? undefined : fresh + (cached ?? 0) + (cacheWrite ?? 0);
    Object.assign(draft.usage, { input, cached, cacheWrite, output: counts.output_tokens });
  }

  function takeDelta(open: OpenBlock, delta: RawContentBlockDelta): void {
    const { block } = open;
    if (delta.type === "input_json_delta") open.json += delta.partial_json;
    else if (delta.type === "text_delta" && block.type === "text") {
      block.text = (block.text ?? "") + delta.text;
      draft.addText(delta.text);
    } else if (delta.type === "thinking_delta" && block.type === "thinking") {
      block.thinking = (block.thinking ?? "") + delta.thinking;
      draft.addReasoning(delta.thinking);
    } else if (delta.type === "signature_delta" && block.type === "thinking") {
      block.signature = (block.signature ?? "") + delta.signature;
    }
  }

  return {
    take(fields) {
      const event = fields as unknown as RawMessageStreamEvent;
      if (event.type === "message_start") takeUsage(event.message.usage);
      else if (event.type === "content_block_start") {
        const open = { block: event.content_block, json: "" };
        blocks.push(open);
        byIndex.set(event.index, open);
        if (open.block.type === "text") draft.addText(open.block.text);
        if (open.block.type === "thinking") draft.addReasoning(open.block.thinking);
      } else if (event.type === "content_block_delta") {
        const open = byIndex.get(event.index);
        if (!open) throw new Refusal("The stream added to a block that it never started.");
        takeDelta(open, event.delta);
      } else if (event.type === "message_delta") {
        takeUsage(event.usage);
        const reason: string = event.delta.stop_reason ?? "";
        if (reason === "schema_enforcement_failed") throw new Refusal(`The reply ended with "${reason}".`);
        stop = STOPS[reason] ?? stop;
        if (stop === "refusal" && !draft.text) draft.addText(event.delta.stop_details?.explanation ?? "");
      }
      ended = event.type === "message_stop";
      return ended;
    },
    finish() {
      if (!ended) return undefined;
      const replay = blocks.flatMap(({ block, json }, index): Fields[] => {
        if (block.type === "tool_use") {
          const { id } = draft.addCall({ ...block, arguments: json || JSON.stringify(block.input ?? {}) });
          return [{ type: "tool_use", id }];
        }
        const blank = block.type === "text" && !block.text?.trim();
        const cutShort = block.type === "thinking" && !block.signature && index === blocks.length - 1;
        return blank || cutShort ? [] : [{ ...block }];
      });
      return { stop, replay: replay.some(({ type }) => type !== "text" && type !== "tool_use") ? replay : undefined };
    },
  };
}
