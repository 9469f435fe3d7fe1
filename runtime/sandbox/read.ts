import type { Files } from "../ports/files.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { decode } from "../support/text.ts";

const MAX_BYTES = 1_000_000;

/** A settings file's text, or "" if there is none. A command may have left anything there, even a pipe. */
export async function readSettings(files: Files, path: string): Promise<string> {
  if (!(await unlessUnreachable(files.info(path)))) return "";
  const real = await unlessUnreachable(files.realPath(path));
  const info = real ? await unlessUnreachable(files.info(real)) : undefined;
  if (info?.kind !== "file") return "";
  const bytes = await unlessUnreachable(files.readRange(path, 0, Math.min(info.size, MAX_BYTES)));
  return bytes ? decode(bytes) : "";
}
