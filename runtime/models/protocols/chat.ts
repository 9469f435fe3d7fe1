import type { Image } from "../../protocol/messages.ts";
import { encode } from "../../support/text.ts";
import type { Fields, Traits } from "../preset.ts";
import {
  CACHE_MARK,
  COMMA,
  dataUrl,
  END_LIST,
  type Fitted,
  historyEncoder,
  members,
  remembered,
  textPart,
} from "../wire/body.ts";
import { type CreateProtocol, USUAL_OUTPUT } from "../wire/protocol.ts";
import { type ChatReplay, chatReader } from "./chat-reader.ts";
import { inTurns } from "./chat-turns.ts";
import { openaiSdk } from "./openai-sdk.ts";

const START = encode('"messages":[');

export const createProtocol: CreateProtocol = (host, target) => {
  const { traits } = target;
  const encodeHistory = historyEncoder(target, (message) => [wireMessage(traits, message, false)]);
  const systemPiece = remembered((text: string) =>
    members([{ role: traits.systemRole ?? "system", content: content(text, [], traits.cacheMarks) }]),
  );
  const imagePieces = new WeakMap<Image[], Uint8Array>();
  const imagePiece = (callId: string, images: Image[]): Uint8Array => {
    const piece =
      imagePieces.get(images) ?? members([{ role: "user", content: content(`The image from ${callId}:`, images) }]);
    imagePieces.set(images, piece);
    return piece;
  };

  return {
    path: "/chat/completions",
    sdk: openaiSdk(host),
    tool: (tool) => ({ type: "function", function: tool }),
    conversation({ system, messages }) {
      const history = encodeHistory(messages);
      const pieces: Uint8Array[] = [START];
      const add = (piece: Uint8Array): unknown => (pieces.length > 1 ? pieces.push(COMMA, piece) : pieces.push(piece));
      if (system) add(systemPiece(system));
      if (traits.strictTurns) {
        inTurns(history, (message) => members([wireMessage(traits, message, false)])).forEach(add);
        return [...pieces, END_LIST];
      }
      // A result holds only text, and nothing may come between results, so their images follow them all.
      let images: Uint8Array[] = [];
      history.forEach(({ fitted, piece }, index) => {
        const next = history[index + 1];
        add(!next && traits.cacheMarks ? members([wireMessage(traits, fitted, true)]) : piece);
        if (fitted.role === "tool" && fitted.images?.length) images.push(imagePiece(fitted.callId, fitted.images));
        if (images.length === 0 || next?.fitted.role === "tool") return;
        images.forEach(add);
        images = [];
      });
      return [...pieces, END_LIST];
    },
    defaultOutput: traits.output && Math.min(traits.output, USUAL_OUTPUT),
    reasoning: (level) => ({ reasoning_effort: level }),
    fields: (maxOutput) => ({
      stream_options: { include_usage: true },
      [traits.outputField ?? "max_tokens"]: maxOutput,
    }),
    reader: (draft) => chatReader(traits, draft),
  };
};

function content(text: string, images: Image[] = [], marked = false): string | Fields[] {
  if (images.length === 0 && !marked) return text;
  const parts = textPart("text", text).map((part) => (marked ? { ...part, ...CACHE_MARK } : part));
  return [...parts, ...images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }))];
}

function wireMessage(traits: Traits, message: Fitted, marked: boolean): Fields {
  if (message.role === "user") return { role: "user", content: content(message.text, message.images, marked) };
  if (message.role === "tool") {
    const name = traits.geminiParts ? message.tool : undefined;
    return { role: "tool", tool_call_id: message.callId, name, content: content(message.text, [], marked) };
  }
  const replay = message.replay as ChatReplay | undefined;
  const calls = message.calls.map(({ id, name, arguments: args }) => ({
    id,
    type: "function",
    function: { name, arguments: args },
    extra_content: replay ? replay.callExtras?.[id] : traits.foreignCallExtra,
  }));
  return {
    role: "assistant",
    content: message.text || (traits.geminiParts ? undefined : ""),
    reasoning_content: traits.alwaysReasoningContent ? "" : undefined,
    ...replay?.fields,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}
