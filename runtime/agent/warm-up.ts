import type { Host } from "../ports/host.ts";
import type { Session } from "../session/session.ts";
import { messageOf } from "../support/errors.ts";
import type { Seams, Turn } from "./loop.ts";

/** A reply that takes longer than this leaves idle time worth using. */
const IDLE_AFTER_MS = 150;

/** A warm session keeps several processes. Among many, as on a server, the rest start theirs when they need them. */
const MAX_WARM_SESSIONS = 4;
const warmSessions = new WeakMap<Host, Set<Session>>();

function mayWarm(session: Session): boolean {
  const warm = warmSessions.get(session.host) ?? new Set();
  if (warm.has(session)) return true;
  if (warm.size >= MAX_WARM_SESSIONS) return false;
  warmSessions.set(session.host, warm.add(session));
  session.onClose(async () => void warm.delete(session));
  return true;
}

async function prepareSandbox(session: Session): Promise<void> {
  await (await import("../sandbox/status.ts")).prepareSandbox(session);
}

async function prepareSnapshot(session: Session): Promise<void> {
  const [{ prepareCheckpoints }] = await Promise.all([import("../changes/track.ts"), import("../tools/step.ts")]);
  await prepareCheckpoints(session);
}

/**
 * Starts the sandbox and the first snapshot while the model is still thinking. The sandbox is built by other
 * processes, so it also starts beside the first tool calls of a model that answers at once.
 */
export function warmUp({ session, signal }: Turn): Seams {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const waiting = new Set([prepareSandbox, prepareSnapshot]);
  const cancel = (): void => clearTimeout(timer);
  const start = (prepare: (session: Session) => Promise<void>): void => {
    if (!waiting.delete(prepare) || !mayWarm(session)) return;
    prepare(session).catch(async (error) => {
      if (signal.aborted) return;
      const text = `Could not prepare the sandbox and checkpoints ahead of time: ${messageOf(error)}`;
      await Promise.allSettled([session.record({ type: "notice", level: "warning", text })]);
    });
  };
  signal.addEventListener("abort", cancel);
  return {
    async beforeRequest() {
      if (waiting.size > 0) timer = setTimeout(() => waiting.forEach(start), IDLE_AFTER_MS);
    },
    async afterReply({ message }) {
      cancel();
      if (message.calls.length > 0) start(prepareSandbox);
    },
  };
}
