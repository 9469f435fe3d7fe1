import type { Image } from "../../protocol/messages.ts";
import { toByteText } from "../../support/byte-text.ts";
import { ToolError, type ToolOutput } from "../tool.ts";

// A provider that rejects an image rejects every later request of the conversation too.
const MAX_BYTES = 3_750_000;
const MAX_PNG_SIDE = 8000;

export function imageType(bytes: Uint8Array): Image["mediaType"] | undefined {
  const start = toByteText(bytes.subarray(0, 12));
  if (start.startsWith("\x89PNG\r\n\x1a\n")) return "image/png";
  if (start.startsWith("\xff\xd8\xff")) return "image/jpeg";
  if (/^GIF8[79]a/.test(start) && bytes.includes(0)) return "image/gif";
  return /^RIFF.{4}WEBP/s.test(start) ? "image/webp" : undefined;
}

/** `size` is the file's; `bytes` hold all of it unless it is too large to show. */
export function showImage(shown: string, mediaType: Image["mediaType"], bytes: Uint8Array, size: number): ToolOutput {
  const tooLarge = (limit: string): ToolError =>
    new ToolError("too_large", `${shown} is over ${limit}. Make a smaller or cropped copy and read that.`);
  if (size > MAX_BYTES) throw tooLarge(`${MAX_BYTES / 1e6} MB`);
  const content = toByteText(bytes);
  if (mediaType === "image/png") {
    if (!content.includes("IEND", 24))
      throw new ToolError("damaged", `${shown} is an incomplete PNG. Produce it again, then read it.`);
    const header = new DataView(bytes.buffer, bytes.byteOffset);
    if (Math.max(header.getUint32(16), header.getUint32(20)) > MAX_PNG_SIDE)
      throw tooLarge(`${MAX_PNG_SIDE} pixels a side`);
  }
  return { text: `[Image ${shown}]`, images: [{ mediaType, data: btoa(content) }], details: { summary: "image" } };
}
