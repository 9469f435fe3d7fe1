import { asBytes } from "../../support/byte-text.ts";

// All text here is byte text.

export interface Match {
  start: number;
  end: number;
}

/** What had to be overlooked to find the text. Each level includes those before it. */
export type Looseness = "nothing" | "line endings" | "whitespace" | "punctuation";

const PLAIN_FORMS = new Map(
  Object.entries({ "'": "‘’‚‛′", '"': "“”„‟″", "-": "‐‑‒–—―−" }).flatMap(([plain, forms]) =>
    Array.from(forms, (form): [string, string] => [asBytes(form), plain]),
  ),
);
/** Space, tab, carriage return, and the no-break, typographic and ideographic spaces. */
export const ANY_SPACE = "(?:[ \\t\\r]|\\xc2\\xa0|\\xe2\\x80[\\x80-\\x8a\\xaf]|\\xe3\\x80\\x80)";

const FOLDED: Record<Exclude<Looseness, "nothing">, RegExp> = {
  "line endings": /\r(?=\n)/g,
  whitespace: /[ \t\r]+/g,
  punctuation: new RegExp(`${ANY_SPACE}+|${[...PLAIN_FORMS.keys()].join("|")}`, "g"),
};

/** A stretch of the original that became `length` characters (none or one) at `at` in the folded text. */
interface Fold extends Match {
  at: number;
  length: number;
}

function fold(text: string, pattern: RegExp): { folded: string; folds: Fold[] } {
  const folds: Fold[] = [];
  let lost = 0;
  const folded = text.replace(pattern, (found: string, start: number) => {
    const end = start + found.length;
    const atEdge = (text[start - 1] ?? "\n") === "\n" || (text[end] ?? "\n") === "\n";
    const plain = PLAIN_FORMS.get(found) ?? (atEdge ? "" : " ");
    if (found.length !== plain.length) folds.push({ start, end, at: start - lost, length: plain.length });
    lost += found.length - plain.length;
    return plain;
  });
  return { folded, folds };
}

/** The stretch of the original behind one folded character. */
function origin(folds: Fold[], index: number): Match {
  let [low, high] = [0, folds.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((folds[middle]?.at ?? 0) <= index) low = middle + 1;
    else high = middle;
  }
  const last = folds[low - 1];
  if (last && index < last.at + last.length) return last;
  const start = last ? last.end + index - last.at - last.length : index;
  return { start, end: start + 1 };
}

function occurrences(text: string, wanted: string, overlapping: boolean): Match[] {
  const matches: Match[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + (overlapping ? 1 : wanted.length))) {
    matches.push({ start: at, end: at + wanted.length });
    // Overlaps matter only for telling one match from several.
    if (overlapping && matches.length > 100) break;
  }
  return matches;
}

export const isBlank = (character: string | undefined): boolean => character === " " || character === "\t";

/** Takes in the blanks that `old` has at its edges. Where it has some, the text needs some too, or a line's edge. */
function widen(text: string, old: string, { start, end }: Match): Match[] {
  const isGap = (character = "\n"): boolean => " \t\r\n".includes(character);
  if (isBlank(old[0])) {
    if (!isGap(text[start - 1]) && !isGap(text[start])) return [];
    if (text[start - 1] === "\r") start--;
    while (isBlank(text[start - 1])) start--;
  }
  if (isBlank(old.at(-1))) {
    if (!isGap(text[end]) && !isGap(text[end - 1])) return [];
    while (isBlank(text[end])) end++;
  }
  return [{ start, end }];
}

export function findMatches(text: string, old: string, looseness: Looseness, overlapping: boolean): Match[] {
  const splitsEnding = ({ start }: Match): boolean => text[start] === "\n" && text[start - 1] === "\r";
  if (looseness === "nothing") return occurrences(text, old, overlapping).filter((match) => !splitsEnding(match));
  const wanted = fold(old, FOLDED[looseness]).folded;
  const keepsBlanks = looseness === "line endings";
  if (!keepsBlanks && !/[^\n]/.test(wanted)) return [];
  const { folded, folds } = fold(text, FOLDED[looseness]);
  return occurrences(folded, wanted, overlapping)
    .map(({ start, end }) => ({ start: origin(folds, start).start, end: origin(folds, end - 1).end }))
    .flatMap((match) => (keepsBlanks ? [match] : widen(text, old, match)))
    .map((match) => (splitsEnding(match) ? { ...match, start: match.start - 1 } : match));
}
