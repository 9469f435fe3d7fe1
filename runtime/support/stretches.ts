import { toByteText } from "./byte-text.ts";

// Comparing line by line takes many times a file's size in memory, so what two versions share is first skipped as bytes.

const NEWLINE = 10;
/** After a difference, the versions are brought back in step by text from this far on. */
const ANCHOR_DISTANCE = 32 << 10;
const ANCHOR_BYTES = 2 << 10;
const REACH = ANCHOR_DISTANCE * 4;

/** Whole lines of each version, between which both are the same. */
export interface Stretch {
  /** Where `old` starts. */
  at: number;
  old: Uint8Array;
  now: Uint8Array;
}

/** In bytes of whole lines. */
function sharedHead(old: Uint8Array, now: Uint8Array): number {
  const most = Math.min(old.length, now.length);
  let head = 0;
  while (head < most && old[head] === now[head]) head++;
  return head === 0 ? 0 : old.lastIndexOf(NEWLINE, head - 1) + 1;
}

function sharedTail(old: Uint8Array, now: Uint8Array): number {
  const most = Math.min(old.length, now.length);
  let tail = 0;
  while (tail < most && old[old.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  return old.length - (old.indexOf(NEWLINE, old.length - tail) + 1 || old.length);
}

/** The start of a line in each, from which they agree for a while. Text that repeats nearby proves nothing. */
function backInStep(old: Uint8Array, now: Uint8Array): [number, number] | undefined {
  if (old.length < REACH) return undefined;
  const [oldText, text] = [toByteText(old.subarray(0, REACH)), toByteText(now.subarray(0, REACH))];
  const start = oldText.indexOf("\n", ANCHOR_DISTANCE);
  const end = oldText.indexOf("\n", start + ANCHOR_BYTES);
  if (start < 0 || end < 0) return undefined;
  const anchor = oldText.slice(start, end + 1);
  const isOnceIn = (within: string): boolean =>
    within.includes(anchor) && within.indexOf(anchor) === within.lastIndexOf(anchor);
  return isOnceIn(oldText) && isOnceIn(text) ? [start + 1, text.indexOf(anchor) + 1] : undefined;
}

/** Every line that differs lies in one of these. They come in order. */
export function* changedStretches(before: Uint8Array, after: Uint8Array): Generator<Stretch> {
  for (let [old, now] = [before, after]; ; ) {
    const head = sharedHead(old, now);
    [old, now] = [old.subarray(head), now.subarray(head)];
    const inStep = backInStep(old, now);
    const tail = inStep ? 0 : sharedTail(old, now);
    const [oldEnd, end] = inStep ?? [old.length - tail, now.length - tail];
    yield { at: before.length - old.length, old: old.subarray(0, oldEnd), now: now.subarray(0, end) };
    if (!inStep) return;
    [old, now] = [old.subarray(oldEnd), now.subarray(end)];
  }
}
