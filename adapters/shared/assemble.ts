import { setImmediate } from "node:timers";
import type { Clock, Host } from "@tiller/runtime/ports/host";

export type Primitives = Pick<Host, "system" | "env" | "grants" | "files" | "processes" | "fetch">;

const waiting: (() => void)[] = [];

/** The event loop polls for input before it runs an immediate that was set by another. */
function releaseNext(): void {
  waiting.shift()?.();
  if (waiting.length > 0) setImmediate(releaseNext);
}

const clock: Clock = {
  giveWay: () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === 1) setImmediate(releaseNext);
    }),
  now: () => Date.now(),
  sleep: (ms, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => {
        clearTimeout(timer);
        reject(signal?.reason);
      };
      const timer = setTimeout(() => {
        signal?.removeEventListener("abort", abort);
        resolve();
      }, ms);
      signal?.addEventListener("abort", abort, { once: true });
    }),
};

/** Adds the ports that every runtime builds the same way from its primitives. */
export function assembleHost(primitives: Primitives): Host {
  const host: Host = {
    ...primitives,
    clock,
    openShell: async (options) => (await import("./shell/open.ts")).openShell(host, options),
    openWeb: async () => (await import("./web.ts")).openWeb(host),
    openSearch: async () => (await import("./search/open.ts")).openSearch(host),
    openCheckpoints: async (options) => (await import("./checkpoints/open.ts")).openCheckpoints(host, options),
  };
  return host;
}
