import { hashOf } from "../support/hash.ts";
import type { Release } from "../support/lock.ts";
import type { Store } from "./store.ts";

/** Files share this many locks, so that their folders do not pile up. */
const LOCKS = 1024;

/**
 * Keeps every other session's file tools off these real paths. An edit reads a file and then replaces it, and
 * would otherwise erase an edit that came in between. `held` gets each lock as it is taken.
 */
export async function lockFiles(
  store: Store,
  paths: readonly string[],
  held: Release[],
  signal: AbortSignal,
): Promise<void> {
  const numbers = new Set(paths.map((path) => hashOf(path) % LOCKS));
  // In one order everywhere, so that no two calls wait for each other.
  for (const number of [...numbers].sort((a, b) => a - b)) held.push(await store.lock(`files/${number}`, signal));
}
