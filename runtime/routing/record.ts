import { configuredModel } from "../agent/sample.ts";
import type { Effort } from "../protocol/choices.ts";
import type { RouteCause } from "../protocol/context.ts";
import type { Session } from "../session/session.ts";
import { REASONS } from "./reasons.ts";

interface Switch {
  /** Undefined for the configured model. */
  name: string | undefined;
  cause: RouteCause;
  effort?: Effort | undefined;
}

/** Moves the main loop to another model until the turn ends. */
export async function recordSwitch(session: Session, { name, cause, effort }: Switch): Promise<void> {
  const model = (await configuredModel(session, { name })).name;
  await session.record({ type: "model_routed", model, effort, cause, reason: REASONS[cause] });
}
