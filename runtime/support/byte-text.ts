import { decode, encode } from "./text.ts";

// Byte text holds one byte in each character, so that edits and merges neither assume nor alter an encoding.

const ARGUMENTS_PER_CALL = 8192;

export function toByteText(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += ARGUMENTS_PER_CALL)
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + ARGUMENTS_PER_CALL));
  return text;
}

export function fromByteText(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export const asBytes = (text: string): string => toByteText(encode(text));
export const readable = (byteText: string): string => decode(fromByteText(byteText));

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}
