import { isPlainServer, serverName } from "../mcp/plain.ts";
import { ruleProblem } from "../policy/rule-syntax.ts";
import type { TillerError } from "../support/errors.ts";
import { isTable } from "../support/json.ts";
import { DEFAULTS, SIMPLE_KEYS } from "./defaults.inline.ts";
import { flatten, keyOf, merge, type Setting, valueAt } from "./layers.ts";
import type { Config } from "./schema.ts";

const RULE_KEYS = ["permissions.allow", "permissions.ask", "permissions.deny"];

function isSimplyRight({ path, value }: Setting): boolean {
  if (RULE_KEYS.includes(keyOf(path)))
    return Array.isArray(value) && value.every((rule) => typeof rule === "string" && !ruleProblem(rule));
  const wanted = valueAt(SIMPLE_KEYS, [keyOf(path)]);
  return Array.isArray(wanted) ? wanted.includes(value) : typeof value === wanted;
}

/** A server is judged whole, and any other setting by itself. */
function areSimplyRight(settings: Setting[]): boolean {
  const { mcp = {} } = merge(settings);
  return (
    settings.every((setting) => setting.path[0] === "mcp" || isSimplyRight(setting)) &&
    isTable(mcp) &&
    Object.entries(mcp).every(([name, entry]) => name && name === serverName(name) && isPlainServer(entry))
  );
}

/** The config that the settings make, less any that are faulty. The schema loads only when one of them needs it. */
export async function validate(
  settings: Setting[],
): Promise<{ config: Config; settings: Setting[]; problem?: TillerError }> {
  if (areSimplyRight(settings))
    return { config: merge([...flatten(DEFAULTS, "default"), ...settings]) as Config, settings };
  // Compiling a parser costs more than the one parse that it would speed up.
  const { data } = (await import("./schema.ts")).configSchema.safeParse(merge(settings), { jitless: true });
  return data ? { config: data, settings } : (await import("./faults.ts")).dropFaulty(settings);
}
