import type { BlobResourceContents, ContentBlock, TextResourceContents } from "@modelcontextprotocol/client";
import type { Image } from "../protocol/messages.ts";
import { outputDirectory } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { fromByteText } from "../support/byte-text.ts";
import { writePrivate } from "../support/files.ts";
import { contentHash } from "../support/ids.ts";
import { decode } from "../support/text.ts";
import { imageType, showImage } from "../tools/files/image.ts";
import { ToolError } from "../tools/tool.ts";

const MOST_IMAGES = 8;

export interface Rendered {
  text: string;
  images: Image[];
}

async function save(session: Session, bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const path = `${outputDirectory(session)}/${(await contentHash(bytes)).slice(0, 12)}.bin`;
  await writePrivate(session.host.files, path, bytes);
  return path;
}

/** An image goes by its bytes, not its label: one that a provider rejects would fail every later request. */
async function binary(session: Session, data: string, type: string, images: Image[]): Promise<string> {
  const bytes = fromByteText(atob(data));
  if (/^text\/|[/+](json|xml)$/.test(type)) return decode(bytes);
  const mediaType = imageType(bytes);
  let why = "";
  try {
    if (mediaType && images.length < MOST_IMAGES) {
      images.push(...(showImage("It", mediaType, bytes, bytes.length).images ?? []));
      return `[Image ${images.length}]`;
    }
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    why = ` ${error.message}`;
  }
  return `[${bytes.length} bytes of ${type}, not shown, saved as ${await save(session, bytes)}.${why}]`;
}

export function asBlock(resource: TextResourceContents | BlobResourceContents): ContentBlock {
  return { type: "resource", resource };
}

/** A server's content as text and images for the model. */
export async function render(session: Session, blocks: readonly ContentBlock[]): Promise<Rendered> {
  const images: Image[] = [];
  const parts: string[] = [];
  for (const block of blocks) {
    if (block.type === "text") parts.push(block.text);
    else if (block.type === "resource_link") parts.push(`[Resource ${block.uri}: ${block.description ?? block.name}]`);
    else if (block.type !== "resource") parts.push(await binary(session, block.data, block.mimeType, images));
    else {
      const { resource } = block;
      const body =
        "text" in resource ? resource.text : await binary(session, resource.blob, resource.mimeType ?? "data", images);
      parts.push(`[Resource ${resource.uri}]\n${body}`);
    }
  }
  return { text: parts.join("\n").toWellFormed(), images };
}
