import type { Change } from "../protocol/changes.ts";
import { topOf } from "../session/lineage.ts";
import type { Session } from "../session/session.ts";
import type { CommandAccess, PreparedCall } from "../tools/tool.ts";

/** Runs a call and records what it changed, even if it fails. A call that cannot be made undoable is not run. */
export async function trackChanges<T>(
  session: Session,
  call: PreparedCall,
  access: CommandAccess,
  run: () => Promise<T>,
  signal: AbortSignal,
): Promise<{ value: T; changes: Change[] }> {
  const writes = call.effects.some((effect) =>
    effect.kind === "mcp"
      ? effect.local
      : effect.kind === "command"
        ? access.writes && !effect.background
        : ["write", "replace"].includes(effect.kind),
  );
  // What happens in a copy becomes a change when it is merged.
  if (!writes || session.workspace.copy) return { value: await run(), changes: [] };
  return (await import("./bracket.ts")).bracket(topOf(session), call, access, run, signal);
}

/** Takes the first snapshot and collects garbage, in pieces small enough to delay nothing else. */
export async function prepareCheckpoints(session: Session): Promise<void> {
  await (await import("./bracket.ts")).prepare(topOf(session));
}
