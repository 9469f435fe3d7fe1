import { CUT_MARGIN, type Redact, redactCut } from "../../policy/redact-cut.ts";
import { decode } from "../../support/text.ts";
import { ToolError } from "../tool.ts";
import { READ_BUDGET, type ReadInput } from "./read.ts";

/** Gives the bytes from a position on: as many as is convenient, and none at the end of the file. */
export type Source = (position: number) => Promise<Uint8Array>;

/** From a first byte up to, but not including, a last. */
export type Span = [number, number];

export interface Page {
  text: string;
  lines: number;
  /** The bytes that the text shows. */
  spans: Span[];
}

const NEWLINE = 10;
const DEFAULT_LINES = 2000;
/** A line longer than this is no prose or code, so only its start is shown unless a column is asked for. */
const LONG_LINE = 10_000;
const LONG_LINE_START = 2000;
const ROOM_FOR_NOTES = 200;

/** Walks through a file, holding one chunk at a time. */
class Cursor {
  position = 0;
  #chunk: Uint8Array = new Uint8Array();
  #at = 0;
  readonly #source: Source;

  constructor(source: Source) {
    this.#source = source;
  }

  async atEnd(): Promise<boolean> {
    if (this.#at === this.#chunk.length) [this.#chunk, this.#at] = [await this.#source(this.position), 0];
    return this.#chunk.length === 0;
  }

  /** Returns how many lines there were to skip. */
  async skipLines(count: number): Promise<number> {
    let [skipped, midLine] = [0, false];
    while (skipped < count && (this.#at < this.#chunk.length || !(await this.atEnd()))) {
      const next = this.#chunk.indexOf(NEWLINE, this.#at) + 1;
      this.#advance((next || this.#chunk.length) - this.#at);
      midLine = next === 0;
      if (!midLine) skipped++;
    }
    return skipped + Number(midLine);
  }

  /** How many lines are left, when that is few enough for one page. */
  async countRest(): Promise<number | undefined> {
    if ((await this.#source(this.position + READ_BUDGET)).length > 0) return undefined;
    const count = await this.skipLines(DEFAULT_LINES);
    return (await this.atEnd()) ? count : undefined;
  }

  /** Passes one line, keeping at most `most` bytes of it after the first `skip`. The length counts its ending. */
  async takeLine(skip: number, most: number): Promise<{ bytes: Uint8Array; length: number }> {
    let bytes: Uint8Array = new Uint8Array();
    let length = 0;
    while (!(await this.atEnd())) {
      const next = this.#chunk.indexOf(NEWLINE, this.#at) + 1;
      const piece = this.#chunk.subarray(this.#at, next || undefined);
      const kept = piece.subarray(Math.max(0, skip - length), Math.max(0, skip + most - length));
      if (kept.length > 0) bytes = bytes.length > 0 ? Uint8Array.from([...bytes, ...kept]) : kept;
      length += piece.length;
      this.#advance(piece.length);
      if (next) break;
    }
    return { bytes, length };
  }

  #advance(count: number): void {
    this.#at += count;
    this.position += count;
  }
}

/** At most `most` bytes, without splitting a character. */
function cutTo(bytes: Uint8Array, most: number): Uint8Array {
  let end = most;
  while (end > most - 3 && ((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end);
}

async function textBefore(source: Source, position: number): Promise<string> {
  const start = Math.max(0, position - CUT_MARGIN);
  return decode((await source(start)).subarray(0, position - start));
}

/** Numbered lines within `budget` characters, with a note on how to get whatever is left out. */
export async function readPage(
  source: Source,
  window: Omit<ReadInput, "path">,
  budget: number,
  redact: Redact,
): Promise<Page> {
  const first = Math.max(1, Math.floor(window.offset ?? 1));
  // Some models fill in every argument, so column 1 reads on to the following lines like no column at all.
  const skip = Math.max(0, Math.floor(window.column ?? 1) - 1);
  const limit = skip > 0 ? 1 : (window.limit ?? DEFAULT_LINES);
  const cursor = new Cursor(source);
  const skipped = await cursor.skipLines(first - 1);
  if (await cursor.atEnd()) {
    if (cursor.position === 0) return { text: "[Empty file]", lines: 0, spans: [] };
    throw new ToolError("past_end", `The file ends at line ${skipped}. Use a smaller offset.`);
  }

  const above = skip === 0 && first > 1 ? await textBefore(source, cursor.position) : "";
  const whole = Math.max(ROOM_FOR_NOTES, budget - ROOM_FOR_NOTES);
  const lead = Math.min(skip, CUT_MARGIN);
  const rows: string[] = [];
  const spans: Span[] = [];
  let [room, more] = [whole, true];
  while (more && rows.length < limit) {
    const [number, start] = [first + rows.length, cursor.position + skip];
    const most = skip > 0 ? whole : Math.min(whole, LONG_LINE);
    const { bytes: withMargins, length } = await cursor.takeLine(skip - lead, lead + most + CUT_MARGIN);
    // No line this short is ever cut, so the column was filled in blindly and would hide the rest of the file.
    if (skip > 0 && length <= ROOM_FOR_NOTES) return readPage(source, { ...window, column: 1 }, budget, redact);
    const bytes = withMargins.subarray(lead);
    if (skip >= length) throw new ToolError("past_end", `Line ${number} has ${length} columns. Use a smaller column.`);
    const isCut = bytes.length > most;
    const kept = isCut ? cutTo(bytes, skip > 0 ? most : Math.min(most, LONG_LINE_START)) : bytes;
    const text =
      isCut || skip > 0
        ? redactCut(redact, [decode(withMargins.subarray(0, lead)), decode(kept), decode(bytes.subarray(kept.length))])
        : decode(kept);
    let row = `${number}\t${skip > 0 ? "…" : ""}${text.replace(/\r?\n$/, "")}`;
    if (isCut)
      row += `… [Line of ${length} bytes cut. Continue with offset=${number} column=${skip + kept.length + 1}]`;
    room -= row.length + 1;
    if (room < 0 && rows.length > 0) break;
    rows.push(row);
    spans.push([start, start + kept.length]);
    more = !(await cursor.atEnd());
  }
  const next = first + rows.length;
  const atLimit = skip === 0 && rows.length === window.limit;
  const left = more && atLimit ? await cursor.countRest() : undefined;
  const rest = left ? `The file has ${next - 1 + left} lines; leave out limit to get the rest` : "More follows";
  const note = more ? `\n[${rest}. Continue with offset=${next}]` : "";
  // A page may begin inside a private key, which is known by its first line.
  const page = above ? redactCut(redact, [above, rows.join("\n"), ""]) : rows.join("\n");
  return { text: page + note, lines: rows.length, spans };
}
