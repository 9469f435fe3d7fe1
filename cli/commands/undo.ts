import { absolutePath } from "@tiller/runtime/support/paths";
import type { Command } from "commander";
import type { WithContext } from "../command.ts";
import { addReversalOptions, type ReversalFlags, runReversal } from "../reversal.ts";
import { sessionFor } from "../review.ts";
import { wholeNumber } from "../run-options.ts";

interface Flags extends ReversalFlags {
  file?: string;
  hunk?: number;
  turn?: number;
}

export function register(program: Command, withContext: WithContext): void {
  addReversalOptions(program.command("undo").description("take back the agent's changes and keep your own"))
    .argument("[id]", "a change; the last turn's changes by default")
    .option("--file <path>", "the changes to this file or folder")
    .option("--hunk <n>", "only this hunk of the change", wholeNumber(1))
    .option("--turn <n>", "the changes of this turn", wholeNumber(1))
    .action((id: string | undefined, { hunk, turn, ...flags }: Flags) =>
      withContext(async (context) => {
        const { client, cwd, host } = context;
        const session = await sessionFor(context, flags, id);
        const file = flags.file === undefined ? undefined : absolutePath(flags.file, cwd, host.system.homeDirectory);
        return runReversal("undo", flags, (options) =>
          client.send(session, { type: "undo", id, hunk, turn, file, ...options }),
        );
      }),
    );
}
