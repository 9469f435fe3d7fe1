import { renderSearch } from "@tiller/runtime/code/render";
import type { Command } from "commander";
import { addQueryOptions, count, type QueryOptions, reportQuery } from "../code-query.ts";
import type { WithContext } from "../command.ts";

export function register(program: Command, withContext: WithContext): void {
  addQueryOptions(program.command("search <text...>"))
    .description("rank the project's files by words or names")
    .option("--limit <count>", "files to show (10)", count)
    .action((words: string[], options: QueryOptions) =>
      withContext((context) => {
        const { folder, limit } = options;
        const query = context.client.request({
          type: "code_search",
          cwd: context.cwd,
          folder,
          limit,
          text: words.join(" "),
        });
        return reportQuery(context, query, options, renderSearch);
      }),
    );
}
