import { recoverChanges, recoverWorkspace } from "../changes/recover.ts";
import type { RunOptions } from "../protocol/options.ts";
import { recoverGuards } from "../sandbox/recover.ts";
import { cannotStore, TillerError } from "../support/errors.ts";
import { plural } from "../support/text.ts";
import { recoverAgents } from "../team/recover.ts";
import { recoverJobs } from "../tools/shell/job-history.ts";
import type { Deliver } from "./create.ts";
import { LiveSession } from "./live.ts";
import { logPath, sessionDirectory } from "./locations.ts";
import type { LogScan } from "./log.ts";
import { loadEvents, saveOutline } from "./outline.ts";
import { closeCrashedTurn, handBackQueued } from "./recover.ts";
import type { Installation } from "./session.ts";
import { sessionState } from "./state.ts";
import { LogWriter } from "./writer.ts";

async function load(
  installation: Installation,
  id: string,
  writer: LogWriter | undefined,
  deliver: Deliver,
): Promise<{ session: LiveSession; scan: LogScan }> {
  const path = logPath(installation.home, id);
  const [{ files }, directory] = [installation.host, sessionDirectory(installation.home, id)];
  const { scan, ...loaded } = await loadEvents(files, directory, path);
  if (writer) {
    writer.torn = scan.torn;
    // A missing outline is made again now, or every opening would read the whole log until the next compaction.
    await saveOutline(files, directory, loaded.events, loaded.outline).catch((error) => {
      if (!cannotStore(error)) throw error;
    });
  }
  const session = new LiveSession({ installation, id, ...loaded, writer, deliver: (event) => deliver(id, event) });
  if (session.view(sessionState).cwd) return { session, scan };
  throw new TillerError("conflict", `${path} holds no sound record. Remove it with: tiller session delete ${id}`);
}

/** A snapshot for queries, whoever is writing. */
export async function readSession(
  installation: Installation,
  id: string,
  options: RunOptions,
  deliver: Deliver,
): Promise<LiveSession> {
  const { session } = await load(installation, id, undefined, deliver);
  await session.configure(options);
  return session;
}

/** Becomes the writer for one repair, and leaves whatever else a crash left open to the session's own resume. */
export async function borrowSession<T>(
  { host, home }: Installation,
  id: string,
  repair: (session: LiveSession) => Promise<T>,
): Promise<T> {
  const writer = new LogWriter({ host, home }, id);
  await writer.claim();
  try {
    const { session } = await load({ host, home }, id, writer, () => undefined);
    await session.configure({});
    return await repair(session).finally(() => session.close());
  } finally {
    await writer.release();
  }
}

/** Becomes the writer, and closes whatever a crash left open. */
export async function resumeSession(
  installation: Installation,
  id: string,
  options: RunOptions,
  deliver: Deliver,
): Promise<LiveSession> {
  const writer = new LogWriter(installation, id);
  await writer.claim();
  try {
    const { session, scan } = await load(installation, id, writer, deliver);
    const tellRecovered = await recoverGuards(installation);
    await session.configure(options);
    await tellRecovered?.(session);
    const skipped = scan.damaged + Number(scan.torn);
    const text = `Skipped ${plural(skipped, "damaged record")} in this session's log. The rest is loaded.`;
    if (skipped > 0) await session.record({ type: "notice", level: "warning", text });
    await recoverWorkspace(session);
    await recoverChanges(session);
    await recoverJobs(session);
    const crashed = session.view(sessionState).running;
    await closeCrashedTurn(session);
    await handBackQueued(session);
    await recoverAgents(session, crashed);
    return session;
  } catch (error) {
    await writer.release();
    throw error;
  }
}
