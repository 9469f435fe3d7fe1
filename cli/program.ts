import { Command } from "commander";
import type { WithContext } from "./command.ts";
import { addTaskCommand } from "./task.ts";

type CommandModule = { register(program: Command, withContext: WithContext): void };

/** In the order that help lists them. Only those named on the command line are loaded. */
const COMMANDS: Record<string, () => Promise<CommandModule>> = {
  demo: () => import("./commands/demo.ts"),
  session: () => import("./commands/session.ts"),
  changes: () => import("./commands/changes.ts"),
  accept: () => import("./commands/accept.ts"),
  undo: () => import("./commands/undo.ts"),
  redo: () => import("./commands/redo.ts"),
  restore: () => import("./commands/restore.ts"),
  review: () => import("./commands/review.ts"),
  agents: () => import("./commands/agents.ts"),
  research: () => import("./commands/research.ts"),
  plan: () => import("./commands/plan.ts"),
  context: () => import("./commands/context.ts"),
  checkpoint: () => import("./commands/checkpoint.ts"),
  memory: () => import("./commands/memory.ts"),
  search: () => import("./commands/search.ts"),
  map: () => import("./commands/map.ts"),
  related: () => import("./commands/related.ts"),
  usage: () => import("./commands/usage.ts"),
  setup: () => import("./commands/setup.ts"),
  providers: () => import("./commands/providers.ts"),
  config: () => import("./commands/config.ts"),
  trust: () => import("./commands/trust.ts"),
  doctor: () => import("./commands/doctor.ts"),
  mcp: () => import("./commands/mcp.ts"),
  acp: () => import("./commands/acp.ts"),
  eval: () => import("./commands/eval.ts"),
  batch: () => import("./commands/batch.ts"),
  worker: () => import("./commands/worker.ts"),
  completion: () => import("./commands/completion.ts"),
  web: () => import("./commands/web.ts"),
  serve: () => import("./commands/serve.ts"),
  attach: () => import("./commands/attach.ts"),
};

const PRINT_FLAGS = ["-p", "--print"];

function addFolderOption(command: Command): void {
  if (!command.options.some(({ long }) => long === "--cwd")) command.option("--cwd <dir>", "work in this folder");
  for (const child of command.commands) addFolderOption(child.allowExcessArguments(false));
}

/** A prompt such as "- fix this" is no option. */
function protectPrompt(args: string[]): string[] {
  const at = args.findIndex((arg, index) => PRINT_FLAGS.includes(args[index - 1] ?? "") && /^-[^=]*\s/.test(arg));
  return at < 0 || args.includes("--") ? args : [...args.toSpliced(at, 1), "--", ...args.slice(at, at + 1)];
}

/** Has only the commands that `args` could name, or all of them for help. */
export async function buildProgram(args: string[], withContext: WithContext): Promise<Command> {
  const program = new Command("tiller")
    .description("A coding agent you can leave alone.")
    .version(TILLER_VERSION, "--version")
    .enablePositionalOptions()
    .exitOverride();
  addTaskCommand(program, withContext, Object.keys(COMMANDS));

  const wantsAll = args.some((arg) => ["--help", "-h", "help", "completion"].includes(arg));
  // After -p, a word such as "usage" is the prompt.
  const headless = args.some((arg) => PRINT_FLAGS.includes(arg)) && !Object.hasOwn(COMMANDS, args[0] ?? "");
  if (wantsAll && !headless) program.helpCommand(true);
  for (const [name, load] of Object.entries(COMMANDS)) {
    if (!headless && (wantsAll || args.includes(name))) (await load()).register(program, withContext);
  }
  addFolderOption(program);
  return program;
}

/** Resolves to the exit code. */
export async function runProgram(args: string[], assetDirectory: string): Promise<number> {
  let exitCode = 0;
  let folder: string | undefined;
  const withContext: WithContext = async (work) => {
    const context = await (await import("./context.ts")).openContext(assetDirectory, folder);
    try {
      exitCode = (await work(context)) ?? 0;
    } finally {
      await context.client.close();
    }
  };

  const program = await buildProgram(args, withContext);
  program.hook("preAction", (_, command) => {
    folder = command.optsWithGlobals<{ cwd?: string }>().cwd;
  });
  await program.parseAsync(protectPrompt(args), { from: "user" });
  return exitCode;
}
