import type * as z from "zod";
import type { Files } from "../ports/files.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { writePrivate } from "../support/files.ts";
import { decode } from "../support/text.ts";

export async function writeStored(files: Files, path: string, value: { version: 1 }): Promise<void> {
  await writePrivate(files, path, JSON.stringify(value));
}

export async function readStored<T>(files: Files, path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const bytes = await files.read(path);
  try {
    return bytes && schema.parse(JSON.parse(decode(bytes)));
  } catch (cause) {
    const why = cause instanceof SyntaxError ? messageOf(cause) : "another format";
    throw new TillerError("conflict", `${path} is damaged or from a newer Tiller (${why}).`, { cause });
  }
}
