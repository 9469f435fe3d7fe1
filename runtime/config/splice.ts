import { stringify } from "smol-toml";
import { TillerError } from "../support/errors.ts";
import { isTable, type Table } from "../support/json.ts";
import { flatten, keyOf, merge, valueAt } from "./layers.ts";
import { outline, type Statement, sharedNames } from "./outline.ts";

/** With no value, the key is removed. */
export interface Edit {
  path: readonly string[];
  value?: unknown;
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isTable(value)) return stringify({ value }).trim().slice("value = ".length);
  const pairs = Object.entries(value).map(([name, inner]) => `${keyOf([name])} = ${inline(inner)}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}

/** What a table holds once the edit is made. */
export function edited(values: Table, { path, value }: Edit): Table {
  const kept = flatten(values, "").filter((setting) => sharedNames(setting.path, path) < path.length);
  return merge(value === undefined ? kept : [...kept, { path, value, source: "" }]);
}

function endOfLine(text: string, from: number): number {
  const newline = text.indexOf("\n", from);
  if (newline < 0) return text.length;
  return text[newline - 1] === "\r" ? newline - 1 : newline;
}

function remove(text: string, { start, end }: Statement): string {
  const lineEnd = endOfLine(text, end);
  const comment = text.slice(end, lineEnd).trimStart();
  if (comment) return text.slice(0, start) + comment + text.slice(lineEnd);
  return text.slice(0, text.lastIndexOf("\n", start) + 1) + text.slice(lineEnd).replace(/^\r?\n/, "");
}

function insert(text: string, statements: Statement[], { path, value }: Edit): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const table = path.slice(0, -1);
  const line = (depth: number): string => `${keyOf(path.slice(depth))} = ${inline(value)}`;
  // The table is either under its own heading, or spelled out in dotted keys beneath a shorter one.
  const neighbour = statements.findLast(
    ({ path: other, depth }) => depth <= table.length && sharedNames(other, table) === table.length,
  );
  if (neighbour) {
    const at = endOfLine(text, neighbour.end);
    return text.slice(0, at) + eol + line(neighbour.depth) + text.slice(at);
  }
  if (table.length === 0 && statements.length > 0) return line(0) + eol + eol + text;
  const before = text === "" || text.endsWith("\n") ? text : text + eol;
  const heading = table.length > 0 ? `${before && eol}[${keyOf(table)}]${eol}` : "";
  return before + heading + line(table.length) + eol;
}

/** Makes one edit to a valid TOML text, whose `values` are given, and changes no other byte. */
export function splice(text: string, values: Table, edit: Edit): string {
  const statements = outline(text);
  const holder = statements.find(
    ({ path, valueStart }) => valueStart !== undefined && sharedNames(path, edit.path) === path.length,
  );
  if (!holder && edit.value !== undefined) return insert(text, statements, edit);
  if (!holder) {
    return statements.filter(({ path }) => sharedNames(path, edit.path) === edit.path.length).reduceRight(remove, text);
  }
  if (holder.holdsComment) {
    const key = keyOf(holder.path);
    throw new TillerError(
      "conflict",
      `The value of ${key} has comments inside it, which would be lost. Edit it by hand.`,
    );
  }
  const value = valueAt(edited(values, edit), holder.path);
  if (value === undefined) return remove(text, holder);
  return text.slice(0, holder.valueStart) + inline(value) + text.slice(holder.end);
}
