import type { CompletionUsage } from "openai/resources/completions";
import type { Usage } from "../cost.ts";
import type { Fields, Traits } from "../preset.ts";
import { amount } from "../wire/json.ts";
import type { Draft, Ending, Reader } from "../wire/protocol.ts";
import { Refusal } from "../wire/refusal.ts";
import { type CallFragment, callAssembler } from "./chat-calls.ts";

export interface ChatReplay {
  /** Reasoning, under the names that it came by. */
  fields: Fields;
  /** Each call's `extra_content`, by call id. */
  callExtras?: Fields;
}

// The shapes below are the SDK's with what other servers add, and with nothing guaranteed.

type WireUsage = Partial<CompletionUsage> & {
  prompt_tokens_details?: { cache_write_tokens?: number };
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null };
};

interface Detail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

interface Delta {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallFragment[] | null;
}

interface Choice {
  delta?: Delta | null;
  finish_reason?: string | null;
  native_finish_reason?: string | null;
  usage?: WireUsage;
  error?: unknown;
}

interface Chunk {
  choices?: Choice[] | null;
  usage?: WireUsage | null;
  base_resp?: { status_code?: number };
}

// Gemini gives its own reason after a colon, and OpenRouter gives its provider's in a field of its own.
const FAILED = /^(error|network_error|insufficient_system_resource|abort)$|malformed|unexpected_tool_call/i;
const CUT_OFF = /^(length|max_tokens|model_context_window_exceeded)$/i;
const REFUSED = /^(content_filter|sensitive|refusal|safety|recitation|prohibited_content)/i;

export function chatReader(traits: Traits, draft: Draft): Reader {
  const assembler = callAssembler();
  const details: Detail[] = [];
  let reasoningField: string | undefined;
  let stop: Ending["stop"] | undefined;
  let finishes = 0;
  let closed = false;

  function takeDelta(delta: Delta): void {
    const field = delta.reasoning_content ? "reasoning_content" : delta.reasoning ? "reasoning" : undefined;
    reasoningField ??= field;
    if (field) draft.addReasoning(delta[field] ?? "");
    for (const detail of delta.reasoning_details ?? []) {
      if (!field) draft.addReasoning(detail.text ?? detail.summary ?? "");
      addDetail(details, detail);
    }
    const { content, refusal } = delta;
    draft.addText(Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? ""));
    if (refusal) {
      draft.addText(refusal);
      stop = "refusal";
    }
    for (const fragment of delta.tool_calls ?? []) assembler.add(fragment);
  }

  return {
    take(event) {
      const chunk: Chunk = event;
      const choice = chunk.choices?.[0];
      const usage = chunk.usage ?? choice?.usage;
      if (usage) Object.assign(draft.usage, readUsage(traits, usage));
      if (chunk.base_resp?.status_code) throw new Refusal(chunk.base_resp);
      const reason = choice?.finish_reason;
      const failed = [choice?.native_finish_reason, reason].find((given) => given && FAILED.test(given));
      if (failed) throw new Refusal(choice?.error ?? `The reply ended with "${failed}".`);
      if (choice?.delta) takeDelta(choice.delta);
      if (reason) {
        finishes++;
        stop = CUT_OFF.test(reason) ? "length" : REFUSED.test(reason) ? "refusal" : (stop ?? "end");
      }
      // Some gateways put a reason on every chunk. It then proves nothing until a chunk with no content follows.
      const said = Boolean(choice?.delta?.content || choice?.delta?.tool_calls?.length);
      closed = finishes > 0 && (!said || (finishes === 1 && Boolean(reason)));
      return false;
    },
    finish(done) {
      if (!closed && !done) return undefined;
      const callExtras: Fields = {};
      for (const { extra, ...call } of assembler.calls) {
        const { id } = draft.addCall(call);
        if (extra) callExtras[id] = extra;
      }
      const hasExtras = Object.keys(callExtras).length > 0;
      const fields =
        details.length > 0 ? { reasoning_details: details } : reasoningField && { [reasoningField]: draft.reasoning };
      const replay: ChatReplay = { fields: fields || {}, callExtras: hasExtras ? callExtras : undefined };
      return { stop: stop ?? "end", replay: fields || hasExtras ? replay : undefined };
    },
  };
}

/** Text arrives in fragments that make one entry; encrypted entries arrive whole. */
function addDetail(details: Detail[], detail: Detail): void {
  const last = details.at(-1);
  const key = detail.type === "reasoning.text" ? "text" : detail.type === "reasoning.summary" ? "summary" : undefined;
  if (!key || !last || last.type !== detail.type || last.index !== detail.index) {
    details.push({ ...detail });
    return;
  }
  const filled = Object.entries(detail).filter(([, value]) => value);
  Object.assign(last, Object.fromEntries(filled), { [key]: (last[key] ?? "") + (detail[key] ?? "") });
}

function readUsage(traits: Traits, usage: WireUsage): Usage {
  const input = amount(usage.prompt_tokens);
  const total = amount(usage.total_tokens);
  return {
    input,
    cached: amount(usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens),
    cacheWrite: amount(usage.prompt_tokens_details?.cache_write_tokens),
    output: amount(traits.outputFromTotal && total && input ? total - input : usage.completion_tokens),
    billed: traits.reportsCost ? billOf(usage) : undefined,
  };
}

/** With the user's own key for the provider behind it, OpenRouter's `cost` is only its fee. */
function billOf({ cost, is_byok: ownKey, cost_details: details }: WireUsage): number | undefined {
  const upstream = ownKey ? amount(details?.upstream_inference_cost) : 0;
  return upstream === undefined || amount(cost) === undefined ? undefined : Number(cost) + upstream;
}
