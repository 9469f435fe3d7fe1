import { recoverWorkspace } from "../changes/recover.ts";
import type { Request } from "../protocol/commands.ts";
import type { SessionEvent } from "../protocol/events.ts";
import { recoverGuards } from "../sandbox/recover.ts";
import { uniqueName } from "../support/ids.ts";
import { LiveSession } from "./live.ts";
import { LOG_VERSION } from "./locations.ts";
import type { Installation } from "./session.ts";
import { existingFolder, findRoot } from "./workspace.ts";
import { LogWriter } from "./writer.ts";

export type Deliver = (session: string, event: SessionEvent) => void;

export function newSessionId(): string {
  return uniqueName(6);
}

export async function createSession(
  installation: Installation,
  { cwd: folder, worktree: wantsWorktree, store, ...options }: Omit<Request<"create_session">, "type">,
  deliver: Deliver,
): Promise<LiveSession> {
  const { host } = installation;
  const id = newSessionId();
  const start = await existingFolder(host, folder, "/");
  const worktree = wantsWorktree
    ? await (await import("../changes/worktree.ts")).createWorktree(installation, start, id)
    : undefined;
  const cwd = worktree?.cwd ?? start;
  const writer = new LogWriter(installation, id);
  const session = new LiveSession({ installation, id, events: [], writer, deliver: (event) => deliver(id, event) });
  await session.record({ type: "session_started", version: LOG_VERSION, cwd, root: await findRoot(host, cwd) });
  const tellRecovered = await recoverGuards(installation);
  await session.configure(options);
  await tellRecovered?.(session);
  await recoverWorkspace(session);
  if (worktree) await session.record({ type: "notice", level: "info", text: worktree.note });
  if (store || worktree) await session.store();
  return session;
}
