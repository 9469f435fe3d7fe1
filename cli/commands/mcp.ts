import type { ServerEntry } from "@tiller/runtime/mcp/settings";
import type { RequestReply } from "@tiller/runtime/protocol/commands";
import { TillerError } from "@tiller/runtime/support/errors";
import { type Command, Option } from "commander";
import type { CliContext, WithContext } from "../command.ts";
import { report, warn } from "../print.ts";
import { collect } from "../run-options.ts";
import { table } from "../table.ts";

interface Output {
  json?: boolean;
}

interface AddOptions extends Output {
  env?: string[];
  header?: string[];
  transport?: ServerEntry["type"];
  role?: string[];
}

function pairs(given: string[] | undefined, shape: RegExp, problem: string): Record<string, string> | undefined {
  const entries = given?.map((text) => {
    const [, name, value] = shape.exec(text) ?? [];
    if (name === undefined) throw new TillerError("usage", problem);
    return [name, value];
  });
  return entries && Object.fromEntries(entries);
}

function entryFrom([first = "", ...args]: string[], { env, header, transport, role }: AddOptions): ServerEntry {
  const remote = transport ? transport !== "stdio" : /^https?:\/\//i.test(first);
  if (remote ? args.length > 0 || env : header) {
    throw new TillerError("usage", "Arguments and --env are for a program; --header is for a URL.");
  }
  const reach = remote
    ? { url: first, headers: pairs(header, /^([\w-]+)\s*[:=]\s*(.*)$/, 'Write a header as "Name: value".') }
    : { command: first, args, env: pairs(env, /^([^=]+)=(.*)$/s, "Write a variable as NAME=value.") };
  return { ...reach, type: transport, roles: role };
}

function describe({ servers, warnings }: RequestReply<"mcp_list">): string {
  const rows = servers.map(({ name, state, tools, prompts, target }) => {
    const counts = state === "connected" ? [String(tools?.length), String(prompts.length)] : ["", ""];
    return [name, state.replace("_", " "), ...counts, target];
  });
  return [
    rows.length > 0
      ? table([["NAME", "STATE", "TOOLS", "PROMPTS", "SERVER"], ...rows], [2, 3])
      : "No MCP servers. `tiller mcp add` adds one.",
    ...servers.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : [])),
    ...warnings,
  ].join("\n");
}

async function logIn(
  { client, cwd }: CliContext,
  name: string,
  options: Output & { browser: boolean },
): Promise<number> {
  const { listenForRedirect } = await import("../redirect-listener.ts");
  const listener = await listenForRedirect((await client.request({ type: "mcp_login_port", cwd, name })).port);
  try {
    const { url, state } = await client.request({ type: "mcp_login", cwd, name, redirectUrl: listener.url });
    const answer = listener.answer(state);
    warn(`Log in at ${url}\nIf the browser is on another machine, paste the address that it ends at here.`);
    if (options.browser) (await import("../browser.ts")).openBrowser(url);
    await client.request({ type: "mcp_finish_login", query: await answer });
  } finally {
    listener.close();
  }
  report({ loggedIn: name }, options, () => `Logged in to ${name}.`);
  return 0;
}

export function register(program: Command, withContext: WithContext): void {
  const mcp = program.command("mcp").description("add, try and log in to MCP servers");
  const verb = (usage: string, description: string, isDefault = false): Command =>
    mcp.command(usage, { isDefault }).description(description).option("--json", "print JSON");

  verb("list", "Start each server and show whether it works", true).action((options: Output) =>
    withContext(async ({ client, cwd }) => {
      report(await client.request({ type: "mcp_list", cwd }), options, describe);
      return 0;
    }),
  );
  verb("add <name> <target...>", "Add a server to your config: a URL, or after -- a program and its arguments")
    .option("-e, --env <name=value>", "a variable for the program (repeatable)", collect)
    .option("-H, --header <header>", '"Name: value" to send to the URL (repeatable)', collect)
    .addOption(
      new Option("-t, --transport <kind>", "judged from the target by default").choices(["stdio", "http", "sse"]),
    )
    .option("--role <role>", "offer it only to this agent; yours is main (repeatable)", collect)
    .action((name: string, target: string[], options: AddOptions) =>
      withContext(async ({ client }) => {
        await client.request({ type: "mcp_add", name, entry: entryFrom(target, options) });
        report({ added: name }, options, () => `Added ${name}. \`tiller mcp list\` tries it.`);
        return 0;
      }),
    );
  verb("remove <name>", "Remove a server from your config").action((name: string, options: Output) =>
    withContext(async ({ client, cwd }) => {
      await client.request({ type: "mcp_remove", cwd, name });
      report({ removed: name }, options, () => `Removed ${name}.`);
      return 0;
    }),
  );
  verb("login <name>", "Log in to a server with OAuth")
    .option("--no-browser", "only print the address")
    .action((name: string, options: Output & { browser: boolean }) =>
      withContext((context) => logIn(context, name, options)),
    );
  verb("logout <name>", "Forget a server's login").action((name: string, options: Output) =>
    withContext(async ({ client, cwd }) => {
      await client.request({ type: "mcp_logout", cwd, name });
      report({ loggedOut: name }, options, () => `Logged out of ${name}.`);
      return 0;
    }),
  );
}
