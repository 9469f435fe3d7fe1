import { renderRelated } from "@tiller/runtime/code/render";
import type { Command } from "commander";
import { addQueryOptions, count, type QueryOptions, reportQuery } from "../code-query.ts";
import type { WithContext } from "../command.ts";

export function register(program: Command, withContext: WithContext): void {
  addQueryOptions(program.command("related <symbol>"))
    .description("show a symbol's definitions, callers and importers")
    .option("--limit <count>", "places of each kind (30)", count)
    .action((symbol: string, options: QueryOptions) =>
      withContext((context) => {
        const { folder, limit } = options;
        const query = context.client.request({ type: "code_related", cwd: context.cwd, folder, limit, symbol });
        return reportQuery(context, query, options, renderRelated);
      }),
    );
}
