import { introduceNestedRules } from "../context/rules.ts";
import { locate } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { type Effect, ToolError } from "./tool.ts";

const MOST_WORDS = 50;

/** Nobody can tell what a command will touch, but it usually names the place. */
function placesOf(session: Session, effect: Effect): string[] {
  if (effect.kind !== "command") return "path" in effect ? [effect.path] : [];
  const words = new Set(effect.command.split(/[\s"'`;&|<>()=]+/, MOST_WORDS * 4));
  const plausible = [...words].filter((word) => /^[^-$*]/.test(word) && word.length < 200 && !word.includes("\0"));
  return plausible.slice(0, MOST_WORDS).map((word) => locate(session, word));
}

export async function noteNestedRules(session: Session, effects: readonly Effect[]): Promise<string[]> {
  const places = effects.flatMap((effect) => placesOf(session, effect));
  const real = await Promise.all(places.map((place) => unlessUnreachable(session.host.files.realPath(place))));
  return introduceNestedRules(
    session,
    real.filter((place) => place !== undefined),
  );
}

/** Holds a change back until the model has seen the rules of the folder that it falls in. */
export async function requireNestedRules(session: Session, effects: readonly Effect[]): Promise<void> {
  const unseen = await noteNestedRules(session, effects);
  if (unseen.length === 0) return;
  throw new ToolError(
    "unseen_rules",
    `Not run yet: ${unseen.join(" and ")} applies here, and follows below. Repeat the call if it keeps those rules.`,
  );
}
