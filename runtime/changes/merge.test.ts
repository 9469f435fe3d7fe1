import fc from "fast-check";
import { expect, test } from "vitest";
import { hunksOf, withoutHunks } from "../support/hunks.ts";
import { merge } from "./merge.ts";

const bytes = (text) => Buffer.from(text, "latin1");
const merged = (...sides: [string, string, string]) => {
  const result = merge(...(sides.map(bytes) as [Buffer, Buffer, Buffer]));
  return result && Buffer.from(result).toString("latin1");
};

test.each([
  ["neighbouring lines", "A\nb\n", "a\nb\n", "A\nB\n", "a\nB\n"],
  ["a line added just after", "A\n", "a\n", "A\nmine\n", "a\nmine\n"],
  ["text added after a last line with no ending", "A", "a", "A\nmine", "a\nmine"],
  ["bytes that are not UTF-8", "A\n\xe9\n", "a\n\xe9\n", "A\n\xe9\xff\n", "a\n\xe9\xff\n"],
  ["a file since saved with CRLF", "A\nb\n", "a\nb\n", "A\r\nB\r\n", "a\r\nB\r\n"],
  ["a file since given a byte-order mark", "A\nb\n", "a\nb\n", "\xef\xbb\xbfA\nB\n", "\xef\xbb\xbfa\nB\n"],
  ["the same change made by hand", "A\nb\nc\n", "a\nb\nc\n", "a\nb\nC\n", "a\nb\nC\n"],
])("merges %s", (_, base, wanted, current, result) => {
  expect(merged(base, wanted, current)).toBe(result);
});

test.each([
  ["the same line", "A\n", "a\n", "A!\n"],
  ["a line added inside what is taken out", "A\nB\n", "", "A\nmine\nB\n"],
  ["two additions in one place", "a\nc\n", "a\nb\nc\n", "a\nmine\nc\n"],
  ["binary content", "\0\nA\nb\n", "\0\na\nb\n", "\0\nA\nB\n"],
])("refuses %s", (_, base, wanted, current) => {
  expect(merged(base, wanted, current)).toBeUndefined();
});

test("changes to different lines are always both kept", () => {
  const fates = fc.array(fc.constantFrom("keep", "agent edits", "agent adds", "user edits", "user adds"), {
    maxLength: 30,
  });
  const holds = (all) => {
    const text = (agent, user) =>
      all
        .map((fate, at) => {
          const [who, what] = fate.split(" ");
          const active = who === "agent" ? agent : user;
          return what === "adds"
            ? `${active ? `${fate} ${at}\n` : ""}anchor ${at}\nanchor ${at}b\n`
            : `${active ? fate : "keep"} ${at}\nx\n`;
        })
        .join("");
    expect(merged(text(true, false), text(false, false), text(true, true))).toBe(text(false, true));
  };
  fc.assert(fc.property(fates, holds), { seed: 7, numRuns: 300 });
});

test("a change without any of its hunks is the old text, and with all of them the new", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "\n", "c\r\n", "\xff\n", "d", "same\n".repeat(8)))
    .map((parts) => bytes(parts.join("")));
  const holds = (before, after) => {
    const numbers = hunksOf(before, after).map((_, index) => index + 1);
    expect(Buffer.from(withoutHunks(before, after, numbers))).toEqual(before);
    expect(Buffer.from(withoutHunks(before, after, []))).toEqual(after);
  };
  fc.assert(fc.property(text, text, holds), { seed: 7, numRuns: 300 });
});
