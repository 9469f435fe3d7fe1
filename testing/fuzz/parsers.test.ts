import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isRefusal, PARSERS } from "./parsers.ts";

// FUZZ_SEED and FUZZ_SCALE explore further.
const seed = Number(process.env.FUZZ_SEED ?? 1);
const scale = Number(process.env.FUZZ_SCALE ?? 1);

/** Work is measured in the processor's time, which a busy machine does not stretch. */
async function millisecondsOf(work) {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

describe.each(Object.entries(PARSERS))("%s", (_, { pieces, parse, hardest = [] }) => {
  const piece = fc.noBias(fc.constantFrom(...pieces));
  const joined = (part, minLength, maxLength) =>
    fc.array(part, { minLength, maxLength, size: "max" }).map((parts) => parts.join(""));

  async function takeOrRefuse(text) {
    try {
      await parse(text);
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }

  test("whatever comes is taken or refused with a reason", async () => {
    const part = fc.oneof({ weight: 12, arbitrary: piece }, fc.string({ unit: "binary", maxLength: 2 }));
    await fc.assert(fc.asyncProperty(joined(part, 0, 14), takeOrRefuse), { seed, numRuns: 150 * scale });
  });

  test("repetition makes the work grow no faster than the text", async () => {
    const drawn = fc.sample(fc.tuple(joined(piece, 0, 2), joined(piece, 1, 2)), { seed, numRuns: 6 * scale });
    for (const [start, repeated] of [...hardest, ...drawn]) {
      let shorter = 0;
      for (const length of [40, 400, 4000, 40_000]) {
        const spent = await millisecondsOf(() => takeOrRefuse(`${start}${repeated.repeat(length / repeated.length)}x`));
        // Ten times the text may take thirty times as long. Less than a second may be the compiler's or the collector's.
        expect(spent, JSON.stringify([start, repeated, length])).toBeLessThan(Math.max(1000, 30 * shorter));
        shorter = spent;
      }
    }
  });
});
