import type { RequestReply } from "@tiller/runtime/protocol/commands";
import { dirname } from "@tiller/runtime/support/path-syntax";
import { quote } from "@tiller/runtime/support/text";
import type { Command } from "commander";
import type { WithContext } from "../command.ts";
import { report } from "../print.ts";
import { table } from "../table.ts";

function findings({ checks, deno }: RequestReply<"doctor">, script: string): string {
  const command = (flags: string[]): string => ["deno", "run", ...flags, script].map(quote).join(" ");
  const rows = table(
    checks.flatMap(({ status, name, detail }) =>
      detail.split("\n").map((line, index) => (index === 0 ? [status, name, line] : ["", "", line])),
    ),
  );
  return `${rows}\n\nDeno flags: ${command(deno.full)}\nDeno, read-only: ${command(deno.readOnly)}`;
}

export function register(program: Command, withContext: WithContext): void {
  program
    .command("doctor")
    .description("examine the installation, offline")
    .option("--check-api", "also send one tiny request to the model")
    .option("--json", "print JSON")
    .action((options: { checkApi?: boolean; json?: boolean }) =>
      withContext(async ({ client, cwd, host }) => {
        const reply = await client.request({ type: "doctor", cwd, checkApi: options.checkApi ?? false });
        report(reply, options, () => findings(reply, `${dirname(host.system.assetDirectory)}/tiller.js`));
        return reply.ok ? 0 : 1;
      }),
    );
}
