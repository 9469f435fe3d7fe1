import fc from "fast-check";
import { expect, test } from "vitest";
import { readPage } from "./page.ts";

const inChunks = (text: string, size: number) => {
  const bytes = Buffer.from(text);
  return async (position: number) => bytes.subarray(position, position + size);
};

test("following the notes shows every line once, within the budget", async () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom("a", "é", "😀", " "), maxLength: 30 }), {
    minLength: 1,
    maxLength: 80,
    size: "max",
  });
  await fc.assert(
    fc.asyncProperty(
      lines,
      fc.integer({ min: 1, max: 99 }),
      fc.constantFrom("\n", "\r\n"),
      async (all, size, ending) => {
        const source = inChunks(all.join(ending) + ending, size);
        const rows: string[] = [];
        for (let offset = 1; offset; ) {
          const { text } = await readPage(source, { offset }, 500, String);
          expect(text.length).toBeLessThanOrEqual(500);
          offset = Number(/offset=(\d+)]$/.exec(text)?.[1]);
          rows.push(...text.split("\n").slice(0, offset ? -1 : undefined));
        }
        expect(rows).toEqual(all.map((line, index) => `${index + 1}\t${line}`));
      },
    ),
    { seed: 3, numRuns: 60 },
  );
});

test("a long line pages by column without splitting a character", async () => {
  const line = "aé😀".repeat(3000);
  let whole = "";
  for (let column = 1; column; ) {
    const { text } = await readPage(inChunks(line, 1000), { column }, 5000, String);
    whole += /[aé😀\ufffd]+/u.exec(text)?.[0];
    column = Number(/column=(\d+)/.exec(text)?.[1]);
  }
  expect(whole).toBe(line);
});

test("an offset past the end names the last line", async () => {
  await expect(readPage(inChunks("a\nb", 9), { offset: 9 }, 500, String)).rejects.toThrow("ends at line 2");
});

test.each([2, 80])("column %i of a short line hides nothing", async (column) => {
  const { text } = await readPage(inChunks("one\ntwo\n", 3), { column }, 5000, String);
  expect(text).toBe("1\tone\n2\ttwo");
});
