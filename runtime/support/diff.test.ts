import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffFile } from "./diff.ts";
import { encode } from "./text.ts";

const numbered = (count: number, word: string) =>
  Array.from({ length: count }, (_, n) => `${word} ${n + 1}\n`).join("");

test("a diff turns the old text into the new", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "é\n", "\n", "c"), { maxLength: 12 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, text, text, (head, old, now, tail) => {
      const [before, after] = [head + old + tail, head + now + tail];
      const diff = diffFile("f", encode(before), encode(after));
      expect(before === after ? diff.text : applyPatch(before, diff.text)).toBe(before === after ? "" : after);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a change deep in a long file has its line numbers and three lines of context", () => {
  const before = numbered(100_000, "line");
  const diff = diffFile("f", encode(before), encode(before.replace("line 70000\n", "other\n")));
  expect(diff).toMatchObject({ added: 1, removed: 1, text: expect.stringContaining("@@ -69997,7 +69997,7 @@") });
});

test("scattered changes to a long file come out as they would in a short one", () => {
  const lines = numbered(30_000, "a longer line").split(/(?<=\n)/);
  const change = fc.tuple(
    fc.nat(30_000),
    fc.constantFrom(0, 1, 2, 400),
    fc.constantFrom("", "é\n", "x\ny\n", "joined"),
  );
  const property = fc.property(fc.array(change, { minLength: 1, maxLength: 6 }), (changes) => {
    const before = lines.join("");
    const after = changes.reduce((all, [at, count, text]) => all.toSpliced(at, count, text), lines).join("");
    fc.pre(before !== after);
    const { text, added } = diffFile("f", encode(before), encode(after));
    expect(applyPatch(before, text) === after).toBe(true);
    expect(added).toBeLessThanOrEqual(2 * changes.length);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a huge rewrite is counted in full and shown in part", () => {
  const diff = diffFile("f", encode(numbered(100_000, "old")), encode(numbered(100_000, "new")));
  expect(diff).toMatchObject({ added: 100_000, removed: 100_000 });
  expect(diff.text.slice(-40)).toContain("too long to show");
});

test("new and binary files are marked", () => {
  expect(diffFile("f", undefined, encode("a\n")).text).toBe("--- /dev/null\n+++ b/f\n@@ -0,0 +1,1 @@\n+a\n");
  expect(diffFile("f", encode("a\0"), encode("b\0")).text).toBe("Binary files a/f and b/f differ\n");
});
