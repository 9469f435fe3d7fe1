import type { RequestReply } from "@tiller/runtime/protocol/commands";
import type { Command } from "commander";
import type { CliContext, WithContext } from "../command.ts";
import { print, report, warn } from "../print.ts";
import { table } from "../table.ts";

/** Longer values are not allowed to push every source off the screen. */
const WIDEST_VALUE = 48;

function settingsTable({ settings }: RequestReply<"config">): string {
  const rows = settings.flatMap(({ key, value, source }) => {
    const shown = JSON.stringify(value);
    const items =
      Array.isArray(value) && shown.length > WIDEST_VALUE ? value.map((item) => JSON.stringify(item)) : [shown];
    return items.map((item) => [key, item, source]);
  });
  return table([["KEY", "VALUE", "SOURCE"], ...rows]);
}

async function show({ client, cwd }: CliContext, options: { json?: boolean }): Promise<number> {
  const reply = await client.request({ type: "config", cwd });
  report(reply, options, settingsTable);
  for (const warning of reply.warnings) warn(warning);
  if (reply.problem) warn(`${reply.problem}\nThe values shown leave that out, and no task starts until it is mended.`);
  return 0;
}

export function register(program: Command, withContext: WithContext): void {
  const config = program
    .command("config")
    .description("show each setting and where it came from")
    .option("--json", "print JSON")
    .action((options: { json?: boolean }) => withContext((context) => show(context, options)));

  config
    .command("set <key> <value>")
    .description("set one value in your config file")
    .action((key: string, value: string) =>
      withContext(async ({ client, home }) => {
        await client.request({ type: "set_config", key, value });
        print(`Saved ${key} in ${home}/config.toml.`);
        return 0;
      }),
    );

  config
    .command("unset <key>")
    .description("remove one value from your config file")
    .action((key: string) =>
      withContext(async ({ client, home }) => {
        await client.request({ type: "unset_config", key });
        print(`Removed ${key} from ${home}/config.toml.`);
        return 0;
      }),
    );

  config
    .command("forget [rule]")
    .description('Drop a rule that an "always" answer saved for this project, or all of them')
    .action((value: string | undefined) =>
      withContext(async ({ client, cwd }) => {
        const { forgotten } = await client.request({ type: "forget", cwd, ...(value !== undefined && { value }) });
        print(forgotten.map((rule) => `Forgot ${rule}`).join("\n") || "Nothing is remembered for this project.");
        return 0;
      }),
    );
}
