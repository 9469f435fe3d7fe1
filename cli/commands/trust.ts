import type { RequestReply } from "@tiller/runtime/protocol/commands";
import { TillerError } from "@tiller/runtime/support/errors";
import { type Command, Option } from "commander";
import type { CliContext, WithContext } from "../command.ts";
import { print, printJson, report } from "../print.ts";
import { confirm } from "../questions.ts";

interface TrustOptions {
  yes?: boolean;
  revoke?: boolean;
  json?: boolean;
}

const HEADINGS = {
  nothing_to_trust: "This project's config has nothing that waits for trust.",
  trusted: "This project's config is trusted, which enables:",
  untrusted: "Trusting this project's config would enable:",
  changed: "This project's config has changed since you trusted it. Trusting it again would enable:",
};

function describe({ state, enables }: RequestReply<"trust_state">): string {
  return [HEADINGS[state], ...enables.map((line) => `  ${line}`)].join("\n");
}

async function trust({ client, cwd }: CliContext, options: TrustOptions): Promise<number> {
  if (options.revoke) {
    await client.request({ type: "revoke_trust", cwd });
    report({ revoked: true }, options, () => "This project is not trusted: its config can only tighten yours.");
    return 0;
  }
  const shown = await client.request({ type: "trust_state", cwd });
  const waits = shown.state === "untrusted" || shown.state === "changed";
  const grant = (): Promise<RequestReply<"trust">> => client.request({ type: "trust", cwd, hash: shown.hash });
  if (options.json) {
    printJson(waits && options.yes ? await grant() : shown);
    return 0;
  }
  print(describe(shown));
  if (!waits) return 0;
  if (!options.yes && !process.stdin.isTTY) {
    throw new TillerError("usage", "Not trusted, as there is no terminal to ask at. Pass --yes to trust it.");
  }
  if (!options.yes && !(await confirm("Trust it?"))) return 1;
  await grant();
  print("Trusted until any of it changes. `tiller trust --revoke` takes it back.");
  return 0;
}

export function register(program: Command, withContext: WithContext): void {
  program
    .command("trust")
    .description("review this project's config and let it apply in full")
    .option("-y, --yes", "trust it without asking")
    .addOption(new Option("--revoke", "stop trusting it").conflicts("yes"))
    .option("--json", "print JSON; changes nothing without --yes")
    .action((options: TrustOptions) => withContext((context) => trust(context, options)));
}
