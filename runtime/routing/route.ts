import type { RouteCause } from "../protocol/context.ts";
import type { EventOf } from "../protocol/events.ts";
import type { Fold } from "../session/session.ts";

export type Route = EventOf<"model_routed">;

export interface Routes {
  /** What the running turn has chosen, and the fallback that stands in for its model just now. */
  chosen?: Route;
  standIn?: Route;
  /** The fallbacks that have answered in the running turn. */
  stoodIn: Set<string>;
  /** The latest choice of any turn. */
  last?: Route;
  /** The model that the user named, since naming another ends any route at once. */
  named?: string | undefined;
}

const FALLBACK_CAUSES: RouteCause[] = ["rate_limit", "quota", "unavailable"];

export const routes: Fold<Routes> = {
  initial: () => ({ stoodIn: new Set() }),
  apply(state, event) {
    const renamed = event.type === "options_changed" && event.options.model !== state.named;
    if (renamed) state.named = event.options.model;
    if (event.type === "result" || renamed) Object.assign(state, { chosen: undefined, standIn: undefined });
    if (event.type === "turn_started") state.stoodIn.clear();
    if (event.type === "assistant_message" && state.standIn) state.stoodIn.add(state.standIn.model);
    if (event.type !== "model_routed") return;
    state.standIn = FALLBACK_CAUSES.includes(event.cause) ? event : undefined;
    if (!state.standIn && event.cause !== "return") Object.assign(state, { chosen: event, last: event });
  },
};
