/** Awaited between pieces of long work. Every `sliceMs` it lets timers and keys through; it rejects after an abort. */
export type Pace = () => Promise<void>;

export function pacer(signal: AbortSignal, sliceMs: number): Pace {
  let rested = Date.now();
  return async () => {
    signal.throwIfAborted();
    if (Date.now() - rested < sliceMs) return;
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    rested = Date.now();
  };
}
