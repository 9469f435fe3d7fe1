/** The longest delay that a timer can hold. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
export const LATE = Symbol("late");

/** Calls `stop` if the signal has aborted or aborts during the work, which must then settle by itself. */
export function stopOnAbort<T>(work: Promise<T>, signal: AbortSignal | undefined, stop: () => void): Promise<T> {
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  return work.finally(() => signal?.removeEventListener("abort", stop));
}

/** Rejects with the signal's reason as soon as it aborts. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    stopOnAbort(work, signal, () => reject(signal?.reason)).then(resolve, reject);
  });
}

/** Like `unlessAborted`, but it also stops waiting after `ms`. */
export function within<T>(work: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | typeof LATE> {
  let timer: ReturnType<typeof setTimeout>;
  const late = new Promise<typeof LATE>((resolve) => {
    timer = setTimeout(resolve, ms, LATE);
  });
  return unlessAborted(Promise.race([work, late]), signal).finally(() => clearTimeout(timer));
}
