import * as z from "zod";
import { requestRecord } from "../protocol/usage.ts";
import type { Installation } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";
import { decode } from "../support/text.ts";
import { LEDGER_VERSION, type UsageEntry, usageLogPath } from "./append.ts";

const CHUNK_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;
/** JSON escapes the quotes inside a string, so this appears only where a record starts. */
const BEFORE_RECORD = /\n|(?=\{"v":)/;

const storedEntry = requestRecord.extend({ v: z.int(), at: z.number(), session: z.string(), project: z.string() });

export interface Batch {
  entries: UsageEntry[];
  unreadable: number;
  /** Where the next batch starts. */
  end: number;
}

function parseEntry(text: string, path: string): UsageEntry | undefined {
  const record = parseJson(text) as { v?: number } | null | undefined;
  if ((record?.v ?? 0) > LEDGER_VERSION) {
    throw new TillerError("config", `${path} has lines from a newer Tiller. Upgrade this one to read them.`);
  }
  return storedEntry.safeParse(record).data;
}

/** The log from byte `start` to byte `size`. A last line that may still be being written is left for next time. */
export async function* readBatches({ host, home }: Installation, start: number, size: number): AsyncGenerator<Batch> {
  const path = usageLogPath(home);
  for (let end = start; end < size; ) {
    const bytes = (await host.files.readRange(path, end, Math.min(CHUNK_BYTES, size - end))) ?? new Uint8Array();
    let length = bytes.lastIndexOf(NEWLINE) + 1;
    // No record fills a chunk, so one without a line break is damage to step over.
    if (length === 0 && (bytes.length === CHUNK_BYTES || parseEntry(decode(bytes), path))) length = bytes.length;
    if (length === 0) return;
    end += length;
    const texts = decode(bytes.subarray(0, length))
      .split(BEFORE_RECORD)
      .filter((text) => text.trim() !== "");
    const entries = texts.flatMap((text) => parseEntry(text, path) ?? []);
    yield { entries, unreadable: texts.length - entries.length, end };
  }
}
