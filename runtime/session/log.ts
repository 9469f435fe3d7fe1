import type { Files } from "../ports/files.ts";
import { fact, type StoredEvent, stamp } from "../protocol/events.ts";
import { TillerError } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";
import { decode } from "../support/text.ts";
import { LOG_VERSION } from "./locations.ts";

const BLOCK_BYTES = 4 << 20;
const PROBE_BYTES = 64 << 10;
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

/** Visits each sound record from byte `start` on, holding one block at a time. */
export async function scanLog(
  files: Files,
  path: string,
  start: number,
  visit: (event: StoredEvent) => void,
): Promise<LogScan> {
  const size = (await files.info(path))?.size ?? 0;
  const scan: LogScan = { end: start, damaged: 0, torn: false };
  for (let length = BLOCK_BYTES; scan.end < size; ) {
    const block = (await files.readRange(path, scan.end, Math.min(length, size - scan.end))) ?? new Uint8Array();
    const whole = block.lastIndexOf(NEWLINE) + 1;
    if (whole === 0 && block.length < length) {
      // Only the newline may be missing, and the next writer would then make the record whole.
      const last = parseRecord(decode(block), path);
      if (last) visit(last);
      return { ...scan, torn: true };
    }
    length = whole === 0 ? length * 2 : BLOCK_BYTES;
    for (const line of decode(block.subarray(0, whole)).split("\n")) {
      if (line.trim() === "") continue;
      const event = parseRecord(line, path);
      if (event) visit(event);
      else scan.damaged++;
    }
    scan.end += whole;
  }
  return scan;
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

/** Visits each sound record after number `after`, finding the place by bisection. */
export async function scanAfter(
  files: Files,
  path: string,
  after: number,
  visit: (event: StoredEvent) => void,
): Promise<LogScan> {
  let [low, high] = [0, after > 0 ? ((await files.info(path))?.size ?? 0) : 0];
  while (high - low > PROBE_BYTES) {
    const middle = Math.floor((low + high) / 2);
    const found = await recordBetween(files, path, middle, high);
    if (found && found.seq <= after) low = found.start;
    else high = middle;
  }
  return scanLog(files, path, low, (event) => {
    if (event.seq > after) visit(event);
  });
}
