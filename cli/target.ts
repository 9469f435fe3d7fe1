import type { SessionSummary } from "@tiller/runtime/protocol/sessions";
import { TillerError } from "@tiller/runtime/support/errors";
import type { CliContext } from "./command.ts";

/** The last session is nearly always among so many, which spares asking whether each of the others is live. */
const RECENT = 20;

/** This project's sessions that have done anything, the latest first. */
async function usedSessions({ client, cwd }: CliContext): Promise<[SessionSummary, ...SessionSummary[]]> {
  const { sessions } = await client.request({ type: "list_sessions", cwd });
  const [latest, ...earlier] = sessions.filter(({ turns }) => turns > 0);
  if (latest) return [latest, ...earlier];
  throw new TillerError(
    "not_found",
    `No session has run in ${cwd} yet. See others with \`tiller session list --all\`.`,
  );
}

function latestHere(sessions: [SessionSummary, ...SessionSummary[]], folder: string): string {
  return (sessions.find(({ cwd }) => cwd === folder) ?? sessions[0]).id;
}

/** The last session that started in this folder, or else anywhere in its project. */
export async function lastSession(context: CliContext): Promise<string> {
  const { client, cwd } = context;
  const { sessions } = await client.request({ type: "list_sessions", cwd, limit: RECENT });
  const recent = sessions.find((session) => session.turns > 0 && session.cwd === cwd);
  return recent?.id ?? latestHere(await usedSessions(context), cwd);
}

/** The named session, or the last one where that cannot be mistaken. */
export async function targetSession(context: CliContext, id?: string): Promise<string> {
  if (id) return id;
  const sessions = await usedSessions(context);
  const live = sessions.filter((session) => session.live);
  if (live.length < 2) return latestHere(sessions, context.cwd);
  const lines = live.map((session) => `  ${session.id}  ${session.title}`);
  throw new TillerError(
    "usage",
    ["Several sessions are live in this project. Name the one you mean:", ...lines].join("\n"),
  );
}
