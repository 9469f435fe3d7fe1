import { appendFile, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ignoring } from "@tiller/runtime/support/errors";
import { isTable, parseJson } from "@tiller/runtime/support/json";

const VERSION = 1;
const KEPT = 1000;
const LONGEST_ENTRY = 20_000;

const pathIn = (home: string): string => join(home, "history.jsonl");
const record = (text: string): string => `${JSON.stringify({ version: VERSION, text })}\n`;

function entryOf(line: string): string[] {
  const entry = parseJson(line);
  return isTable(entry) && typeof entry.text === "string" ? [entry.text] : [];
}

export async function remember(home: string, text: string): Promise<void> {
  if (text.length > LONGEST_ENTRY) return;
  await mkdir(home, { recursive: true, mode: 0o700 });
  await appendFile(pathIn(home), record(text), { mode: 0o600 });
}

/** What was sent before, the newest first and each once. A file that has grown long is cut back. */
export async function readHistory(home: string): Promise<string[]> {
  const path = pathIn(home);
  const stored = (await readFile(path, "utf8").catch(ignoring("ENOENT"))) ?? "";
  const lines = stored.split("\n");
  const entries = [...new Set(lines.flatMap(entryOf).reverse())].slice(0, KEPT);
  if (lines.length > 2 * KEPT) {
    const temporary = `${path}.${process.pid}`;
    await writeFile(temporary, entries.toReversed().map(record).join(""), { mode: 0o600 });
    await rename(temporary, path);
  }
  return entries;
}
