import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 200;

const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
const sorted = (name: string): string => [...name].sort().join("");

/** The candidate that `name` is most likely a slip for; undefined when none is close. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const typed = plain(name.slice(0, LONGEST_NAME));
  const tolerated = Math.max(2, Math.floor(typed.length / 3));
  let best: { candidate: string; slips: number } | undefined;
  for (const candidate of candidates) {
    const known = plain(candidate);
    // Swapped letters are the commonest slip, and should win a tie.
    const slips = sorted(typed) === sorted(known) ? distance(typed, known) / 4 : distance(typed, known);
    const overlaps = Math.min(typed.length, known.length) >= 3 && (known.includes(typed) || typed.includes(known));
    const close = overlaps || (slips <= tolerated && slips <= typed.length / 2);
    if (close && (!best || slips < best.slips)) best = { candidate, slips };
  }
  return best?.candidate;
}
