import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { referencePages } from "./pages.ts";

const pagesIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

function tokensOf(path, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(path, "utf8")), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

const linksOf = (path) =>
  tokensOf(path, "link", "image")
    .map(({ href }) => href)
    .filter((href) => !/^\w+:/.test(href));

const anchorsOf = (path) =>
  tokensOf(path, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("the reference pages match the code; `npm run docs` rewrites them", async () => {
  for (const [path, text] of Object.entries(await referencePages())) expect(readFileSync(path, "utf8")).toBe(text);
});

test("every link in the manual leads to a page and a heading", () => {
  const broken = [...pagesIn("."), ...pagesIn("docs")].flatMap((page) =>
    linksOf(page)
      .filter((href) => {
        const [file, anchor] = href.split("#");
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map((href) => `${page}: ${href}`),
  );
  expect(broken).toEqual([]);
});

test.each(["README.md", "README.zh-CN.md"])("%s lists every page", (readme) => {
  expect(linksOf(readme)).toEqual(expect.arrayContaining(pagesIn("docs")));
});
