export type Serial = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs work one piece at a time, in order. A failure goes to its own caller and holds up nobody else. */
export function serial(): Serial {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = Promise.allSettled([result]);
    return result;
  };
}
