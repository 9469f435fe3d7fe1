import { DEFAULTS } from "@tiller/http/server/settings";
import { TIERS, type Tier } from "@tiller/runtime/protocol/choices";
import { PRIVILEGES, type Privilege } from "@tiller/runtime/protocol/remote";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { WithContext } from "../command.ts";
import { addRunOptions, collect, type RunFlags, wholeNumber } from "../run-options.ts";

export interface ServeFlags extends RunFlags {
  http?: boolean;
  json?: boolean;
  cwd?: string;
  host: string;
  port: number;
  root?: string[];
  maxPermissionMode: Tier;
  allowClients?: Privilege[];
  allowHost?: string[];
  allowOrigin?: string[];
  maxTurns: number;
  maxBody: number;
  approvalTimeout: number;
  idleTimeout: number;
  drainTimeout: number;
}

const WEEK_SECONDS = 7 * 24 * 3600;

function between(least: number, most: number): (text: string) => number {
  return (text) => {
    if (wholeNumber(least)(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give at most ${most}.`);
  };
}

function privileges(text: string, earlier: Privilege[] = []): Privilege[] {
  const named = text.split(",").map((word) => PRIVILEGES.find((name) => name === word.trim()));
  if (named.every((name) => name !== undefined)) return [...earlier, ...named];
  throw new InvalidArgumentError(`Choose from ${PRIVILEGES.join(", ")}.`);
}

function origin(text: string, earlier?: string[]): string[] {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return collect(new URL(text).origin, earlier);
  throw new InvalidArgumentError("Give a page's origin, such as https://app.example.com.");
}

function hostName(text: string, earlier?: string[]): string[] {
  if (/^[\w.-]+$/.test(text)) return collect(text, earlier);
  throw new InvalidArgumentError("Give a name with no scheme or port, such as tiller.example.com.");
}

/** An empty address would mean every interface. */
function address(text: string): string {
  if (text.trim()) return text.trim().replace(/^\[(.*)\]$/, "$1");
  throw new InvalidArgumentError("Give an address, such as 127.0.0.1.");
}

export function addServeOptions(command: Command): Command {
  const seconds = between(0, WEEK_SECONDS);
  command
    .option("--port <n>", "0 picks a free one", between(0, 65_535), DEFAULTS.port)
    .option("--host <address>", "listen on this address", address, DEFAULTS.address)
    .option("--json", "print the address as JSON")
    .optionsGroup("What clients may do:")
    .option("--root <dir>", "serve this folder instead of the current project; repeatable", collect)
    .addOption(
      new Option("--max-permission-mode <tier>", "the highest tier").choices(TIERS).default(DEFAULTS.maxPermissionMode),
    )
    .option("--allow-clients <list>", `any of ${PRIVILEGES.join(", ")}`, privileges)
    .option("--allow-host <name>", "also answer to this name; repeatable", hostName)
    .option("--allow-origin <origin>", "let pages from here call the API; repeatable", origin)
    .optionsGroup("Server limits:")
    .option("--max-turns <n>", "turns running at once", wholeNumber(1), DEFAULTS.maxTurns)
    .option("--max-body <bytes>", "the size of a request", wholeNumber(1), DEFAULTS.maxBodyBytes)
    .option(
      "--approval-timeout <seconds>",
      "how long a streamed task waits for an answer",
      seconds,
      DEFAULTS.answerMs / 1000,
    )
    .option(
      "--idle-timeout <seconds>",
      "when an idle session leaves memory",
      between(1, WEEK_SECONDS),
      DEFAULTS.idleMs / 1000,
    )
    .option("--drain-timeout <seconds>", "how long turns may go on after SIGTERM", seconds, 25);
  return addRunOptions(command);
}

export function register(program: Command, withContext: WithContext): void {
  const serve = program
    .command("serve")
    .description("serve the HTTP API and the web app; run options become each session's defaults")
    .option("--http", "speak HTTP (the default)");
  addServeOptions(serve).action((flags: ServeFlags) =>
    withContext(async (context) => (await import("../serving.ts")).serve(context, flags)),
  );
}
