import type { Session } from "../session/session.ts";
import { readJournal, unsettled } from "./journal.ts";

/** Holds a file for each session that is writing an undo, a redo or a merge. It is named for the session. */
export const rewritesDirectory = (home: string): string => `${home}/rewrites`;

export function unmarkRewrite({ host, home, id }: Pick<Session, "host" | "home" | "id">): Promise<void> {
  return host.files.remove(`${rewritesDirectory(home)}/${id}`);
}

/** Settles the call or the undo that a crash or a full disk left open. Resolves to what the user was told of it. */
export async function recoverChanges(session: Session): Promise<string | undefined> {
  const open = unsettled(await readJournal(session.host.files, session.directory));
  return open && (await import("./settle.ts")).settle(session, open.intent, open.earlier);
}

/** Rolls back what other sessions left half written in this workspace, before anything is built on it. */
export async function recoverWorkspace(session: Session): Promise<void> {
  const marks = await session.host.files.list(rewritesDirectory(session.home));
  if (marks?.length) await (await import("./abandoned.ts")).rollBackAbandoned(session);
}
