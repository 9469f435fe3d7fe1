import { TillerError } from "../support/errors.ts";
import type { Result, SessionEvent } from "./events.ts";

export interface TurnEnding {
  hear(event: SessionEvent): void;
  fail(error: Error): void;
  /** The first result heard. Rejects if the turn was lost first. */
  result(): Promise<Result>;
}

/** Picks the end of a turn out of its session's events, which may come before anyone waits for it. */
export function turnEnding(): TurnEnding {
  let end: (ending: Result | Error) => void;
  const ended = new Promise<Result | Error>((resolve) => {
    end = resolve;
  });
  return {
    hear(event) {
      if (event.type === "result") end(event);
      if (event.type === "turn_lost") end(new TillerError("failed", event.reason));
    },
    fail: (error) => end(error),
    result: () => ended.then((ending) => (ending instanceof Error ? Promise.reject(ending) : ending)),
  };
}
