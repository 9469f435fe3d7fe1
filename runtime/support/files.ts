import type { Files } from "../ports/files.ts";
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import { TillerError } from "./errors.ts";
import { dirname } from "./path-syntax.ts";
import { decode, encode } from "./text.ts";

/** Writes one of Tiller's own files. A new file, and any folder made for it, is owner-only. */
export async function writePrivate(files: Files, path: string, content: string | Uint8Array): Promise<void> {
  await files.makeDirectory(dirname(path), OWNER_ONLY_FOLDER);
  await files.write(path, typeof content === "string" ? encode(content) : content, OWNER_ONLY_FILE);
}

/** A file that a person wrote. Undefined when it is missing; throws when it is too large or not UTF-8. */
export async function readSmallText(files: Files, path: string, mostKiB: number): Promise<string | undefined> {
  const fault = (cause: string): TillerError => new TillerError("config", `${path} ${cause}`);
  const bytes = await files.readRange(path, 0, mostKiB * 1024 + 1);
  if (!bytes) return undefined;
  if (bytes.length > mostKiB * 1024)
    throw fault(`is over ${mostKiB} KiB. Shorten it, or move part of it to other files.`);
  if (bytes.includes(0)) throw fault("is not UTF-8 text (UTF-16, perhaps). Save it as UTF-8.");
  return decode(bytes);
}
