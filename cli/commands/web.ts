import type { Command } from "commander";
import type { WithContext } from "../command.ts";
import { addServeOptions, type ServeFlags } from "./serve.ts";

export interface WebFlags extends ServeFlags {
  app?: boolean;
  open: boolean;
}

const OWN_FLAGS = ["app", "open", "json", "cwd"];

export function register(program: Command, withContext: WithContext): void {
  const web = program
    .command("web")
    .description("start the server and open the web app, signed in")
    .option("--app", "open it in a window of its own, through Chrome, Edge or Chromium")
    .option("--no-open", "print a sign-in link instead");
  addServeOptions(web).action((flags: WebFlags) => {
    const given = Object.keys(flags).filter((name) => web.getOptionValueSource(name) === "cli");
    const anyServerWillDo = given.every((name) => OWN_FLAGS.includes(name));
    return withContext(async (context) => (await import("../web.ts")).web(context, flags, anyServerWillDo));
  });
}
