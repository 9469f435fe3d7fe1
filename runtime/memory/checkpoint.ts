import { changedPaths } from "../changes/changed-paths.ts";
import { findStaleFiles } from "../context/stale.ts";
import { currentGoal } from "../goals/state.ts";
import { planOf } from "../modes/plan.ts";
import type { Checkpoint } from "../protocol/tasks.ts";
import type { Todo } from "../protocol/tools.ts";
import { latest } from "../session/latest.ts";
import type { Fold, Session } from "../session/session.ts";
import { sessionState } from "../session/state.ts";
import { currentChecks } from "../verify/history.ts";

const MOST_COMMANDS = 10;

const todoList = latest<Todo[]>((event) => (event.type === "todos_updated" ? event.todos : undefined));

const recent: Fold<Pick<Checkpoint, "status" | "reason" | "commands">> = {
  initial: () => ({ commands: [] }),
  apply(state, event) {
    if (event.type === "turn_started") Object.assign(state, { status: undefined, reason: undefined });
    if (event.type === "result") Object.assign(state, { status: event.status, reason: event.reason });
    const { command, exitCode = null } = (event.type === "tool_finished" && event.details) || {};
    if (command !== undefined) state.commands = [...state.commands, { command, exitCode }].slice(-MOST_COMMANDS);
  },
};

/** From the log and the files as they are now, never from the model's account. */
export async function checkpointOf(session: Session): Promise<Checkpoint> {
  return {
    turn: session.view(sessionState).turn,
    ...session.view(recent),
    goal: await currentGoal(session),
    plan: planOf(session),
    todos: session.view(todoList).value ?? [],
    changed: changedPaths(session),
    outdated: [...(await findStaleFiles(session)).values()],
    checks: await currentChecks(session),
  };
}
