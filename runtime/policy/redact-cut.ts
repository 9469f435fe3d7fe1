/** How much to keep on each side of a cut, so that a secret which it splits is still recognised. */
export const CUT_MARGIN = 4096;

/** A stretch of a long line, with what lies on each side of it. */
export type Cut = [before: string, shown: string, after: string];

export type Redact = (text: string) => string;

/** The stretch to show, with a marker for every secret that reaches into it. */
export function redactCut(redact: Redact, [before, shown, after]: Cut): string {
  let [head, whole, tail] = [redact(before), redact(before + shown + after), redact(after)];
  // A piece of a secret gets a marker too, which belongs to the stretch if the secret goes on there.
  if (head + redact(shown + after) !== whole) head = head.replace(/\[redacted:[\w.-]+\]$/, "");
  if (redact(before + shown) + tail !== whole) tail = tail.replace(/^\[redacted:[\w.-]+\]/, "");
  let [start, kept] = [0, 0];
  while (start < head.length && head[start] === whole[start]) start++;
  while (kept < tail.length && tail.at(-1 - kept) === whole.at(-1 - kept)) kept++;
  return whole.slice(start, whole.length - kept);
}
