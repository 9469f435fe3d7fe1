import type { Client } from "../../protocol/client.ts";
import { TillerError } from "../../support/errors.ts";
import type { SlashContext } from "../front-end.ts";
import { t } from "../words.ts";
import { codeCommands } from "./code.ts";
import { needsArgument, type SlashCommand, type SlashSource, usageOf } from "./command.ts";
import { contextSlashCommands } from "./context.ts";
import { customCommands, extensionSlashCommands } from "./extensions.ts";
import { showJobs, showLog, startJob, stopJob } from "./jobs.ts";
import { mcpPromptCommands, mcpSlashCommands } from "./mcp.ts";
import { showConfig, showStatus, showUsage } from "./reports.ts";
import { accept, redo, restore, reviewChanges, showDiff, undo } from "./review.ts";
import { addFolder, carryOn, changeFolder, copyReply, exportSession, fork, init, rename, resume } from "./sessions.ts";
import { chooseEffort, chooseModel, choosePermissions, reload, setKey, trust } from "./settings.ts";
import { setUp } from "./setup.ts";
import { sideChatCommands } from "./side-chat.ts";
import { taskSlashCommands } from "./tasks.ts";
import { teamSlashCommands } from "./team.ts";

const coreCommands: readonly SlashCommand[] = [
  { name: "help", summary: "Keys and commands", run: showHelp },
  { name: "status", summary: "Session, model, sandbox and totals", run: showStatus },
  { name: "model", takes: "[NAME]", summary: "Switch model", run: chooseModel },
  { name: "effort", takes: "[LEVEL]", summary: "Set how hard the model thinks", run: chooseEffort },
  { name: "apikey", takes: "[PROVIDER]", summary: "Store a provider's key", run: setKey },
  { name: "setup", summary: "Connect a provider or a local server", run: setUp },
  { name: "permissions", takes: "[TIER]", summary: "Choose a tier and see the rules", run: choosePermissions },
  { name: "new", summary: "Start a new session", run: ({ front }) => front.open() },
  { name: "clear", summary: "Start a new session", run: ({ front }) => front.open() },
  {
    name: "worktree",
    summary: { en: "Start a new session on a branch and folder of its own", zh: "在独立的分支和目录中开始新会话" },
    run: ({ front }) => front.openWorktree(),
  },
  { name: "sessions", takes: "[TEXT]", summary: "Browse or search this project's sessions", run: resume },
  {
    name: "resume",
    takes: "[ID]",
    summary: "Reopen a session",
    run: (it, id) => (id ? it.front.open(id) : resume(it)),
  },
  { name: "fork", summary: "Carry on in a copy of this session", run: fork },
  { name: "rename", takes: "[TITLE]", summary: "Name this session", run: rename },
  { name: "continue", summary: "Carry on with the task, or reopen the last session", run: carryOn },
  { name: "cwd", takes: "[FOLDER]", summary: "Show or move the starting folder", run: changeFolder },
  { name: "add-dir", takes: "FOLDER", summary: "Add a folder to the workspace", run: addFolder },
  { name: "trust", summary: "Review and trust this project's config", run: trust },
  { name: "reload", summary: "Read config and project rules again", run: reload },
  { name: "changes", summary: "Review files and hunks", run: reviewChanges },
  { name: "diff", takes: "[TURN]", summary: "Show everything that changed", run: showDiff },
  { name: "accept", takes: "[ID]", summary: "Mark changes as reviewed", run: accept },
  { name: "undo", takes: "[ID|FILE]", summary: "Reverse the last turn, a change or a file", run: undo },
  { name: "redo", summary: "Reverse the last undo", run: redo },
  { name: "checkpoints", summary: "Browse the turns and what each changed", run: (it) => restore(it, "") },
  { name: "restore", takes: "[TURN]", summary: "Go back to before a turn", run: restore },
  { name: "run", takes: "COMMAND", summary: "Start a background job", run: startJob },
  { name: "jobs", summary: "Browse background jobs", run: showJobs },
  { name: "logs", takes: "[JOB]", summary: "Show a job's output", run: showLog },
  { name: "stop", takes: "[JOB]", summary: "Stop a job", run: stopJob },
  {
    name: "usage",
    takes: "[GROUP]",
    summary: "Tokens and cost, by model, day, session, project or role",
    run: showUsage,
  },
  { name: "copy", summary: "Copy the last reply", run: copyReply },
  { name: "export", takes: "[markdown|jsonl]", summary: "Save the session as a file", run: exportSession },
  { name: "config", takes: "[KEY VALUE]", summary: "Show settings, or set one", run: showConfig },
  { name: "init", summary: "Have the model write AGENTS.md", run: init },
  { name: "exit", summary: "Leave Tiller", run: ({ front }) => front.exit() },
];

/** Every front end offers these. Of two with one name, the earlier wins. */
const SOURCES: SlashSource[] = [
  coreCommands,
  sideChatCommands,
  taskSlashCommands,
  teamSlashCommands,
  contextSlashCommands,
  codeCommands,
  mcpSlashCommands,
  extensionSlashCommands,
  mcpPromptCommands,
  customCommands,
];

export async function listCommands(client: Client, session: string): Promise<SlashCommand[]> {
  const lists = await Promise.all(
    SOURCES.map((source) => (typeof source === "function" ? source(client, session) : source)),
  );
  return lists.flat().filter((command, index, all) => all.findIndex(({ name }) => name === command.name) === index);
}

export async function runSlash(context: SlashContext, name: string, argument: string): Promise<void> {
  const isNamed = (entry: SlashCommand): boolean => entry.name.toLowerCase() === name.toLowerCase();
  // A source that fails must not stand between the user and /exit.
  const command = coreCommands.find(isNamed) ?? (await listCommands(context.client, context.status.id)).find(isNamed);
  if (!command) throw new TillerError("not_found", t("There is no /{0}. /help lists the commands.", name));
  if (!argument && needsArgument(command)) throw new TillerError("usage", t("Usage: {0}", usageOf(command)));
  await command.run(context, argument);
}

async function showHelp({ client, status, front }: SlashContext): Promise<void> {
  const commands = (await listCommands(client, status.id)).map((command) => [usageOf(command), t(command.summary)]);
  return front.show(t("Keys and commands"), { kind: "table", rows: [...commands, ["", ""], ...front.keys()] });
}
