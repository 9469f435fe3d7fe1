import type { Command } from "commander";
import type { WithContext } from "../command.ts";
import { addReversalOptions, type ReversalFlags, runReversal } from "../reversal.ts";
import { sessionFor } from "../review.ts";

export function register(program: Command, withContext: WithContext): void {
  addReversalOptions(program.command("redo").description("reverse the last undo"))
    .argument("[id]", "reverse the undo that took back this change")
    .action((id: string | undefined, flags: ReversalFlags) =>
      withContext(async (context) => {
        const session = await sessionFor(context, flags, id);
        return runReversal("redo", flags, (options) => context.client.send(session, { type: "redo", id, ...options }));
      }),
    );
}
