import { parseJson } from "../support/json.ts";
import { decode, encode } from "../support/text.ts";

/** Starts with a line break, so that it does not run on from a line that a full disk cut short. */
export function toLine(value: unknown): Uint8Array {
  return encode(`\n${JSON.stringify(value)}`);
}

/** Passes over any line that was cut short. */
export function* fromLines<Line>(bytes: Uint8Array | undefined): Generator<Line> {
  for (let start = 0; bytes && start < bytes.length; ) {
    const next = bytes.indexOf(10, start + 1);
    const end = next === -1 ? bytes.length : next;
    const line = parseJson(decode(bytes.subarray(start, end))) as Line | undefined;
    if (line) yield line;
    start = end;
  }
}
