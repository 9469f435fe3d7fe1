import type { AssistantMessage, Image, Message, ToolCall, ToolMessage, UserMessage } from "../../protocol/messages.ts";
import { hashOf } from "../../support/hash.ts";
import { isTable, parseJson } from "../../support/json.ts";
import { encode } from "../../support/text.ts";
import type { Fields } from "../preset.ts";
import { imagesIn, type Target } from "../target.ts";
import { wellFormedJson } from "./json.ts";

// A request body is joined from pieces that are encoded once, so a step pays only for its new messages.

export type Piece = Uint8Array;

export const CACHE_MARK = { cache_control: { type: "ephemeral" } };
export const COMMA = encode(",");
export const END_LIST = encode("]");

/** The members of a JSON list, without its brackets. */
export function members(items: readonly unknown[]): Piece {
  return encode(wellFormedJson(items).slice(1, -1));
}

export function sizeOf(pieces: readonly Piece[]): number {
  return pieces.reduce((size, piece) => size + piece.length, 0);
}

/** Writes over `spare` if it is big enough. A new buffer has room to grow, so that it can be the next spare. */
export function join(pieces: readonly Piece[], spare?: ArrayBuffer): Uint8Array<ArrayBuffer> {
  const size = sizeOf(pieces);
  const bytes = new Uint8Array(spare && spare.byteLength >= size ? spare : new ArrayBuffer(size * 2), 0, size);
  let offset = 0;
  for (const piece of pieces) {
    bytes.set(piece, offset);
    offset += piece.length;
  }
  return bytes;
}

/** Remembers the last answer. */
export function remembered<Input>(make: (input: Input) => Piece): (input: Input) => Piece {
  let last: { input: Input; piece: Piece } | undefined;
  return (input) => {
    if (last?.input !== input) last = { input, piece: make(input) };
    return last.piece;
  };
}

/** A message made fit for one model: no blank text, unusable image, foreign reasoning, bad id or broken JSON. */
export type Fitted =
  UserMessage | (ToolMessage & { tool: string | undefined }) | (AssistantMessage & { native: boolean });

export interface Encoded {
  fitted: Fitted;
  /** Empty when the message has nothing to send. */
  piece: Piece;
}

/** `items` gives the list members that stand for a message in the protocol. */
export function historyEncoder(
  target: Target,
  items: (message: Fitted) => unknown[],
): (messages: readonly Message[]) => Encoded[] {
  const [whole, reduced] = [new WeakMap<Message, Encoded>(), new WeakMap<Message, Encoded>()];
  return (messages) => {
    const history: Encoded[] = [];
    let caller: AssistantMessage | undefined;
    for (const message of messages) {
      if (message.role === "assistant") caller = message;
      const cache = target.images && !target.refused.has(message) ? whole : reduced;
      let encoded = cache.get(message);
      if (!encoded) {
        const fitted = fitTo(target, message, caller);
        const blank =
          fitted.role === "assistant" ? !fitted.text && !fitted.calls.length : !fitted.text && !fitted.images?.length;
        encoded = { fitted, piece: members(blank ? [] : items(fitted)) };
        cache.set(message, encoded);
      }
      if (encoded.piece.length > 0) history.push(encoded);
    }
    return history;
  };
}

/** `caller` is the message itself, or the reply before it. */
function fitTo(target: Target, message: Message, caller: AssistantMessage | undefined): Fitted {
  const native = caller?.origin.provider === target.endpoint.provider && caller.origin.model === target.id;
  const text = /\S/.test(message.text) ? message.text : "";
  const idOf = (id: string): string => (native ? id : portableId(id));
  if (message.role === "assistant") {
    const { replay } = message;
    const own =
      native && !target.refused.has(message) && isTable(replay) && replay.protocol === target.endpoint.protocol;
    const calls = message.calls.map((call) => ({ ...replayable(call), id: idOf(call.id) }));
    return { ...message, text, calls, native, replay: own ? replay.record : undefined };
  }
  const images = imagesIn(target, message);
  const why = target.refused.get(message) ?? "this model cannot see images";
  const hidden = images.length < (message.images?.length ?? 0);
  const shown = { text: hidden ? `${text}\n[An image was left out: ${why}.]`.trimStart() : text, images };
  if (message.role === "user") return { ...message, ...shown };
  const call = caller?.calls.find(({ id }) => id === message.callId);
  const tool = call && replayableName(call.name);
  return { ...message, ...shown, text: shown.text || "(no output)", callId: idOf(message.callId), tool };
}

/** A model may write a name or arguments that its own provider will not take back. */
function replayable(call: ToolCall): ToolCall {
  const args = isTable(parseJson(call.arguments)) ? call.arguments : "{}";
  return { ...call, name: replayableName(call.name), arguments: args };
}

function replayableName(name: string): string {
  return name
    .replace(/[^\w-]/g, "_")
    .replace(/^(?![a-z])/i, "tool_")
    .slice(0, 64);
}

/** An id that every provider accepts. Distinct ids stay distinct. */
function portableId(id: string): string {
  if (/^[\w-]{1,40}$/.test(id)) return id;
  return `${id.replace(/[^\w-]/g, "_").slice(-30)}_${hashOf(id).toString(36)}`;
}

export function dataUrl({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`;
}

/** The text, if there is any, as the one part of a content list. */
export function textPart(type: string, text: string): Fields[] {
  return text ? [{ type, text }] : [];
}
