import { renderMap } from "@tiller/runtime/code/render";
import type { Command } from "commander";
import { addQueryOptions, count, type QueryOptions, reportQuery } from "../code-query.ts";
import type { WithContext } from "../command.ts";

export function register(program: Command, withContext: WithContext): void {
  addQueryOptions(program.command("map"))
    .description("show the most referenced symbols")
    .option("--tokens <count>", "the budget (1500)", count)
    .action((options: QueryOptions) =>
      withContext((context) => {
        const { folder, tokens } = options;
        const query = context.client.request({ type: "code_map", cwd: context.cwd, folder, tokens });
        return reportQuery(context, query, options, renderMap);
      }),
    );
}
