import type { RequestReply } from "@tiller/runtime/protocol/commands";
import type { Command } from "commander";
import type { WithContext } from "../command.ts";
import { report } from "../print.ts";
import { table } from "../table.ts";

function providerTable({ providers }: RequestReply<"providers">): string {
  const rows = providers.map(({ name, protocol, baseUrl, keyVariable, needsKey, hasKey, models }) => [
    name,
    protocol,
    hasKey ? "found" : needsKey ? "missing" : "optional",
    keyVariable ?? "",
    models[0] ?? "",
    baseUrl ?? "",
  ]);
  return table([["PROVIDER", "PROTOCOL", "KEY", "VARIABLE", "DEFAULT MODEL", "URL"], ...rows]);
}

export function register(program: Command, withContext: WithContext): void {
  program
    .command("providers")
    .description("list the model providers, and which have a key")
    .option("--json", "print JSON")
    .action((options: { json?: boolean }) =>
      withContext(async ({ client, cwd }) => {
        report(await client.request({ type: "providers", cwd }), options, providerTable);
        return 0;
      }),
    );
}
