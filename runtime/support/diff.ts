import { structuredPatch } from "diff";
import { decode } from "./text.ts";

export interface FileDiff {
  /** Unified, with `a/` and `b/` headers. Empty when nothing differs. */
  text: string;
  added: number;
  removed: number;
}

const CONTEXT = 3;
/** Comparing costs the square of this. Past it, the changed stretch is shown as replaced whole. */
const MAX_EDIT_LENGTH = 1000;
/** A long file gets more time, since merely passing over its unchanged lines takes some. */
const PATIENCE_MS = 250;
const CHARACTERS_A_MS = 20_000;
const MAX_DIFF_CHARACTERS = 200_000;
const NEWLINE = 10;

/** Text holds no NUL. Like git, this looks only at the start. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** How many bytes of whole lines both share at the start and at the end, less the context. */
function sharedEnds(before: Uint8Array, after: Uint8Array): { head: number; tail: number } {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shortest - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  let end = before.length - tail;
  for (let line = 0; line <= CONTEXT; line++) {
    if (line > 0 && head > 0) head--;
    head = head > 0 ? before.lastIndexOf(NEWLINE, head - 1) + 1 : 0;
    end = before.indexOf(NEWLINE, end) + 1 || before.length;
  }
  return { head, tail: before.length - end };
}

function signedLines(sign: string, text: string): string[] {
  const lines = text.split("\n").map((line) => sign + line);
  if (lines.at(-1) === sign) lines.pop();
  else lines.push("\\ No newline at end of file");
  return lines;
}

/** An undefined side is an absent file. Time is bounded, and a very long diff is cut and says so. */
export function diffFile(path: string, before: Uint8Array | undefined, after: Uint8Array | undefined): FileDiff {
  const [old, now] = [before ?? new Uint8Array(), after ?? new Uint8Array()];
  const names = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  const { head, tail } = sharedEnds(old, now);
  if (before && after && old.length === now.length && old.subarray(head).every((byte, at) => byte === now[head + at]))
    return { text: "", added: 0, removed: 0 };
  if (isBinary(old) || isBinary(now))
    return { text: `Binary files ${names.join(" and ")} differ\n`, added: 0, removed: 0 };

  let skipped = 0;
  for (let at = 0; at < head; at++) if (old[at] === NEWLINE) skipped++;
  const from = decode(old.subarray(head, old.length - tail));
  const to = decode(now.subarray(head, now.length - tail));
  const limits = {
    context: CONTEXT,
    maxEditLength: MAX_EDIT_LENGTH,
    timeout: PATIENCE_MS + from.length / CHARACTERS_A_MS,
  };
  const patch = from && to ? structuredPatch("", "", from, to, "", "", limits) : undefined;
  const hunks = patch?.hunks ?? [
    { oldStart: 1, newStart: 1, lines: signedLines("-", from).concat(signedLines("+", to)) },
  ];

  const diff = { text: `--- ${names[0]}\n+++ ${names[1]}\n`, added: 0, removed: 0 };
  const range = (start: number, count: number): string => `${start + skipped - (count ? 0 : 1)},${count}`;
  for (const { oldStart, newStart, lines } of hunks) {
    if (lines.length === 0) continue;
    const count = (sign: string): number => lines.reduce((sum, line) => sum + Number(line[0] === sign), 0);
    const [kept, added, removed] = [count(" "), count("+"), count("-")];
    diff.text += `@@ -${range(oldStart, kept + removed)} +${range(newStart, kept + added)} @@\n${lines.join("\n")}\n`;
    diff.added += added;
    diff.removed += removed;
  }
  if (diff.text.length > MAX_DIFF_CHARACTERS)
    diff.text = `${diff.text.slice(0, MAX_DIFF_CHARACTERS).toWellFormed()}\n\\ The rest is too long to show\n`;
  return diff;
}
