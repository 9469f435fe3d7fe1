import type { Setting } from "../../config/layers.ts";
import { parseLooseJson } from "../../mcp/loose-json.ts";
import { messageOf } from "../../support/errors.ts";
import { isTable } from "../../support/json.ts";
import { oneLine } from "../../support/text.ts";
import { HOOK_EVENTS, type Hook, hookEntry } from "../settings.ts";

export interface Imported {
  settings: (Setting & { value: Hook[] })[];
  warnings: string[];
}

/** Throws what keeps it from being used. */
function hookFrom(matcher: unknown, given: unknown): Hook {
  if (!isTable(given)) throw new Error('it must look like {"type": "command", "command": "…"}');
  const { type = "command", command, timeout } = given;
  if (type !== "command") throw new Error("Tiller runs only hooks of type command");
  for (const key of ["if", "args"]) if (key in given) throw new Error(`Tiller does not know its "${key}"`);
  const entry = { command, matcher, timeout, optional: given.async };
  const present = Object.fromEntries(Object.entries(entry).filter(([, value]) => (value ?? "") !== ""));
  const { data, error } = hookEntry.safeParse(present, { jitless: true });
  if (data) return data;
  throw new Error(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));
}

/** The hooks in the text of one of Claude Code's settings files. A faulty one is named, and the rest load. */
export function convertHooks(text: string, path: string): Imported {
  const imported: Imported = { settings: [], warnings: [] };
  const whole = parseLooseJson(text, path);
  const table = isTable(whole) && isTable(whole.hooks) && whole.disableAllHooks !== true ? whole.hooks : {};
  for (const event of HOOK_EVENTS) {
    const hooks: Hook[] = [];
    for (const group of [table[event] ?? []].flat()) {
      const { matcher, hooks: entries = [group] } = isTable(group) ? group : { matcher: "", hooks: [group] };
      for (const entry of [entries].flat()) {
        try {
          hooks.push(hookFrom(matcher, entry));
        } catch (error) {
          imported.warnings.push(`Skipping a ${event} hook in ${path}: ${messageOf(error)}.`);
        }
      }
    }
    if (hooks.length > 0) imported.settings.push({ path: ["hooks", event], value: hooks, source: path });
  }
  const others = Object.keys(table).filter((name) => !HOOK_EVENTS.some((event) => event === name));
  if (others.length > 0)
    imported.warnings.push(`Skipping ${oneLine(others.join(", "), 200)} in ${path}: Tiller has no such hook.`);
  return imported;
}
