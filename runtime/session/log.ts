import type { Files } from "../ports/files.ts";
import { fact, type StoredEvent, stamp } from "../protocol/events.ts";
import { TillerError } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";
import { decode } from "../support/text.ts";
import { LOG_VERSION } from "./locations.ts";

const BLOCK_BYTES = 256 << 10;
/** Files are read without leaving the thread, so a long log would hold up every other session. */
const BLOCKS_BETWEEN_RESTS = 32;
const PROBE_BYTES = 16 << 10;
const NEWLINE = 10;

export interface LogScan {
  /** Where the last whole line ends. */
  end: number;
  /** Whole lines that are no sound record. */
  damaged: number;
  /** Whether bytes follow `end`: a record cut short, or one being written just now. */
  torn: boolean;
}

function parseRecord(line: string, path: string): StoredEvent | undefined {
  const record = parseJson(line) as Partial<StoredEvent> | null | undefined;
  if (record?.type === "session_started" && (record.version ?? 0) > LOG_VERSION) {
    throw new TillerError("conflict", `${path} was written by a newer Tiller. Upgrade Tiller to open it.`);
  }
  return stamp.safeParse(record).success && fact.safeParse(record).success ? (record as StoredEvent) : undefined;
}

interface Block {
  lines: string[];
  /** Where the last whole line ends. */
  end: number;
  /** Its one line has no line break. */
  torn: boolean;
}

async function* blocksFrom(files: Files, path: string, start: number): AsyncGenerator<Block> {
  const size = (await files.info(path))?.size ?? 0;
  for (let [end, length, count] = [start, BLOCK_BYTES, 1]; end < size; count++) {
    const block = (await files.readRange(path, end, Math.min(length, size - end))) ?? new Uint8Array();
    const whole = block.lastIndexOf(NEWLINE) + 1;
    if (whole === 0 && block.length < length) {
      // Only the newline may be missing, and the next writer would then make the record whole.
      yield { lines: [decode(block)], end, torn: true };
      return;
    }
    length = whole === 0 ? length * 2 : BLOCK_BYTES;
    end += whole;
    yield { lines: decode(block.subarray(0, whole)).split("\n"), end, torn: false };
    if (count % BLOCKS_BETWEEN_RESTS === 0) await new Promise((resolve) => setTimeout(resolve));
  }
}

/** Visits each sound record from byte `start` on, holding one block at a time. */
export async function scanLog(
  files: Files,
  path: string,
  start: number,
  visit: (event: StoredEvent) => void,
): Promise<LogScan> {
  const scan: LogScan = { end: start, damaged: 0, torn: false };
  for await (const { lines, end, torn } of blocksFrom(files, path, start)) {
    for (const line of lines) {
      if (line.trim() === "") continue;
      const event = parseRecord(line, path);
      if (event) visit(event);
      else if (!torn) scan.damaged++;
    }
    Object.assign(scan, { end, torn });
  }
  return scan;
}

/** The sound records from byte `start` on, a block at a time. Only lines that `worthParsing` matches are looked at. */
export async function* readLog(
  files: Files,
  path: string,
  start: number,
  worthParsing = /\S/,
): AsyncGenerator<StoredEvent[]> {
  for await (const { lines } of blocksFrom(files, path, start)) {
    yield lines.filter((line) => worthParsing.test(line)).flatMap((line) => parseRecord(line, path) ?? []);
  }
}

/** The first record that starts between two bytes, by the number that opens its line. */
async function recordBetween(
  files: Files,
  path: string,
  from: number,
  to: number,
): Promise<{ start: number; seq: number } | undefined> {
  for (let at = from; at < to; at += PROBE_BYTES) {
    const newline = (await files.readRange(path, at, PROBE_BYTES))?.indexOf(NEWLINE) ?? -1;
    if (newline < 0) continue;
    const start = at + newline + 1;
    const seq = /^\{"seq":(\d+),/.exec(decode((await files.readRange(path, start, 32)) ?? new Uint8Array()))?.[1];
    return seq && start < to ? { start, seq: Number(seq) } : undefined;
  }
  return undefined;
}

/** A byte at or shortly before the record that follows number `after`, found by bisection. */
export async function placeAfter(files: Files, path: string, after: number): Promise<number> {
  let [low, high] = [0, after > 0 ? ((await files.info(path))?.size ?? 0) : 0];
  while (high - low > PROBE_BYTES) {
    const middle = Math.floor((low + high) / 2);
    const found = await recordBetween(files, path, middle, high);
    if (found && found.seq <= after) low = found.start;
    else high = middle;
  }
  return low;
}

/** Visits each sound record after number `after`. */
export async function scanAfter(
  files: Files,
  path: string,
  after: number,
  visit: (event: StoredEvent) => void,
): Promise<LogScan> {
  return scanLog(files, path, await placeAfter(files, path, after), (event) => {
    if (event.seq > after) visit(event);
  });
}
