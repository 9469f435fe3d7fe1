import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyEdits } from "./apply-edits.ts";

const edit = (file: string, old: string, now: string, all = false) =>
  Buffer.from(applyEdits(Buffer.from(file), [{ old, new: now, all }]).bytes).toString();

test.each([
  ["mixed line endings", "a\r\nb\r\nc\n", "a\nb", "a\nB", "a\r\nB\r\nc\n"],
  ["CRLF, when one line becomes two", "a\r\nb\r\n", "a", "a\nx", "a\r\nx\r\nb\r\n"],
  ["CRLF, on a last line with no ending", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["CRLF, when the text starts with a line break", "a\r\nb\r\n", "\nb", "\nx\nb", "a\r\nx\r\nb\r\n"],
  ["CRLF, when a line is removed", "a\r\nb\r\nc\r\n", "b\n", "", "a\r\nc\r\n"],
  ["LF, when the model sends CRLF", "a\nb\n", "a\r\nb", "a\r\nB", "a\nB\n"],
  ["a byte-order mark", "\ufeff\ta\n", "  a", "  b", "\ufeff\tb\n"],
  ["dollar signs as text", "a\n", "a", "$& $1 $$", "$& $1 $$\n"],
  ["trailing spaces", "a  \nb \nc\n", "a\nb\nc", "a\nB\nc", "a  \nB \nc\n"],
  ["a curly quote", "it’s x=1\n", "it's x=1", "it's x=2", "it’s x=2\n"],
  ["a straight quote", "it's x=1\n", "it’s x=1", "it’s x=2", "it's x=2\n"],
  ["a quote between two changes", "1 it’s 2\n", "1 it's 2", "new\n3 it's 4", "new\n3 it’s 4\n"],
  ["straight quotes in new code", "say “hi” now\n", 'say "hi" now', 'f("x");', 'f("x");\n'],
  ["a no-break space", "a\u00a0b = 1\n", "a b = 1", "a b = 2", "a\u00a0b = 2\n"],
  ["aligned columns", "a\t\t= 1\n", "a = 1", "a = 2", "a\t\t= 2\n"],
  [
    "tabs, at a new depth",
    "f {\n\tx()\n}\n",
    "    x()",
    "    if a {\n        x()\n    }",
    "f {\n\tif a {\n\t\tx()\n\t}\n}\n",
  ],
  [
    "tabs, for two-space text",
    "f {\n\tx\n}\n",
    "f {\n  x\n}",
    "f {\n  g {\n    x\n  }\n}",
    "f {\n\tg {\n\t\tx\n\t}\n}\n",
  ],
  ["spaces, for tabbed text", "f:\n  x\n", "f:\n\tx", "f:\n\tg:\n\t\tx", "f:\n  g:\n    x\n"],
  [
    "the depth of a block sent flush left",
    "c:\n    if a:\n        b\n",
    "if a:\n    b",
    "z\nif a:\n    b\n    d",
    "c:\n    z\n    if a:\n        b\n        d\n",
  ],
  [
    "the depth when only the first indentation is left out",
    "\tif a {\n\t\tb\n\t}\n",
    "if a {\n        b\n    }",
    "if c {\n        b\n    }\n    d",
    "\tif c {\n\t\tb\n\t}\n\td\n",
  ],
  ["line numbers out", "a\n\tb\n", "1\ta\n2\t\tb", "1\ta\n2\t\tc", "a\n\tc\n"],
  ["line breaks that were escaped twice", "a\nb\n", "a\\nb", 'a\\nf(\\"\\\\n\\")', 'a\nf("\\n")\n'],
  ["escapes that the file has", 'f("a\\nb")\n', "a\\nb", "a\\nc", 'f("a\\nc")\n'],
  ["numbers that are data", "1\ta\n2\tb\n", "2\tb", "2\tc", "1\ta\n2\tc\n"],
  ["to the exact match when a loose one exists too", "a  b\na b\n", "a b", "c", "a  b\nc\n"],
])("an edit keeps %s", (_, file, old, now, expected) => {
  expect(edit(file, old, now)).toBe(expected);
});

test("all replaces matches with either line ending", () => {
  expect(edit("a\nb\na\r\nb\r\n", "a\nb", "a\nc", true)).toBe("a\nc\na\r\nc\r\n");
});

test("a file that is not UTF-8 takes ASCII edits only", () => {
  const file = Buffer.from("x=1\n# caf\xe9\n", "latin1");
  const { bytes } = applyEdits(file, [{ old: "x=1", new: "x=2" }]);
  expect(Buffer.from(bytes).toString("latin1")).toBe("x=2\n# caf\xe9\n");
  expect(() => applyEdits(file, [{ old: "x=1", new: "x=é" }])).toThrow("not UTF-8");
});

test.each([
  ["several matches", "x\ny\nx\n", "x", "lines 1, 3"],
  ["overlapping matches", "aaa", "aa", "more than once"],
  ["several loose matches", "\tx\n\t\tx\n", "  x", "lines 1, 2"],
  ["an invented middle", "// top\nfunction f() {\n  real();\n}\n", "function f() {\n  fake();\n}", "3\t  real();"],
  ["different nesting", "if a:\n  b\nc\n", "if a:\n    b\n    c", "not in the file"],
  ["the end of a longer word", "max = 1\n", "  x = 1", "not in the file"],
  ["whitespace alone", "a\n\nb\n", " \n ", "not in the file"],
  ["LF for a lone CR, naming the cause", "a\rb\r", "a\nb", "lone CR"],
  ["empty old text", "a\n", "", "neighbouring line"],
  ["an edit that changes nothing", "new\n", "new", "as it is"],
])("refuses %s", (_, file, old, message) => {
  expect(() => edit(file, old, "new")).toThrow(message);
});

describe("for any file", () => {
  const settings = { seed: 7, numRuns: 400 };

  test("an exact edit changes no other byte", () => {
    const noise = fc.uint8Array({ maxLength: 60 }).map((bytes) => Buffer.from(bytes.filter((byte) => byte !== 64)));
    fc.assert(
      fc.property(noise, noise, fc.string(), (head, tail, now) => {
        const around = (text: string) => Buffer.concat([head, Buffer.from(text), tail]);
        expect(Buffer.from(applyEdits(around("@old@"), [{ old: "@old@", new: now }]).bytes)).toEqual(around(now));
      }),
      settings,
    );
  });

  const line = fc.record({
    depth: fc.nat(3),
    words: fc.constantFrom("it’s", "“q”", "a\u00a0b", "x  =\t1", "é—z", "plain"),
    trail: fc.constantFrom("", " ", "\t"),
    ending: fc.constantFrom("\n", "\r\n"),
  });
  const sloppy = (words: string) =>
    words.replace("’", "'").replace(/[“”]/g, '"').replace("—", "-").replace(/\s+/g, " ");

  test("a loose edit changes only what differs between old and new", () => {
    const unit = fc.constantFrom("\t", "  ", "    ");
    fc.assert(
      fc.property(fc.array(line, { minLength: 1, maxLength: 8 }), unit, unit, fc.nat(), (lines, real, sent, pick) => {
        const file = lines.map((l, n) => `${real.repeat(l.depth)}<${n}> ${l.words};${l.trail}${l.ending}`).join("");
        const old = lines.map((l, n) => `${sent.repeat(l.depth)}<${n}> ${sloppy(l.words)};`).join("\n");
        const change = (text: string) => text.replace(`<${pick % lines.length}>`, "<changed>");
        expect(edit(`top\n${file}end`, old, change(old))).toBe(`top\n${change(file)}end`);
      }),
      settings,
    );
  });

  test("a CRLF file is edited just as its LF twin is", () => {
    const text = fc.array(fc.constantFrom("a", "b", " ", "\t", "\n"), { maxLength: 8 }).map((parts) => parts.join(""));
    const crlf = (lf: string) => lf.replaceAll("\n", "\r\n");
    fc.assert(
      fc.property(text, text, text, text, (head, left, right, now) => {
        const old = `${left}@${right}`;
        const file = `${head}${old}\n`;
        expect(edit(crlf(file), old, now)).toBe(crlf(edit(file, old, now)));
      }),
      { ...settings, numRuns: 2000 },
    );
  });
});

test("an edit whose text an earlier one has replaced is told so", () => {
  const edit = { old: "port", new: "9000" };
  expect(() => applyEdits(Buffer.from("port\n"), [edit, edit])).toThrow(
    "an earlier edit in this call already replaces",
  );
});

test("a failed edit quotes the file as it is, without the earlier edits of its call", () => {
  const edits = [
    { old: "price", new: "cost" },
    { old: "return total(cost, taxes);", new: "" },
  ];
  expect(() => applyEdits(Buffer.from("return total(price, tax);\n"), edits)).toThrow("1\treturn total(price, tax);");
});
