import type { Redact } from "../../policy/redact-cut.ts";
import { asBytes, fromByteText, isUtf8, toByteText } from "../../support/byte-text.ts";
import { ToolError } from "../tool.ts";
import type { Edit } from "./edit.ts";
import { findMatches, type Looseness, type Match } from "./match.ts";
import { nearestText } from "./nearest.ts";
import { type Splice, transplant } from "./transplant.ts";

export interface Edited {
  bytes: Uint8Array<ArrayBuffer>;
  replacements: number;
  /** What the model should know about how its text was matched. */
  notes: string[];
}

const LEVELS: Looseness[] = ["nothing", "line endings", "whitespace", "punctuation"];
const NOTES: Partial<Record<Looseness, string>> = {
  whitespace: "Whitespace differed; kept the file's indentation (tabs or spaces).",
  punctuation: "Quotes, dashes or spaces differed; kept the file's.",
};
const BYTE_ORDER_MARK = asBytes("\ufeff");
const LINE_NUMBER = /^ *\d+(?:\t|→|: ?|\| ?|$)/;
const MAX_EDITS = 500;

/** Gives the ending of the line at a position. Positions must not go backwards. */
function endingFinder(text: string): (position: number) => string {
  let newline = -1;
  let ending = "\n";
  return (position) => {
    if (position > newline) {
      const next = text.indexOf("\n", position);
      ending = text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
      newline = next < 0 ? text.length : next;
    }
    return ending;
  };
}

function findSplices(text: string, edit: Edit): { splices: Splice[]; looseness: Looseness } | undefined {
  const [old, now] = [asBytes(edit.old), asBytes(edit.new)];
  for (const looseness of LEVELS) {
    // The model cannot see line endings, so "all" means the matches with either kind.
    if (looseness === "nothing" && edit.all && /^[^\r]*\n/.test(old) && text.includes("\r\n")) continue;
    const matches = findMatches(text, old, looseness, !edit.all);
    if (matches.length === 0) continue;
    const endingAt = endingFinder(text);
    const tabs = looseness !== "nothing" && /^\t/m.test(text) && !/^ {2}/m.test(text);
    const splices = matches.flatMap((match): Splice[] => {
      const ending = endingAt(old.endsWith("\n") ? match.end - 1 : match.end);
      if (looseness !== "nothing") {
        const splice = transplant(text, match, old, now, {
          ending,
          tabs,
          onlyEndingsDiffer: looseness === "line endings",
        });
        return splice ? [splice] : [];
      }
      const spellsEndings = old.includes("\r") || now.includes("\r");
      return [{ ...match, text: spellsEndings || old.includes("\n") ? now : now.replaceAll("\n", ending) }];
    });
    if (splices.length > 0) return { splices, looseness };
  }
  return undefined;
}

function withoutLineNumbers(edit: Edit): Edit | undefined {
  const lines = edit.old.replace(/\n$/, "").split("\n");
  if (!lines.every((line) => LINE_NUMBER.test(line))) return undefined;
  const strip = (text: string): string => text.replace(new RegExp(LINE_NUMBER, "gm"), "");
  // `12: x` may be data that has since changed; only the tab that read prints, or a run of numbers, is proof.
  const numbers = lines.map((line) => Number.parseInt(line, 10));
  const counted = numbers.length > 1 && numbers.every((number, index) => number - index === numbers[0]);
  const old = strip(edit.old);
  return old.trim() && (counted || /^ *\d+\t/.test(edit.old)) ? { ...edit, old, new: strip(edit.new) } : undefined;
}

/** Text that was escaped for JSON twice has the two characters `\n` wherever a line should end. */
function withoutEscapes(edit: Edit): Edit | undefined {
  if (!edit.old.includes("\\n") || (edit.old + edit.new).includes("\n")) return undefined;
  const meanings: Record<string, string> = { n: "\n", t: "\t" };
  const unescaped = (text: string): string =>
    text.replace(/\\([nt"\\])/g, (_, letter: string) => meanings[letter] ?? letter);
  return { ...edit, old: unescaped(edit.old), new: unescaped(edit.new) };
}

function ambiguous(text: string, matches: Match[], subject: string): ToolError {
  const lines = new Set(matches.slice(0, 10).map(({ start }) => text.slice(0, start).split("\n").length));
  const places = `line${lines.size > 1 ? "s" : ""} ${[...lines].join(", ")}${matches.length > 10 ? " and more" : ""}`;
  return new ToolError(
    "ambiguous_match",
    `${subject} matches more than once, at ${places}, so nothing was changed. Include a neighbouring line, or set all.`,
  );
}

function likelyCause(text: string, edit: Edit): string {
  if (text === "") return " The file is empty: fill it with write.";
  if (text.includes("\r") && !text.includes("\n")) return " Its lines end in a lone CR: write \\r between lines.";
  if (edit.old.includes("\ufffd")) return " \ufffd stands for a byte that is not UTF-8: leave it out of old and new.";
  const present = edit.new.trim().length > 10 && text.includes(asBytes(edit.new));
  return present ? " The new text is already there, so the edit may have been made." : "";
}

function unmatched(text: string, edit: Edit, subject: string, redact: Redact): ToolError {
  const nearest = nearestText(text, asBytes(edit.old), redact);
  const hint = likelyCause(text, edit);
  const advice = nearest ? `Copy it from the nearest real text:\n${nearest}` : "Read the file and copy it exactly.";
  return new ToolError("no_match", `${subject} is not in the file, so nothing was changed.${hint} ${advice}`);
}

/** Applies every edit in order, or throws. `redact` is for the long lines that an error quotes in part. */
export function applyEdits(bytes: Uint8Array, edits: Edit[], redact: Redact = String): Edited {
  if (edits.length > MAX_EDITS)
    throw new ToolError("too_large", `A call takes at most ${MAX_EDITS} edits. Split them over several calls.`);
  if (edits.some((edit) => /[^\0-\x7f]/.test(edit.new)) && !isUtf8(bytes))
    throw new ToolError(
      "not_utf8",
      "The file is not UTF-8, so non-ASCII text would corrupt it. Keep old and new to ASCII, or use iconv in bash.",
    );
  const content = toByteText(bytes);
  const mark = content.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const original = content.slice(mark.length);
  let text = original;
  let replacements = 0;
  const notes = new Set<string>();
  for (const [index, edit] of edits.entries()) {
    const subject = edits.length > 1 ? `The old text of edit ${index + 1}` : "The old text";
    if (edit.old === "") {
      if (text !== "")
        throw new ToolError("empty_old", `${subject} is empty. To insert, give a neighbouring line in old and in new.`);
      text = asBytes(edit.new);
      continue;
    }
    let found = findSplices(text, edit);
    const unnumbered = found ? undefined : withoutLineNumbers(edit);
    if (unnumbered) {
      found = findSplices(text, unnumbered);
      notes.add("Dropped the line numbers; leave them out.");
    }
    const unescaped = found ? undefined : withoutEscapes(edit);
    if (unescaped) {
      found = findSplices(text, unescaped);
      notes.add("Took \\n for a line break; escape it only once.");
    }
    if (!found && index > 0 && findSplices(original, unnumbered ?? edit))
      throw new ToolError(
        "no_match",
        `${subject} is in the file, but an earlier edit in this call already replaces it, so nothing was changed. ` +
          "Send the call again without the repeat, or join the two edits.",
      );
    // The earlier edits will not be kept, so the error must not quote them.
    if (!found) throw unmatched(original, unnumbered ?? edit, subject, redact);
    if (found.splices.length > 1 && !edit.all) throw ambiguous(text, found.splices, subject);
    let [result, position] = ["", 0];
    for (const splice of found.splices) {
      result += text.slice(position, splice.start) + splice.text;
      position = splice.end;
    }
    text = result + text.slice(position);
    replacements += found.splices.length;
    const note = NOTES[found.looseness];
    if (note) notes.add(note);
  }
  if (mark + text === content)
    throw new ToolError("no_change", "The edit leaves the file as it is. Make new differ from old, or move on.");
  return { bytes: fromByteText(mark + text), replacements, notes: [...notes] };
}
