import { recoverChanges, rewritesDirectory } from "../changes/recover.ts";
import type { Handlers } from "../protocol/command.ts";
import type { StoredEvent } from "../protocol/events.ts";
import type { SessionSummary, storeCommands } from "../protocol/sessions.ts";
import { escapeRegExp, oneLine } from "../support/text.ts";
import { copiesDirectory } from "../team/places.ts";
import { indexPath, storedStates } from "./catalog.ts";
import { logPath, sessionDirectory } from "./locations.ts";
import { readLog } from "./log.ts";
import { borrowSession } from "./open.ts";
import type { SessionRegistry } from "./registry.ts";
import type { Installation } from "./session.ts";
import { summarize } from "./summary.ts";
import { findRoot } from "./workspace.ts";
import { LogWriter } from "./writer.ts";

const EXCERPT_WIDTH = 120;

async function list(installation: Installation, cwd?: string, limit?: number): Promise<SessionSummary[]> {
  const { host } = installation;
  const root = cwd && (await findRoot(host, await host.files.realPath(cwd)));
  const states = (await storedStates(installation)).filter(([, state]) => !root || state.root === root);
  return Promise.all(states.slice(0, limit).map(([id, state]) => summarize(installation, id, state)));
}

function searchableText(event: StoredEvent): string {
  if (event.type === "assistant_message") return event.message.text;
  if (event.type === "session_renamed" || event.type === "tool_started") return event.title;
  return event.type === "user_message" || event.type === "tool_finished" ? event.text : "";
}

async function findExcerpt(
  { host: { files }, home }: Installation,
  id: string,
  text: string,
): Promise<string | undefined> {
  const literally = (wanted: string): RegExp => new RegExp(escapeRegExp(wanted), "i");
  const pattern = literally(text);
  for await (const events of readLog(files, logPath(home, id), 0, literally(JSON.stringify(text).slice(1, -1)))) {
    for (const content of events.map(searchableText)) {
      const at = content.search(pattern);
      if (at >= 0) return oneLine(content.slice(Math.max(0, at - EXCERPT_WIDTH / 4)).toWellFormed(), EXCERPT_WIDTH);
    }
  }
  return undefined;
}

export const storeHandlers: Handlers<typeof storeCommands, SessionRegistry> = {
  async resume_session({ id, ...options }, sessions) {
    const session = await sessions.hold(id, options);
    return { id: session.id, after: session.openedAtSeq };
  },

  async close_session({ id, keepOptions }, sessions) {
    await sessions.release(await sessions.resolve(id), keepOptions);
    return {};
  },

  async delete_session(input, sessions) {
    const id = await sessions.resolve(input.id);
    await sessions.release(id);
    // Only its journal knows how to put back what it left half written.
    if (await sessions.host.files.info(`${rewritesDirectory(sessions.home)}/${id}`))
      await borrowSession(sessions, id, recoverChanges);
    await new LogWriter(sessions, id).claim();
    await sessions.host.files.remove(copiesDirectory(sessions.home, id), { recursive: true });
    await sessions.host.files.remove(sessionDirectory(sessions.home, id), { recursive: true });
    await storedStates(sessions);
    return {};
  },

  list_sessions: async ({ cwd, limit }, sessions) => ({ sessions: await list(sessions, cwd, limit) }),

  async search_sessions({ text, cwd }, sessions) {
    const found = [];
    for (const summary of await list(sessions, cwd)) {
      const excerpt = summary.root && (await findExcerpt(sessions, summary.id, text));
      if (excerpt) found.push({ ...summary, excerpt });
    }
    return { sessions: found };
  },

  async reindex_sessions(_, sessions) {
    await sessions.host.files.remove(indexPath(sessions.home));
    return { sessions: await list(sessions) };
  },
};
