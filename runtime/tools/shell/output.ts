import { redactLooseKeyLines } from "../../policy/loose-key-lines.ts";
import { decode } from "../../support/text.ts";

const NEWLINE = 0x0a;
/** How far a cut moves to fall between lines, so that it splits no character and no secret. */
const LINE_REACH = 4096;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07?|[ -/]*[0-~])?|[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/** What a terminal would be left showing: no colours, and only the last state of a line that was redrawn. */
export function plainText(raw: string): string {
  const text = raw.replace(ESCAPES, "");
  if (!text.includes("\r")) return text;
  return text
    .split("\n")
    .map((line) => line.split("\r").findLast((state) => state !== "") ?? "")
    .join("\n");
}

/**
 * The start and the end of a command's output, within a fixed size. Positions count every byte ever
 * written. It holds bytes and decodes on demand, so a flood costs only copying.
 */
export class Output {
  readonly #limit: number;
  #bytes = new Uint8Array(0);
  #held = 0;
  /** Where the dropped middle was. */
  #gapAt = 0;
  #dropped = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get end(): number {
    return this.#held + this.#dropped;
  }

  /** The position after the last finished line. An endless line counts as finished. */
  get lineEnd(): number {
    return this.#lineStart(this.#held) + this.#dropped;
  }

  add(chunk: Uint8Array): void {
    for (let rest = chunk; rest.length > 0; ) {
      if (this.#held === this.#limit) this.#dropMiddle();
      const part = rest.subarray(0, this.#limit - this.#held);
      this.#reserve(this.#held + part.length);
      this.#bytes.set(part, this.#held);
      this.#held += part.length;
      rest = rest.subarray(part.length);
    }
  }

  text(from = 0, to = this.end): string {
    const start = this.#index(from);
    const stop = this.#index(to);
    const slice = (first: number, last: number): string =>
      redactLooseKeyLines(plainText(decode(this.#bytes.subarray(first, last))));
    const missing = to - from - (stop - start);
    if (missing <= 0) return slice(start, stop);
    return `${slice(start, this.#gapAt)}[${missing} bytes dropped]\n${slice(this.#gapAt, stop)}`;
  }

  /** The lines between two positions, or as many of the last as fit in about `size` bytes. */
  lastLines(from: number, to: number, size: number): string {
    if (to - from <= size) return this.text(from, to);
    return this.text(Math.max(from, this.#lineStart(this.#index(to - size)) + this.#dropped), to);
  }

  #index(position: number): number {
    return position <= this.#gapAt ? position : Math.max(this.#gapAt, position - this.#dropped);
  }

  #lineStart(index: number): number {
    const from = Math.max(index > this.#gapAt ? this.#gapAt : 0, index - LINE_REACH);
    const newline = this.#bytes.subarray(from, index).lastIndexOf(NEWLINE);
    return newline === -1 && index - from === LINE_REACH ? index : from + newline + 1;
  }

  #reserve(size: number): void {
    if (size <= this.#bytes.length) return;
    const larger = new Uint8Array(Math.min(size * 2, this.#limit));
    larger.set(this.#bytes);
    this.#bytes = larger;
  }

  #dropMiddle(): void {
    const third = Math.floor(this.#limit / 3);
    if (this.#dropped === 0) this.#gapAt = this.#lineStart(third);
    const tailAt = this.#lineStart(this.#held - third);
    this.#bytes.copyWithin(this.#gapAt, tailAt, this.#held);
    this.#dropped += tailAt - this.#gapAt;
    this.#held -= tailAt - this.#gapAt;
  }
}
