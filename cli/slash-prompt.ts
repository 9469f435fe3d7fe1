import { customCommands } from "@tiller/runtime/presentation/slash/extensions";
import { listCommands } from "@tiller/runtime/presentation/slash/table";
import { slashName } from "@tiller/runtime/presentation/written";
import type { Client } from "@tiller/runtime/protocol/client";
import { TillerError } from "@tiller/runtime/support/errors";

/** Sent as words, a command such as /undo would do nothing, and the run would still end as done. */
export async function refuseInterfaceCommand(client: Client, session: string, prompt: string): Promise<void> {
  const name = slashName(prompt)?.toLowerCase();
  if (!name || name === "skill" || name === "compact") return;
  const isNamed = (command: { name: string }): boolean => command.name.toLowerCase() === name;
  if ((await customCommands(client, session)).some(isNamed) || !(await listCommands(client, session)).some(isNamed))
    return;
  throw new TillerError(
    "usage",
    `/${name} works in the terminal and web apps, not with -p. \`tiller --help\` lists the commands for scripts.`,
  );
}
