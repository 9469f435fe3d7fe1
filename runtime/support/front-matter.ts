import { messageOf, TillerError } from "./errors.ts";
import { isTable } from "./json.ts";

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
const MOST_CHARACTERS = 64_000;
/** A one-line value that people leave unquoted although YAML would take part of it for syntax: `a: b`, `[x] [y]`. */
const LOOSE_VALUE = /^([\w-]+:[ \t]+)([^\s"'|>{[].*:(?:[ \t].*)?|[*@`].*|\[[^\]]*\][ \t]*[^\s#,\]].*)$/gm;

export interface FrontMatter {
  /** Unchecked: give it to a schema. Empty when the file has no front matter. */
  fields: Record<string, unknown>;
  /** Trimmed, with LF line endings. */
  body: string;
}

/** Splits a Markdown file. Throws a "config" error that names `path` when its front matter is unusable. */
export async function parseFrontMatter(source: string, path: string): Promise<FrontMatter> {
  const fault = (cause: string): TillerError => new TillerError("config", `The front matter of ${path} ${cause}`);
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(text);
  if (!opening) return { fields: {}, body: text.trim() };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw fault("never ends. Close it with a line of three dashes.");
  if (closing.index > MOST_CHARACTERS) throw fault(`is over ${MOST_CHARACTERS} characters. Move text to the body.`);

  const { parse, YAMLError } = await import("./yaml.ts");
  const quote = (_: string, key: string, value: string): string => key + JSON.stringify(value.trim());
  // The leading newline stands for the opening dashes, so that an error's line number is the file's.
  const yaml = `\n${rest.slice(0, closing.index).replaceAll("\u00a0", " ").replace(LOOSE_VALUE, quote)}`;
  let fields: unknown;
  try {
    // Keys that are collections take exponential time to turn into text, and pretty errors quadratic time.
    fields = parse(yaml, { logLevel: "error", stringKeys: true, prettyErrors: false }) ?? {};
  } catch (error) {
    const place = error instanceof YAMLError ? ` at line ${yaml.slice(0, error.pos[0]).split("\n").length}` : "";
    throw fault(`is not valid YAML: ${messageOf(error).split(/:?\n/)[0]}${place}. Correct that line.`);
  }
  if (!isTable(fields)) throw fault("must be lines of `key: value`.");
  return { fields, body: rest.slice(closing.index + closing[0].length).trim() };
}
