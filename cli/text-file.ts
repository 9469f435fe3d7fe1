import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { isTable } from "@tiller/runtime/support/json";
import { resolve } from "@tiller/runtime/support/path-syntax";
import { decode } from "@tiller/runtime/support/text";
import type { CliContext } from "./command.ts";

const MAX_BYTES = 1_000_000;

/** A small file that a flag names, found from where the command was typed. */
export async function readTextFile({ host }: CliContext, path: string): Promise<string> {
  const refuse = (why: string): never => {
    throw new TillerError("usage", `Cannot use ${path}: ${why}.`);
  };
  const bytes = await host.files.readRange(resolve(path), 0, MAX_BYTES + 1).catch((error) => refuse(messageOf(error)));
  if (!bytes) return refuse("there is no such file");
  if (bytes.length > MAX_BYTES) refuse("it is over 1 MB");
  if (bytes.includes(0)) refuse("it is not UTF-8 text (UTF-16, perhaps). Save it as UTF-8");
  return decode(bytes);
}

export async function readSchemaFile(context: CliContext, path: string): Promise<Record<string, unknown>> {
  const text = await readTextFile(context, path);
  try {
    const schema: unknown = JSON.parse(text);
    if (isTable(schema)) return schema;
    throw new Error("it is not an object");
  } catch (error) {
    throw new TillerError(
      "usage",
      `${path} is not a JSON Schema (${messageOf(error)}). Give one such as {"type":"object"}.`,
    );
  }
}
