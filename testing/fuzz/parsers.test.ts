import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ANSWERS } from "./answers.ts";
import { isRefusal, PARSERS } from "./parsers.ts";

// `npm run test:fuzz` is the thorough run, and the only one that takes times. FUZZ_SEED picks other inputs.
const thorough = process.env.npm_lifecycle_event === "test:fuzz";
const seed = Number(process.env.FUZZ_SEED ?? 1);
const scale = thorough ? 10 : 1;

async function millisecondsOf(work) {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

describe.each(Object.entries({ ...PARSERS, ...ANSWERS }))("%s", (_, { pieces, parse, hardest = [] }) => {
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

  test("a long repetition is taken or refused too", async () => {
    const drawn = fc.sample(fc.tuple(joined(piece, 0, 2), joined(piece, 1, 2)), { seed, numRuns: 6 * scale });
    for (const [start, repeated] of [...hardest, ...drawn]) {
      let shorter = 0;
      for (const length of [40, 400, 4000, 40_000]) {
        const spent = await millisecondsOf(() => takeOrRefuse(`${start}${repeated.repeat(length / repeated.length)}x`));
        // Ten times the text may take thirty times as long. Less than a second may be the compiler's or the collector's.
        if (thorough)
          expect(spent, JSON.stringify([start, repeated, length])).toBeLessThan(Math.max(1000, 30 * shorter));
        shorter = spent;
      }
    }
  });
});
