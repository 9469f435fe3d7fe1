import type { Client } from "@tiller/runtime/protocol/client";
import type { SessionEvent } from "@tiller/runtime/protocol/events";
import type { SessionSummary } from "@tiller/runtime/protocol/sessions";
import { createExporter, type ExportFormat, exportHeading } from "@tiller/runtime/session/export";
import { formatCost, formatTime } from "@tiller/runtime/support/format";
import { harmless, plural } from "@tiller/runtime/support/text";
import { type Command, Option } from "commander";
import type { CliContext, WithContext } from "../command.ts";
import { flushed, printDocument, printJson, report } from "../print.ts";
import { settledChanges } from "../review.ts";
import { wholeNumber } from "../run-options.ts";
import { table } from "../table.ts";
import { lastSession } from "../target.ts";
import { addTaskOptions, runTask, type TaskFlags } from "../task.ts";

interface Flags {
  json?: boolean;
  all?: boolean;
  limit?: number;
  turn?: number;
  format: ExportFormat;
}

const ID = ["[id]", "an id or its first characters; this folder's last session by default"] as const;

function sessionTable(sessions: (SessionSummary & { excerpt?: string })[], all: boolean | undefined): string {
  if (sessions.length === 0)
    return all ? "No sessions found." : "No sessions found in this project. --all looks in every project.";
  const rows = sessions.map(({ id, updatedAt, state, live, turns, cwd, title, excerpt }) => [
    id,
    formatTime(updatedAt),
    live && !["working", "needs_you"].includes(state) ? `${state}, open` : state,
    String(turns),
    ...(all ? [cwd] : []),
    excerpt ?? title,
  ]);
  return table([["ID", "UPDATED", "STATE", "TURNS", ...(all ? ["FOLDER"] : []), "ABOUT"], ...rows], [3]);
}

/** Prints as it reads, and no faster than the reader takes it, so a log of any length takes little memory. */
async function printEvents(
  client: Client,
  id: string,
  format: ExportFormat,
  write: (text: string) => void,
): Promise<void> {
  const textOf = createExporter(format);
  let unwritten = "";
  const onEvent = (event: SessionEvent): void => {
    if ("seq" in event) unwritten += textOf(event);
  };
  const hasEnough = async (): Promise<boolean> => {
    write(unwritten);
    unwritten = "";
    await flushed(process.stdout);
    return false;
  };
  (await client.subscribe(id, { after: 0, onEvent, hasEnough }))();
}

export function register(program: Command, withContext: WithContext): void {
  const session = program.command("session").description("list, inspect and manage stored sessions");
  const add = (name: string, summary: string): Command =>
    session.command(name).description(summary).option("--json", "print JSON");
  const onSession =
    (work: (id: string, flags: Flags, context: CliContext) => Promise<void>) =>
    (id: string | undefined, flags: Flags): Promise<void> =>
      withContext(async (context) => void (await work(id ?? (await lastSession(context)), flags, context)));

  add("list", "this project's sessions, the latest first")
    .option("--all", "of every project")
    .option("--limit <n>", "only the latest", wholeNumber(1))
    .action(({ all, limit, json }: Flags) =>
      withContext(async ({ client, cwd }) => {
        const { sessions } = await client.request({ type: "list_sessions", cwd: all ? undefined : cwd, limit });
        report(sessions, { json }, () => sessionTable(sessions, all));
      }),
    );

  add("show", "a session's totals and transcript")
    .argument(...ID)
    .action(
      onSession(async (id, flags, { client }) => {
        const status = await client.send(id, { type: "status" });
        if (flags.json) {
          const { text } = await client.send(id, { type: "export", format: "markdown" });
          return printJson({ ...status, transcript: text });
        }
        const show = (text: string): void => printDocument(harmless(text));
        show(exportHeading(status));
        await printEvents(client, id, "markdown", show);
        const { state, turns, usage } = status;
        const totals = `${plural(turns, "turn")}, ${plural(usage.requests, "request")}, cost ${formatCost(usage.cost, usage.currency)}`;
        show(`\nState: ${state}. ${totals}.\n`);
      }),
    );

  addTaskOptions(session.command("resume").description("go on with a session, as `tiller -r` does"))
    .argument("[id]", "an id or its first characters; with none, pick one")
    .argument("[prompt]")
    .action((id: string | undefined, prompt: string | undefined, flags: TaskFlags) =>
      withContext((context) => runTask(context, prompt, { ...flags, resume: id ?? true })),
    );

  add("fork", "copy a conversation into a new session, and print its id")
    .argument(...ID)
    .action(
      onSession(async (id, flags, { client }) =>
        report(await client.send(id, { type: "fork" }), flags, (fork) => fork.id),
      ),
    );

  add("diff", "everything a session changed, as a patch")
    .argument(...ID)
    .option("--turn <n>", "only this turn", wholeNumber(1))
    .action(
      onSession(async (id, { turn, json }, context) => {
        await settledChanges(context, id);
        const diff = await context.client.send(id, { type: "diff", turn });
        if (json) printJson(diff);
        else printDocument(diff.patch);
      }),
    );

  add("export", "print a whole session")
    .argument(...ID)
    .addOption(new Option("--format <format>", "--json means jsonl").choices(["markdown", "jsonl"]).default("markdown"))
    .action(
      onSession(async (id, flags, { client }) => {
        const format = flags.json ? "jsonl" : flags.format;
        if (format === "markdown") printDocument(exportHeading(await client.send(id, { type: "status" })));
        await printEvents(client, id, format, printDocument);
      }),
    );

  add("search", "find sessions by what was said or run in them")
    .argument("<text>")
    .option("--all", "in every project")
    .action((text: string, { all, json }: Flags) =>
      withContext(async ({ client, cwd }) => {
        const { sessions } = await client.request({ type: "search_sessions", text, cwd: all ? undefined : cwd });
        report(sessions, { json }, () => sessionTable(sessions, all));
      }),
    );

  add("delete", "remove a session for good; its usage stays in the ledger")
    .argument("<id>")
    .action((id: string, flags: Flags) =>
      withContext(async ({ client }) => {
        await client.request({ type: "delete_session", id });
        report({ deleted: id }, flags, () => `Deleted session ${id}.`);
      }),
    );

  add("reindex", "rebuild the session index from the logs").action((flags: Flags) =>
    withContext(async ({ client }) => {
      const { sessions } = await client.request({ type: "reindex_sessions" });
      report({ indexed: sessions.length }, flags, () => `Indexed ${plural(sessions.length, "session")}.`);
    }),
  );
}
