import { readable } from "./byte-text.ts";
import { hunksOf } from "./hunks.ts";

export interface FileDiff {
  /** Unified, with `a/` and `b/` headers. Empty when nothing differs. */
  text: string;
  added: number;
  removed: number;
}

const MAX_DIFF_BYTES = 200_000;

/** Text holds no NUL. Like git, this looks only at the start. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

const isSame = (old: Uint8Array, now: Uint8Array): boolean =>
  old.length === now.length && old.every((byte, at) => byte === now[at]);

/** An undefined side is an absent file. A very long diff is cut and says so. */
export function diffFile(path: string, before: Uint8Array | undefined, after: Uint8Array | undefined): FileDiff {
  const [old, now] = [before ?? new Uint8Array(), after ?? new Uint8Array()];
  const names = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  const diff = { text: "", added: 0, removed: 0 };
  if (isBinary(old) || isBinary(now))
    return isSame(old, now) ? diff : { ...diff, text: `Binary files ${names.join(" and ")} differ\n` };
  const hunks = hunksOf(old, now);
  if (before && after && hunks.length === 0) return diff;

  let body = "";
  for (const { oldStart, oldLines, newStart, newLines, lines } of hunks) {
    body += `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n`;
    for (const line of lines) {
      if (line[0] === "+") diff.added++;
      if (line[0] === "-") diff.removed++;
      if (body.length <= MAX_DIFF_BYTES) body += line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`;
    }
  }
  const cut = body.length > MAX_DIFF_BYTES ? "\n\\ The rest is too long to show\n" : "";
  return { ...diff, text: `--- ${names[0]}\n+++ ${names[1]}\n${readable(body.slice(0, MAX_DIFF_BYTES))}${cut}` };
}
