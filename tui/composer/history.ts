import { OWNER_ONLY_FOLDER } from "@tiller/runtime/session/locations";
import type { Installation } from "@tiller/runtime/session/session";
import { isTable, parseJson } from "@tiller/runtime/support/json";
import { decode, encode } from "@tiller/runtime/support/text";

const VERSION = 1;
const KEPT = 1000;
const LONGEST_ENTRY = 20_000;

const pathIn = (home: string): string => `${home}/history.jsonl`;
const record = (text: string): string => `${JSON.stringify({ version: VERSION, text })}\n`;

function entryOf(line: string): string[] {
  const entry = parseJson(line);
  return isTable(entry) && typeof entry.text === "string" ? [entry.text] : [];
}

export async function remember({ host: { files }, home }: Installation, text: string): Promise<void> {
  if (text.length > LONGEST_ENTRY) return;
  await files.makeDirectory(home, OWNER_ONLY_FOLDER);
  await files.append(pathIn(home), encode(record(text)));
}

/** What was sent before, the newest first and each once. A file that has grown long is cut back. */
export async function readHistory({ host: { files }, home }: Installation): Promise<string[]> {
  const path = pathIn(home);
  const stored = await files.read(path);
  const lines = stored ? decode(stored).split("\n") : [];
  const entries = [...new Set(lines.flatMap(entryOf).reverse())].slice(0, KEPT);
  if (lines.length > 2 * KEPT) await files.write(path, encode(entries.toReversed().map(record).join("")));
  return entries;
}
