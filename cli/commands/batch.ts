import type { Command } from "commander";
import { resolve } from "pathe";
import type { WithContext } from "../command.ts";
import { addRunnerOptions, type RunnerFlags, taskDefaults } from "../runner-options.ts";

interface Flags extends RunnerFlags {
  worktree?: boolean;
  outputSchema?: string;
}

export function register(program: Command, withContext: WithContext): void {
  addRunnerOptions(
    program
      .command("batch")
      .description("run a list of tasks, with a result and a patch for each")
      .argument("<file>", "one JSON object a line: id, prompt, cwd or repo and ref, and any run options")
      .option("--worktree", "give each task that has cwd a branch and folder of its own")
      .option("--output-schema <file>", "each answer must be JSON that fits this JSON Schema"),
  ).action((file: string, { worktree, outputSchema: schemaFile, ...flags }: Flags) =>
    withContext(async (context) => {
      const path = resolve(context.cwd, file);
      const options = taskDefaults(flags);
      if (schemaFile !== undefined)
        options.outputSchema = await (await import("../text-file.ts")).readSchemaFile(context, schemaFile);
      const plan = await (await import("@tiller/evals/batch")).planBatch(context.host, path, { options, worktree });
      const kind = { name: "batch", identity: path, measures: false };
      return (await import("../runs.ts")).runAndReport(context, plan, flags, kind);
    }),
  );
}
