import { logPath, writerLock } from "../session/locations.ts";
import { borrowSession } from "../session/open.ts";
import type { Session } from "../session/session.ts";
import { cannotStore, explanationOf, TillerError } from "../support/errors.ts";
import { lockHolders, withLock } from "../support/lock.ts";
import { isWithin } from "../support/paths.ts";
import { decode } from "../support/text.ts";
import { recoverChanges, rewritesDirectory, unmarkRewrite } from "./recover.ts";

/** Resolves to what there is to tell. A mark holds the root of its session's workspace. */
async function rollBackOne(session: Session, id: string): Promise<string | undefined> {
  const { host, home } = session;
  const { root, linked } = session.workspace;
  const theirs = decode((await host.files.read(`${rewritesDirectory(home)}/${id}`)) ?? new Uint8Array());
  const overlaps = [root, ...linked].some((ours) => isWithin(ours, theirs) || isWithin(theirs, ours));
  if ((theirs && !overlaps) || (await lockHolders(host, writerLock(home, id))).length > 0) return undefined;
  const repair = async (owner: Session | undefined): Promise<string | undefined> => {
    const text = owner && (await recoverChanges(owner));
    if (!text) await unmarkRewrite({ host, home, id });
    return text && `In session ${id}: ${text}`;
  };
  return (await host.files.info(logPath(home, id))) ? borrowSession(session, id, repair) : repair(undefined);
}

export async function rollBackAbandoned(session: Session): Promise<void> {
  const { host, home } = session;
  const texts: (string | undefined)[] = [];
  try {
    // A session that starts meanwhile waits here, and so never sees the files half put back.
    await withLock(host, `${home}/locks/rewrites`, async () => {
      for (const { name } of (await host.files.list(rewritesDirectory(home))) ?? []) {
        if (name !== session.id) texts.push(await rollBackOne(session, name));
      }
    });
  } catch (error) {
    if (!(error instanceof TillerError) && !cannotStore(error)) throw error;
    texts.push(`An undo or a merge that was cut short may have left files half written: ${explanationOf(error)}`);
  }
  for (const text of texts) if (text) await session.record({ type: "notice", level: "warning", text });
}
