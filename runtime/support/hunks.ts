import { fromByteText, toByteText } from "./byte-text.ts";
import { applyRegions, differences, type Region } from "./lines.ts";
import { changedStretches } from "./stretches.ts";

const CONTEXT = 3;
const NEWLINE = 10;

export interface Hunk {
  /** From 1, or the line before where that side has none, as in a unified diff. */
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  /** Each has its sign in front and its own line ending, if any, behind. One character for each byte. */
  lines: string[];
  regions: Region[];
}

const linesOf = (bytes: Uint8Array): string[] => toByteText(bytes).match(/[^\n]*\n|[^\n]+/g) ?? [];

function lineStarts(bytes: Uint8Array): number[] {
  const starts: number[] = [];
  for (let at = 0; at < bytes.length; at = bytes.indexOf(NEWLINE, at) + 1 || bytes.length) starts.push(at);
  return starts;
}

function* regionsOf(before: Uint8Array, after: Uint8Array, starts: readonly number[]): Generator<Region> {
  let line = 0;
  for (const { at, old, now } of changedStretches(before, after)) {
    while ((starts[line] ?? at) < at) line++;
    for (const { start, end, lines } of differences(linesOf(old), linesOf(now))) {
      yield { start: line + start, end: line + end, lines };
    }
  }
}

export function hunksOf(before: Uint8Array, after: Uint8Array): Hunk[] {
  const starts = lineStarts(before);
  const old = (from: number, to: number): string[] =>
    linesOf(before.subarray(starts[from] ?? before.length, starts[to]));
  const groups: Region[][] = [];
  let lastEnd = -Infinity;
  for (const region of regionsOf(before, after, starts)) {
    if (region.start - lastEnd > 2 * CONTEXT) groups.push([]);
    groups.at(-1)?.push(region);
    lastEnd = region.end;
  }

  let shift = 0;
  return groups.map((regions) => {
    const first = Math.max(0, (regions[0]?.start ?? 0) - CONTEXT);
    const newFirst = first + shift;
    const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line);
    const pieces: string[][] = [];
    let at = first;
    for (const { start, end, lines } of regions) {
      pieces.push(signed(" ", old(at, start)), signed("-", old(start, end)), signed("+", lines));
      shift += lines.length - (end - start);
      at = end;
    }
    const last = Math.min(starts.length, at + CONTEXT);
    const [oldLines, newLines] = [last - first, last + shift - newFirst];
    const lines = [...pieces, signed(" ", old(at, last))].flat();
    const [oldStart, newStart] = [first + Math.sign(oldLines), newFirst + Math.sign(newLines)];
    return { oldStart, oldLines, newStart, newLines, lines, regions };
  });
}

/** `after` as it would be without the hunks of these numbers, which count from 1. */
export function withoutHunks(before: Uint8Array, after: Uint8Array, numbers: readonly number[]): Uint8Array {
  const kept = hunksOf(before, after).flatMap(({ regions }, index) => (numbers.includes(index + 1) ? [] : regions));
  return fromByteText(applyRegions(linesOf(before), kept).join(""));
}
