import { type Command, Option } from "commander";
import type { WithContext } from "../command.ts";
import { addReversalOptions, type ReversalFlags, runReversal } from "../reversal.ts";
import { sessionFor } from "../review.ts";
import { wholeNumber } from "../run-options.ts";

interface Flags extends ReversalFlags {
  files?: boolean;
  conversation?: boolean;
}

export function register(program: Command, withContext: WithContext): void {
  addReversalOptions(program.command("restore").description("go back to how things stood before a turn"))
    .argument("<turn>", "as `tiller changes --turns` lists them", wholeNumber(1))
    .addOption(new Option("--files", "only the files").conflicts("conversation"))
    .option("--conversation", "only the conversation")
    .action((turn: number, flags: Flags) =>
      withContext(async (context) => {
        const session = await sessionFor(context, flags);
        const what = flags.files ? "files" : flags.conversation ? "conversation" : "both";
        return runReversal("restore", flags, (options) =>
          context.client.send(session, { type: "restore", turn, what, ...options }),
        );
      }),
    );
}
