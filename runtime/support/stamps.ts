import type { FileInfo } from "../ports/files.ts";

/** Matches no file, so whatever carries it is looked at again. */
export const UNSETTLED = -1;

const KERNEL_TICK_MS = 25;
export const COARSE_TICK_MS = 2000;

/** How far a change time can lag the clock. Deno and some file systems give it with no fraction of a second. */
export function tickOf({ changedMs }: Pick<FileInfo, "changedMs">): number {
  return changedMs % 1000 === 0 ? COARSE_TICK_MS : KERNEL_TICK_MS;
}

/**
 * The change time in whole milliseconds. One that lacks its fraction takes that of a write in the same second, so
 * Deno and Node agree. A program can set that part, so what must withstand one goes by `tickOf` too.
 */
export function changeTime({ changedMs, modifiedMs }: FileInfo): number {
  const sameSecond = changedMs % 1000 === 0 && Math.floor(modifiedMs / 1000) * 1000 === changedMs;
  return Math.floor(sameSecond ? modifiedMs : changedMs);
}

/** One number that differs after any write or replacement. */
export function stampOf(info: FileInfo | undefined): number {
  return info ? changeTime(info) * 1000 + info.size * 1_000_003 + (info.inode % 1e9) * 1009 : 0;
}

/** A second write within the file system's tick would leave the same stamp, so a stamp that young is not kept. */
export function settledStamp(info: FileInfo | undefined, lookedAt: number): number {
  return info && Math.abs(lookedAt - info.changedMs) <= tickOf(info) ? UNSETTLED : stampOf(info);
}
