import type { FileInfo } from "../ports/files.ts";

/** Matches no file, so whatever carries it is looked at again. */
export const UNSETTLED = -1;

/**
 * One number that differs after any write or replacement. No program can set a change time back. Deno gives whole
 * milliseconds, and must find the same stamps as Node.
 */
export function stampOf(info: FileInfo | undefined): number {
  return info ? Math.floor(info.changedMs) * 1000 + info.size * 1_000_003 + (info.inode % 1e9) * 1009 : 0;
}

/** A second write within the file system's tick would leave the same stamp, so a stamp that young is not kept. */
export function settledStamp(info: FileInfo | undefined, lookedAt: number): number {
  const tick = info && info.changedMs % 1000 === 0 ? 2000 : 15;
  return info && Math.abs(lookedAt - info.changedMs) <= tick ? UNSETTLED : stampOf(info);
}
