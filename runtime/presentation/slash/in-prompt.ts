import type { Client } from "../../protocol/client.ts";
import type { Command } from "../../protocol/commands.ts";
import { TillerError } from "../../support/errors.ts";
import { slashName } from "../written.ts";
import { customCommands } from "./extensions.ts";
import { listCommands } from "./table.ts";

/**
 * For callers with no app: the command that a prompt stands for, or undefined if it is to be sent as it is.
 * The apps' other commands are refused. As words, /undo would do nothing, and the run would still end as done.
 */
export async function commandInPrompt(
  client: Client,
  session: string,
  prompt: string,
  notHere: string,
): Promise<Command<"compact"> | undefined> {
  const name = slashName(prompt)?.toLowerCase();
  if (!name || name === "skill") return undefined;
  if (name === "compact") return { type: "compact", focus: prompt.slice(name.length + 1).trim() || undefined };
  const isNamed = (command: { name: string }): boolean => command.name.toLowerCase() === name;
  if ((await customCommands(client, session)).some(isNamed) || !(await listCommands(client, session)).some(isNamed))
    return undefined;
  throw new TillerError("usage", `/${name} works in the terminal and web apps, ${notHere}`);
}
