import { parse, TomlError } from "smol-toml";
import type { Host } from "../ports/host.ts";
import type { Installation } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { isTable, type Table } from "../support/json.ts";
import { decode } from "../support/text.ts";
import { flatten, merge, type Setting, userConfigPath } from "./layers.ts";
import { validate } from "./validate.ts";

const MOST_BYTES = 256 * 1024;
const MOST_NESTING = 32;

/** Undefined when there is no file. A cloned project could link its config to a pipe or a device, so this looks first. */
export async function readConfigBytes({ files }: Host, path: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const info = await files.info(await files.realPath(path));
  if (!info) return undefined;
  if (info.kind !== "file") throw new TillerError("config", `${path} is not a regular file. Replace or remove it.`);
  if (info.size > MOST_BYTES) {
    throw new TillerError("config", `${path} is over the limit of ${MOST_BYTES / 1024} KB for a config file.`);
  }
  return files.read(path);
}

function checkShape(value: unknown, path: string, depth: number): void {
  if (!isTable(value) && !Array.isArray(value)) return;
  if (depth > MOST_NESTING) throw new TillerError("config", `${path} nests more than ${MOST_NESTING} levels deep.`);
  if (Object.hasOwn(value, "__proto__")) throw new TillerError("config", `${path} uses the reserved name __proto__.`);
  for (const inner of Object.values(value)) checkShape(inner, path, depth + 1);
}

export function parseToml(text: string, path: string): Table {
  if (text.includes("\0")) throw new TillerError("config", `${path} is not UTF-8 text. Save it as UTF-8.`);
  let values: Table;
  try {
    values = parse(text.replaceAll("\r\n", "\n"));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the library's message quotes the file, which may hold a secret.
    const reason = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const line = text.split("\n")[error.line - 1] ?? "";
    throw new TillerError("config", `${path}:${error.line}: not valid TOML (${reason}).${syntaxHint(line)}`);
  }
  checkShape(values, path, 0);
  if (typeof values.version === "number" && values.version > 1) {
    throw new TillerError("config", `${path} has version ${values.version}, and this Tiller reads 1. Upgrade Tiller.`);
  }
  return values;
}

function syntaxHint(line: string): string {
  if (/\r./.test(line)) return " Its lines end in CR alone: save it with LF or CRLF.";
  if (line.startsWith("```")) return " Remove the Markdown fence.";
  if (/[“”‘’]/.test(line)) return ' Use straight quotes (").';
  if (/[\u00a0\u3000]/.test(line)) return " The line has a no-break or wide space: use a plain one.";
  if (line.includes("\\")) return " Put a path with backslashes in single quotes.";
  return /=\s*(?!true|false)[a-z~/]/i.test(line) ? ' Text needs quotes, as in model = "name".' : "";
}

/** Refuses a file's settings, naming each fault's line, unless they are valid by themselves. */
export async function checkSettings(settings: Setting[], text: string, path: string): Promise<void> {
  if (!(await validate(settings)).problem) return;
  const [{ faultsIn }, { lineOf, outline }] = await Promise.all([import("./faults.ts"), import("./outline.ts")]);
  const statements = outline(text);
  const lines = faultsIn(merge(settings)).map(
    (fault) => `${path}:${lineOf(text, statements, fault.path)}: ${fault.message}`,
  );
  throw new TillerError("config", [...new Set(lines)].join("\n"));
}

export async function userSettings({ host, home }: Installation): Promise<Setting[]> {
  const path = userConfigPath(home);
  const text = decode((await readConfigBytes(host, path)) ?? new Uint8Array());
  const settings = flatten(parseToml(text, path), path);
  await checkSettings(settings, text, path);
  return settings;
}
