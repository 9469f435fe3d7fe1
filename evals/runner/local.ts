import type { Installation } from "@tiller/runtime/session/session";
import { groupBy } from "@tiller/runtime/support/group";
import { attemptTask, type Charge, type Conditions } from "./attempt.ts";
import type { Dispatch } from "./run.ts";
import type { RunStore } from "./store.ts";
import type { Task } from "./task.ts";

/** Tasks that share a working folder take turns, so that each patch is its own. */
function lanesOf(tasks: readonly Task[]): Task[][] {
  return [...groupBy(tasks, (task) => (task.source.kind === "folder" ? task.source.root : task)).values()];
}

async function earlierWork(store: RunStore, task: Task): Promise<Pick<Conditions, "earlierPatch" | "earlierWorktree">> {
  if (!("cwd" in task.source)) return {};
  const saved = await store.read(task);
  // A task that has changed may now be about another repository.
  const earlierWorktree = saved?.outdated ? undefined : saved?.result.worktree;
  return { earlierPatch: await store.findPatch(task), earlierWorktree };
}

export function inProcess(installation: Installation, parallel: number): Dispatch {
  return async ({ tasks, hidden, store, maxCost = Infinity, signal, record }) => {
    const charge: Charge = async (amount) => {
      if (amount > 0) await store.spend(amount);
      return maxCost - store.spent;
    };
    const lanes = lanesOf(tasks);
    const waiting = lanes.values();
    async function drain(): Promise<void> {
      for (const lane of waiting) {
        for (const task of lane) {
          if (signal.aborted) return;
          const conditions = { charge, signal, hidden, ownFiles: store.paths, ...(await earlierWork(store, task)) };
          await record(task, await attemptTask(installation, task, conditions));
        }
      }
    }
    await Promise.all(Array.from({ length: Math.min(parallel, lanes.length) }, drain));
  };
}
