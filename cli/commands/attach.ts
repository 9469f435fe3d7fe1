import { type Command, InvalidArgumentError, Option } from "commander";
import type { WithContext } from "../command.ts";
import { addRunOptions, type RunFlags } from "../run-options.ts";

export interface AttachFlags extends RunFlags {
  tokenFile?: string;
  dir?: string;
  continue?: boolean;
  resume?: string | true;
  worktree?: boolean;
  cwd?: string;
}

function serverUrl(text: string): URL {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url && !url.username && !url.password && !url.search) return url;
  throw new InvalidArgumentError("Give the address that `tiller serve` printed, such as http://127.0.0.1:7878.");
}

export function register(program: Command, withContext: WithContext): void {
  const attach = program
    .command("attach")
    .description("open the full-screen interface on a server")
    .argument("<url>", "the server's address", serverUrl)
    .argument("[prompt]", "the task")
    .option("--token-file <file>", "read the token here instead of from TILLER_TOKEN")
    .option("--dir <dir>", "work in this folder on the server")
    .addOption(new Option("-c, --continue", "continue that folder's last session").conflicts("resume"))
    .option("-r, --resume [id]", "join or resume a session; with no id, pick one")
    .addOption(new Option("--worktree", "work on a branch and folder of its own").conflicts(["continue", "resume"]));
  addRunOptions(attach).action((url: URL, prompt: string | undefined, flags: AttachFlags) =>
    withContext(async (context) => (await import("../attaching.ts")).attach(context, url, prompt, flags)),
  );
}
