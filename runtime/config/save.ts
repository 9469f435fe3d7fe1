import { parse, TomlError } from "smol-toml";
import * as z from "zod";
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Installation } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { isTable, type Table } from "../support/json.ts";
import { withLock } from "../support/lock.ts";
import { decode, encode, oneLine } from "../support/text.ts";
import { faultsIn, schemaAt } from "./faults.ts";
import { parseToml, readConfigBytes } from "./file.ts";
import { flatten, keyOf, userConfigPath } from "./layers.ts";
import { parseKey } from "./outline.ts";
import { type Edit, edited, splice } from "./splice.ts";

function unlessNotToml<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

/** A key and value as typed on a command line: text is read as TOML unless the key holds text. */
export function editFrom(key: string, typed?: string | number | boolean): Edit {
  const path = unlessNotToml(() => parseKey(key));
  if (!path?.length || path.includes("__proto__")) {
    throw new TillerError("usage", `${oneLine(key, 80)} is not a key. One looks like permissions.mode.`);
  }
  const schema = schemaAt(path);
  if (typeof typed !== "string" || schema instanceof z.ZodString || schema instanceof z.ZodEnum) {
    return { path, value: typed };
  }
  return { path, value: unlessNotToml(() => parse(`value = ${typed}`).value) ?? typed };
}

function summary(values: Table): string {
  const leaves = flatten(values, "").filter(({ value }) => !isTable(value));
  return leaves
    .map(({ path, value }) => `${keyOf(path)}=${JSON.stringify(value)}`)
    .sort()
    .join("\n");
}

function apply(text: string, edit: Edit, path: string): string {
  const before = parseToml(text, path);
  const wanted = edited(before, edit);
  // Faults that the file already has do not stop an edit, which may be the one that mends them.
  const known = edit.value === undefined ? faultsIn(before) : faultsIn(edited(before, { path: edit.path }));
  const fault = faultsIn(wanted).find(({ message }) => !known.some((old) => old.message === message));
  if (fault) throw new TillerError("usage", `Nothing was saved: ${fault.message}`);
  const next = splice(text, before, edit);
  const result = unlessNotToml(() => parse(next.replaceAll("\r\n", "\n")));
  if (!result || summary(result) !== summary(wanted)) {
    throw new TillerError("conflict", `${keyOf(edit.path)} cannot be changed in place. Edit ${path} by hand.`);
  }
  return next;
}

/**
 * Makes all of the edits to the user's file or none. `plan` is given its values as they are now,
 * and `first` runs once the edits are known to be possible.
 */
export async function editUserConfig(
  { host, home }: Installation,
  plan: (values: Table) => Edit[],
  first?: () => Promise<void>,
): Promise<void> {
  const path = userConfigPath(home);
  await host.files.makeDirectory(home, OWNER_ONLY_FOLDER);
  await withLock(host, `${home}/locks/config`, async () => {
    const bytes = (await readConfigBytes(host, path)) ?? encode("version = 1\n");
    const text = decode(bytes);
    const edits = plan(parseToml(text, path));
    if (text.includes("\ufffd")) throw new TillerError("config", `${path} is not UTF-8 text. Save it as UTF-8.`);
    const next = edits.reduce((soFar, edit) => apply(soFar, edit, path), text);
    const byteOrderMark = bytes.length > encode(text).length ? "\ufeff" : "";
    await first?.();
    if (next !== text) await host.files.write(path, encode(byteOrderMark + next), OWNER_ONLY_FILE);
  });
}
