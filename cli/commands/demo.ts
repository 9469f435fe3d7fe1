import type { Command } from "commander";
import type { WithContext } from "../command.ts";
import { prepareDemo } from "../demo-project.ts";
import { runHeadless } from "../headless.ts";
import { warn } from "../print.ts";

const NEXT_STEP =
  "\nFor your own code and a real model, run `tiller` in a project (from a clone: npm start -- --cwd DIR).";

export function register(program: Command, withContext: WithContext): void {
  program
    .command("demo")
    .description("watch a scripted model repair a sample project with real tools; needs no key")
    .option("--json", "print the events, one JSON object a line")
    .action(({ json }: { json?: boolean }) =>
      withContext(async ({ host }) => {
        const { prompt, options, ...demo } = await prepareDemo(host);
        warn(`The model in this demo is scripted. The tools are real, and work in ${demo.cwd}`);
        if (options.sandbox === false) warn("No sandbox can start here, so the sample's test runs unconfined.");
        warn(`\nTask: ${prompt}\n`);
        const start = { prompt, options, attachments: [], continueLast: false, worktree: false };
        return runHeadless(demo, start, { json, stdin: "ignore", nextStep: NEXT_STEP }).finally(() =>
          demo.client.close(),
        );
      }),
    );
}
