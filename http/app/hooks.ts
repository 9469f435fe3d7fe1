import type { Feed } from "@tiller/runtime/presentation/feed";
import { relayed } from "@tiller/runtime/presentation/relayed";
import { messageOf } from "@tiller/runtime/support/errors";
import { useEffect, useState } from "preact/hooks";
import type { App } from "./app.ts";

export interface SessionProps {
  app: App;
  feed: Feed;
}

/** Loads again when `inputs` change, and keeps the last value meanwhile. */
export function useLoaded<Value>(
  load: () => Promise<Value> | undefined,
  inputs: unknown[],
): { value?: Value; problem?: string } {
  const [state, setState] = useState<{ value?: Value; problem?: string }>({});
  useEffect(() => {
    let wanted = true;
    load()?.then(
      (value) => wanted && setState({ value }),
      (error) => wanted && setState(({ value }) => ({ value, problem: relayed(messageOf(error)) })),
    );
    return () => {
      wanted = false;
    };
  }, inputs);
  return state;
}

/** A number that grows at this pace while `running`. */
export function useTicks(ms: number, running: boolean): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = running ? setInterval(() => setTicks((count) => count + 1), ms) : undefined;
    return () => clearInterval(timer);
  }, [ms, running]);
  return ticks;
}
