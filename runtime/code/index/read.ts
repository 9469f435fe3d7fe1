import type { FileInfo, Files } from "../../ports/files.ts";
import { decode } from "../../support/text.ts";
import { lookAt, passOver } from "../look.ts";
import { grammarFor } from "./grammars.ts";

const LARGEST_FILE = 1_000_000;
const MINIFIED_LINE = 1000;

function isMinified(path: string, text: string): boolean {
  const long = text.length > MINIFIED_LINE * 5 && grammarFor(path) === "javascript";
  return long && text.length / text.split("\n").length > MINIFIED_LINE;
}

/** The text is empty for a large, binary or minified file, which is found by its name only. */
export async function readSource(files: Files, path: string): Promise<{ info: FileInfo | undefined; text: string }> {
  const info = await lookAt(files, path);
  const bytes = info?.kind === "file" && info.size <= LARGEST_FILE && (await files.read(path).catch(passOver));
  const text = bytes && !bytes.includes(0) ? decode(bytes) : "";
  return { info, text: isMinified(path, text) ? "" : text };
}
