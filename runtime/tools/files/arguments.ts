import * as z from "zod";
import { locate } from "../../session/locations.ts";
import type { Session } from "../../session/session.ts";
import { isTable, parseJson } from "../../support/json.ts";
import { displayPath } from "../../support/paths.ts";

/** Names that models carry over from other agents. */
const ALIASES = new Map([
  ["file_path", "path"],
  ["filePath", "path"],
  ["old_string", "old"],
  ["oldText", "old"],
  ["new_string", "new"],
  ["newText", "new"],
  ["replace_all", "all"],
]);
const NOT_TEXT = new Set("edits all offset limit column context literal ignore_case files_only recursive".split(" "));

/** Mends the slips that have one reading: another agent's names, null for "not given", and JSON in a string. */
export function mend(input: unknown): unknown {
  if (!isTable(input)) return input;
  const entries = Object.entries(input).flatMap(([given, value]) => {
    const key = ALIASES.get(given) ?? given;
    const unquoted = typeof value === "string" && NOT_TEXT.has(key) ? parseJson(value) : undefined;
    return value === null ? [] : [[key, unquoted === undefined ? value : unquoted]];
  });
  return Object.fromEntries(entries);
}

export const pathArgument = z.string().refine((path) => path !== "" && !path.includes("\0"), "Expected a path");

/** A path from a call, as results and titles name it. */
export function pathForTitle(session: Session, path: string): string {
  return displayPath(locate(session, path), session.workspace);
}
