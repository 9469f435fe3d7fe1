import { buildProgram } from "@tiller/cli/program";
import type { Command, Option } from "commander";
import { code, page, sentence, table } from "./markdown.ts";

const EVERYWHERE = ["--cwd", "--help"];

function withDescendants(command: Command): Command[] {
  return [command, ...command.commands.flatMap(withDescendants)];
}

function groupOf({ helpGroupHeading: heading }: Option): string | undefined {
  return heading === "Options:" ? undefined : heading?.replace(":", "");
}

function optionsOf(command: Command): Option[] {
  return command
    .createHelp()
    .visibleOptions(command)
    .filter(({ long = "" }) => !EVERYWHERE.includes(long));
}

function describe(command: Command, options: Option[]): string[][] {
  const help = command.createHelp();
  return options.map((option) => [code(option.flags), sentence(help.optionDescription(option))]);
}

/** The rows of a command's options, by the group that its help shows them under. */
function groupsOf(command: Command): Map<string | undefined, string[][]> {
  const options = optionsOf(command);
  const inGroup = (group: string | undefined): Option[] => options.filter((option) => groupOf(option) === group);
  return new Map([...new Set(options.map(groupOf))].map((group) => [group, describe(command, inGroup(group))]));
}

function section(command: Command, shared: Map<string | undefined, string[][]>): string[] {
  const help = command.createHelp();
  const groups = [...groupsOf(command)];
  const isShared = ([group, rows]: (typeof groups)[number]): boolean =>
    group !== undefined && JSON.stringify(rows) === JSON.stringify(shared.get(group));
  const links = groups.filter(isShared).map(([group = ""]) => `[${group}](#${group.toLowerCase()})`);
  const rows = [
    ...help.visibleArguments(command).map((given) => [code(given.name()), sentence(help.argumentDescription(given))]),
    ...groups.filter((group) => !isShared(group)).flatMap(([, own]) => own),
  ];
  return [
    `### ${code(help.commandUsage(command).replace(/ \[(options|command)\]/g, ""))}`,
    `${sentence(command.description()).replace(/\.$/, "")}.${links.length > 0 ? ` Also takes: ${links.join(", ")}.` : ""}`,
    ...(rows.length > 0 ? [table(["Takes", "Meaning"], rows)] : []),
  ];
}

export async function commandPage(): Promise<string> {
  const program = await buildProgram(["--help"], () => Promise.reject(new Error("The manual runs no command.")));
  const shared = groupsOf(program);
  shared.delete(undefined);
  return page([
    "# Command line",
    "Every command takes `--cwd DIR` and `--help`. [Headless use](headless.md) has the exit codes.",
    "## Commands",
    ...withDescendants(program).flatMap((command) => section(command, shared)),
    "## Run options",
    "These outrank the [settings](settings.md) for one run.",
    ...[...shared].flatMap(([group, rows]) => [`### ${group}`, table(["Option", "Meaning"], rows)]),
  ]);
}
