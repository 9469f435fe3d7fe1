import { CUT_MARGIN, type Redact, redactCut } from "../../policy/redact-cut.ts";
import { readable } from "../../support/byte-text.ts";

const MOST_LINES = 30;
const LINE_WIDTH = 300;

const wordsOf = (line: string): string[] => line.slice(0, 2000).match(/[\w\x80-\xff]+/g) ?? [];

/** The numbered lines of `text` most like `old`, to be shown and never applied. Both are byte text. */
export function nearestText(text: string, old: string, redact: Redact): string | undefined {
  const lines = text.split("\n");
  const wanted = old.split("\n").slice(0, MOST_LINES);
  const places = new Map<string, number[]>();
  for (const [index, line] of wanted.entries())
    for (const word of new Set(wordsOf(line))) places.set(word, [...(places.get(word) ?? []), index]);
  const counts = new Map<string, number>();
  for (const line of lines)
    for (const word of wordsOf(line)) if (places.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);

  // Each shared word votes for the line where `old` would start, and a rare word's vote counts for more.
  const votes = new Float64Array(lines.length);
  for (const [index, line] of lines.entries()) {
    for (const word of new Set(wordsOf(line))) {
      for (const place of places.get(word) ?? []) {
        const start = Math.max(0, index - place);
        votes[start] = (votes[start] ?? 0) + 1 / (counts.get(word) ?? 1);
      }
    }
  }
  const best = votes.indexOf(votes.reduce((most, vote) => Math.max(most, vote), 0));
  if (!votes[best]) return undefined;
  const from = Math.max(0, best - 2);
  const rows = lines.slice(from, best + wanted.length + 2).map((line, index) => {
    const [start, rest] = [line.slice(0, LINE_WIDTH), line.slice(LINE_WIDTH, LINE_WIDTH + CUT_MARGIN)];
    const shown = (rest ? redactCut(redact, ["", readable(start), readable(rest)]) : readable(start)).replace(
      /\r$/,
      "",
    );
    return `${from + index + 1}\t${shown}${line.length > LINE_WIDTH ? "…" : ""}`;
  });
  return rows.join("\n");
}
