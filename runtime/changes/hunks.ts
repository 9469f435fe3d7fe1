import { fromByteText, toByteText } from "../support/byte-text.ts";
import { applyRegions, differences, type Region } from "./lines.ts";

const CONTEXT = 3;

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

export function hunksOf(before: Uint8Array, after: Uint8Array): Hunk[] {
  const old = linesOf(before);
  const groups: Region[][] = [];
  let lastEnd = -Infinity;
  for (const region of differences(old, linesOf(after))) {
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
      pieces.push(signed(" ", old.slice(at, start)), signed("-", old.slice(start, end)), signed("+", lines));
      shift += lines.length - (end - start);
      at = end;
    }
    const last = Math.min(old.length, at + CONTEXT);
    const [oldLines, newLines] = [last - first, last + shift - newFirst];
    const lines = [...pieces, signed(" ", old.slice(at, last))].flat();
    const [oldStart, newStart] = [first + Math.sign(oldLines), newFirst + Math.sign(newLines)];
    return { oldStart, oldLines, newStart, newLines, lines, regions };
  });
}

/** `after` as it would be without the hunks of these numbers, which count from 1. */
export function withoutHunks(before: Uint8Array, after: Uint8Array, numbers: readonly number[]): Uint8Array {
  const kept = hunksOf(before, after).flatMap(({ regions }, index) => (numbers.includes(index + 1) ? [] : regions));
  return fromByteText(applyRegions(linesOf(before), kept).join(""));
}
