import type { Image } from "../../protocol/messages.ts";
import { parseJson } from "../../support/json.ts";
import { encode } from "../../support/text.ts";
import type { Fields } from "../preset.ts";
import {
  CACHE_MARK,
  COMMA,
  END_LIST,
  type Encoded,
  type Fitted,
  historyEncoder,
  members,
  remembered,
  textPart,
} from "../wire/body.ts";
import { wellFormedJson } from "../wire/json.ts";
import { type CreateProtocol, USUAL_OUTPUT } from "../wire/protocol.ts";
import { anthropicSdk } from "./anthropic-sdk.ts";
import { messagesReader } from "./messages-reader.ts";

const OPEN = { user: encode('{"role":"user","content":['), assistant: encode('{"role":"assistant","content":[') };
const CLOSE = encode("]}");

/** The protocol needs a cap even for a model that nothing is known about. */
const ASSUMED_OUTPUT = 16_384;

/** A cache mark finds an earlier one only within about 20 blocks, and each call adds two. */
const CALLS_WITHIN_LOOKBACK = 7;

export const createProtocol: CreateProtocol = (host, target) => {
  const { traits } = target;
  const mark = traits.cacheMarks ? CACHE_MARK : {};
  const encodeHistory = historyEncoder(target, blocks);
  const start = remembered((text: string) =>
    encode(`${text ? `"system":${wellFormedJson([{ type: "text", text, ...mark }])},` : ""}"messages":[`),
  );
  return {
    path: "/messages",
    sdk: anthropicSdk(host),
    tool: ({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters,
      eager_input_streaming: traits.eagerArguments,
    }),
    conversation({ system, messages }) {
      const history = encodeHistory(messages);
      const marked = traits.cacheMarks ? beforeWideStep(history) : undefined;
      const pieces = [start(system)];
      let open: keyof typeof OPEN | undefined;
      for (const entry of history) {
        const role = entry.fitted.role === "assistant" ? "assistant" : "user";
        if (role === open) pieces.push(COMMA);
        else if (open) pieces.push(CLOSE, COMMA, OPEN[role]);
        else pieces.push(OPEN[role]);
        open = role;
        pieces.push(entry === marked ? members(withMark(blocks(entry.fitted))) : entry.piece);
      }
      return open ? [...pieces, CLOSE, END_LIST] : [...pieces, END_LIST];
    },
    defaultOutput: Math.min(traits.output ?? ASSUMED_OUTPUT, USUAL_OUTPUT),
    reasoning: (effort) =>
      effort === "none"
        ? { thinking: { type: "disabled" } }
        : { thinking: { type: "adaptive" }, output_config: { effort } },
    // A mark at the top follows the last block, so the history itself never changes.
    fields: (maxOutput) => ({ max_tokens: maxOutput, ...mark }),
    reader: messagesReader,
  };
};

/** Where the previous request ended, if the step since is too wide for the cache to find it unaided. */
function beforeWideStep(history: Encoded[]): Encoded | undefined {
  const index = history.findLastIndex(({ fitted }) => fitted.role === "assistant");
  const last = history[index]?.fitted;
  return last?.role === "assistant" && last.calls.length > CALLS_WITHIN_LOOKBACK ? history[index - 1] : undefined;
}

function withMark(list: Fields[]): Fields[] {
  return list.with(-1, { ...list.at(-1), ...CACHE_MARK });
}

function imageBlocks(images: Image[] = []): Fields[] {
  return images.map(({ mediaType, data }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data },
  }));
}

function blocks(message: Fitted): Fields[] {
  const text = textPart("text", message.text);
  if (message.role === "user") return [...text, ...imageBlocks(message.images)];
  if (message.role === "tool") {
    // An error may hold only text.
    const images = message.isError ? [] : imageBlocks(message.images);
    const content = images.length > 0 ? [...text, ...images] : message.text;
    return [{ type: "tool_result", tool_use_id: message.callId, content, is_error: message.isError || undefined }];
  }
  const calls = message.calls.map(({ id, name, arguments: args }) => ({
    type: "tool_use",
    id,
    name,
    input: parseJson(args),
  }));
  const replay = message.replay as Fields[] | undefined;
  if (!replay) return [...text, ...calls];
  return replay.flatMap((block) => (block.type === "tool_use" ? calls.filter(({ id }) => id === block.id) : [block]));
}
