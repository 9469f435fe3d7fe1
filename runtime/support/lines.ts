import { diffArrays } from "diff";

/** The old lines from `start` up to `end` give way to `lines`. */
export interface Region {
  start: number;
  end: number;
  lines: string[];
}

/** Comparing costs the square of this. It is a count and not a time, so that a hunk keeps its number. */
const MOST_DIFFERENCES = 1000;

function compare(old: string[], now: string[], offset: number): Region[] | undefined {
  const parts = diffArrays(old, now, { maxEditLength: MOST_DIFFERENCES });
  if (!parts) return undefined;
  const regions: Region[] = [];
  let at = offset;
  for (const { added, removed, value } of parts) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const last = regions.at(-1);
    const lines = added ? value : [];
    if (last?.end === start) Object.assign(last, { end: at, lines: last.lines.concat(lines) });
    else regions.push({ start, end: at, lines });
  }
  return regions;
}

/** Where two lists of lines differ, in order. Past the limit, the whole stretch that differs is one region. */
export function differences(old: string[], now: string[]): Region[] {
  let head = 0;
  while (head < old.length && old[head] === now[head]) head++;
  let tail = 0;
  while (head + tail < Math.min(old.length, now.length) && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [removed, lines] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  if (removed.length + lines.length === 0) return [];
  const whole = [{ start: head, end: old.length - tail, lines }];
  return removed.length > 0 && lines.length > 0 ? (compare(removed, lines, head) ?? whole) : whole;
}

export function applyRegions(old: readonly string[], regions: readonly Region[]): string[] {
  const pieces: string[][] = [];
  let at = 0;
  for (const { start, end, lines } of regions) {
    pieces.push(old.slice(at, start), lines);
    at = end;
  }
  return [...pieces, old.slice(at)].flat();
}
