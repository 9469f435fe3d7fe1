import fc from "fast-check";
import { expect, test } from "vitest";
import { BrokenIndex, SegmentReader, SegmentWriter, visitPostings } from "./segment.ts";

const KEYS = ["a", "é", "__proto__", '",[', ...Array.from({ length: 20 }, (_, n) => `term${n}`)];
const weights = fc
  .array(fc.tuple(fc.constantFrom(...KEYS), fc.integer({ min: 1, max: 63 })))
  .map((all) => new Map(all));
const documents = fc.array(fc.record({ terms: weights, names: weights }), { minLength: 1 });

async function written(all) {
  const writer = new SegmentWriter();
  for (const [n, tables] of all.entries()) writer.add({ ...tables, definitions: [{ n }], prose: [n], imports: [] });
  return writer.finish(() => undefined);
}

/** Every question that a segment can be asked. */
function questionsOf(bytes, shape) {
  const files = { readRange: async (_, start, length) => bytes.slice(start, start + Math.max(0, length)) };
  const reader = new SegmentReader(files, "segment", shape);
  return [
    ...KEYS.map((key) => reader.postings("terms", key)),
    ...Array.from({ length: shape.documents }, (_, n) => reader.outline(n)),
    reader.allDefinitions(),
    reader.allNames(),
  ];
}

test("a segment gives back each term's documents and weights", async () => {
  const property = fc.asyncProperty(documents, async (all) => {
    const { bytes, shape } = await written(all);
    const answers = await Promise.all(questionsOf(bytes, shape));
    for (const [at, key] of KEYS.entries()) {
      const found = [];
      visitPostings(answers[at], (document, weight) => found.push([document, weight]));
      expect(found).toEqual(all.flatMap(({ terms }, n) => (terms.has(key) ? [[n, terms.get(key)]] : [])));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a segment that was cut short or partly zeroed answers rightly, or says that it is broken", async () => {
  const damage = fc.noBias(fc.record({ at: fc.nat(1e6), zeros: fc.nat(40) }));
  const property = fc.asyncProperty(documents, damage, async (all, { at, zeros }) => {
    const { bytes, shape } = await written(all);
    const start = at % bytes.length;
    const damaged = zeros > 0 ? bytes.slice().fill(0, start, start + zeros) : bytes.slice(0, start);
    const right = await Promise.all(questionsOf(bytes, shape));
    for (const [n, answer] of (await Promise.allSettled(questionsOf(damaged, shape))).entries()) {
      if (answer.status === "rejected") expect(answer.reason).toBeInstanceOf(BrokenIndex);
      else expect(answer.value).toEqual(right[n]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
