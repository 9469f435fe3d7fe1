import { isTable } from "../support/json.ts";
import type { ServerEntry } from "./settings.ts";

/** Two underscores part a server's name from its tool's, so a name has none in a row. */
export function serverName(given: string): string {
  return given.replace(/[^A-Za-z\d-]+/g, "_").replace(/^_|_$/g, "");
}

const isText = (value: unknown): boolean => typeof value === "string";

/** Whether this is a server of the usual kinds, which the schema would pass unchanged and so need not load for. */
export function isPlainServer(entry: unknown): entry is ServerEntry {
  if (!isTable(entry)) return false;
  const { command, url, type, args = [], env = {}, headers = {}, cwd = "", ...rest } = entry;
  const target = command === undefined ? url : url === undefined && command;
  const types: unknown[] = command === undefined ? ["http", "sse"] : ["stdio"];
  return (
    typeof target === "string" &&
    target !== "" &&
    target === target.trim() &&
    (type === undefined || types.includes(type)) &&
    Array.isArray(args) &&
    [...args, cwd].every(isText) &&
    [env, headers].every((table) => isTable(table) && Object.values(table).every(isText)) &&
    Object.keys(rest).length === 0
  );
}
