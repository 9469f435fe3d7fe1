import { enforceLimits } from "../agent/limits.ts";
import { type Turn, TurnStopped } from "../agent/loop.ts";
import { ModelError } from "../models/model.ts";
import { recordSwitch } from "../routing/record.ts";
import { tellModel } from "../session/tell.ts";

/** Gives the worker one try. The main model takes over if a check then fails, or if the worker cannot finish. */
export async function workerFirst(
  { session, signal }: Turn,
  worker: string,
  run: (repairs?: number) => Promise<void>,
): Promise<void> {
  await recordSwitch(session, { name: worker, cause: "worker" });
  try {
    return await run(0);
  } catch (error) {
    if (signal.aborted || !(error instanceof TurnStopped || error instanceof ModelError)) throw error;
    enforceLimits(session);
    await session.record({ type: "worker_replaced", worker, reason: error.message });
    const note = `A smaller model worked on this until now. ${error.message}\nLook over its changes and finish the task.`;
    await tellModel(session, "worker", note);
  }
  await recordSwitch(session, { name: undefined, cause: "checks" });
  await run();
}
