import { hashOf } from "../support/hash.ts";
import type { Release } from "../support/lock.ts";
import type { Effect } from "../tools/tool.ts";
import type { Store } from "./store.ts";

/** Files share this many locks, so that their folders do not pile up. */
const LOCKS = 1024;

/**
 * Keeps every other session's file tools off the files that these effects write. An edit reads a file and then
 * replaces it, and would otherwise erase an edit that came in between. `held` gets each lock as it is taken.
 */
export async function lockFiles(
  store: Store,
  effects: readonly Effect[],
  held: Release[],
  signal: AbortSignal,
): Promise<void> {
  const numbers = new Set<number>();
  for (const effect of effects) {
    if (effect.kind !== "write" && effect.kind !== "replace") continue;
    numbers.add(hashOf(await store.session.host.files.realPath(effect.path)) % LOCKS);
  }
  // In one order everywhere, so that no two calls wait for each other.
  for (const number of [...numbers].sort((a, b) => a - b)) held.push(await store.lock(`files/${number}`, signal));
}
