import { getEventListeners } from "node:events";
import { expect, test, vi } from "vitest";
import { LATE, stopOnAbort, unlessAborted, within } from "./abort.ts";

const never = () => new Promise(() => undefined);

test("a signal that aborted earlier stops the work too", async () => {
  const stop = vi.fn();
  expect(await stopOnAbort(Promise.resolve("ended"), AbortSignal.abort(), stop)).toBe("ended");
  expect(stop).toHaveBeenCalledOnce();
  await expect(unlessAborted(never(), AbortSignal.abort("earlier"))).rejects.toBe("earlier");
});

test("an abort ends the wait for work that never settles", async () => {
  const controller = new AbortController();
  const waiting = within(never(), 3_600_000, controller.signal);
  controller.abort("stopped");
  await expect(waiting).rejects.toBe("stopped");
});

test("a long-lived signal keeps no listener, however a wait ends", async () => {
  const { signal } = new AbortController();
  expect(await within(Promise.resolve("done"), 3_600_000, signal)).toBe("done");
  expect(await within(never(), 1, signal)).toBe(LATE);
  await expect(unlessAborted(Promise.reject("failed"), signal)).rejects.toBe("failed");
  expect(getEventListeners(signal, "abort")).toEqual([]);
});
