import { agentStatus, describeMerge } from "@tiller/runtime/presentation/team-text";
import { TillerError } from "@tiller/runtime/support/errors";
import { isUncollected } from "@tiller/runtime/team/roster";
import type { Command } from "commander";
import type { CliContext, WithContext } from "../command.ts";
import { report } from "../print.ts";
import { collect } from "../run-options.ts";
import { targetSession } from "../target.ts";

interface Flags {
  session?: string;
  diff?: boolean;
  merge?: boolean;
  file?: string[];
  json?: boolean;
}

/** A killed run's agents are collected, and its merge rolled back, when its session is next opened. */
async function settleAgents({ client }: CliContext, session: string): Promise<void> {
  const { agents } = await client.send(session, { type: "agents" });
  const cutShort = agents.some(isUncollected) || (await client.send(session, { type: "changes" })).unsettled;
  if (cutShort && !(await client.send(session, { type: "status" })).live)
    await client.request({ type: "resume_session", id: session });
}

export function register(program: Command, withContext: WithContext): void {
  program
    .command("agents [id]")
    .description("list a session's sub-agents, or show or merge one's work")
    .option("--session <id>", "this session, not the folder's last")
    .option("--diff", "show its unmerged changes, not its transcript")
    .option("--merge", "merge its waiting changes")
    .option("--file <path>", "with --merge: only this file or folder; repeatable", collect)
    .option("--json", "print JSON")
    .action((id: string | undefined, flags: Flags) =>
      withContext(async (context) => {
        const { client } = context;
        if (flags.file && !flags.merge) throw new TillerError("usage", "--file needs --merge.");
        if (!id && (flags.merge || flags.diff))
          throw new TillerError("usage", "Name the agent, as in: tiller agents a1 --diff");
        const session = await targetSession(context, flags.session);
        await settleAgents(context, session);
        if (id && flags.merge) {
          const work = await client.send(session, { type: "merge_agent", id, files: flags.file });
          report(work, flags, describeMerge);
          return work.conflicts.length > 0 ? 1 : 0;
        }
        if (id) {
          const shown = await client.send(session, { type: flags.diff ? "agent_diff" : "agent_transcript", id });
          report(shown, flags, ({ text }) => text.trimEnd());
          return 0;
        }
        report(
          await client.send(session, { type: "agents" }),
          flags,
          ({ agents }) =>
            agents.map((agent) => `${agent.id} ${agent.role}  ${agent.title}\n    ${agentStatus(agent)}`).join("\n") ||
            "This session has started no sub-agents.",
        );
        return 0;
      }),
    );
}
