import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { TillerError } from "../support/errors.ts";

function hintFor(line: string): string {
  if (line.startsWith("```")) return " Remove the Markdown fence.";
  if (/[“”‘’]|^\s*'/.test(line)) return ' Use straight double quotes (").';
  if (/[\u00a0\u3000]/.test(line)) return " The line has a no-break or wide space: use a plain one.";
  return line.includes("\\") ? " Double each backslash in a path." : "";
}

/** JSON with the comments and trailing commas that editors allow. An error never quotes the file, which may hold a secret. */
export function parseLooseJson(text: string, path: string): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new TillerError("config", `${path} nests too deeply to be read. Correct or remove it.`);
  }
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split("\n").length;
  const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  const hint = hintFor(text.split("\n")[line - 1] ?? "");
  throw new TillerError("config", `${path}:${line}: not valid JSON (${reason.toLowerCase()}).${hint}`);
}
