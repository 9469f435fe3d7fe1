import type { CommandTable } from "./command.ts";
import { commandTables, requestTables } from "./commands.ts";

/** By command, its table. Worked out by the build, so that routing loads no schema. */
export type Routes<Name> = Record<string, { table: Name; query: boolean }>;

function routesOf<Name extends string>(tables: Record<Name, CommandTable>): Routes<Name> {
  const routes: Routes<Name> = {};
  for (const table in tables)
    for (const [type, { query = false }] of Object.entries(tables[table])) routes[type] = { table, query };
  return routes;
}

export const COMMAND_ROUTES = routesOf(commandTables);
export const REQUEST_ROUTES = routesOf(requestTables);
