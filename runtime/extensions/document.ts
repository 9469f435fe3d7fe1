import type { Files } from "../ports/files.ts";
import { TillerError } from "../support/errors.ts";
import { readSmallText } from "../support/files.ts";
import { parseFrontMatter } from "../support/front-matter.ts";
import { harmless, oneLine } from "../support/text.ts";

const MOST_KIB = 256;
/** The Agent Skills specification's limit. */
const DESCRIPTION_WIDTH = 1024;

/** A skill's or a command's Markdown file. */
export interface Document {
  /** One line, or empty. */
  description: string;
  hint: string;
  /** Only the user may call it. */
  manual: boolean;
  body: string;
}

export async function readSource(files: Files, path: string): Promise<string> {
  const source = await readSmallText(files, path, MOST_KIB);
  if (source === undefined) throw new TillerError("config", `${path} is missing.`);
  return source;
}

/** YAML takes an unquoted `[file]` for a list. */
function lineOf(value: unknown, width: number): string {
  if (Array.isArray(value)) return lineOf(`[${value.join(", ")}]`, width);
  return value === undefined || typeof value === "object" ? "" : harmless(oneLine(String(value), width));
}

export async function parseDocument(source: string, path: string): Promise<Document> {
  const { fields, body } = await parseFrontMatter(source, path);
  const byName = new Map(Object.entries(fields).map(([name, value]) => [name.toLowerCase(), value]));
  return {
    description: lineOf(byName.get("description"), DESCRIPTION_WIDTH),
    hint: lineOf(byName.get("argument-hint"), 60),
    manual: /^(true|yes|on|1)$/i.test(lineOf(byName.get("disable-model-invocation"), 10)),
    body,
  };
}

/** What is typed after the slash for a file or folder of this name. */
export function commandName(given: string, path: string): string {
  const name = given.normalize().toLowerCase().replaceAll(" ", "-");
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.:-]{0,99}$/u.test(name)) return name;
  throw new TillerError("config", `${path} needs a name of up to 100 letters, digits and hyphens. Rename it.`);
}
