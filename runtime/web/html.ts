/// <reference path="./domino.d.ts" />

import domino from "@mixmark-io/domino";
import TurndownService from "turndown";
import { fenced } from "../support/markdown.ts";
import { type Pace, pacer } from "../support/pacer.ts";
import { ToolError } from "../tools/tool.ts";

// Parsing and converting cost the product of these two.
const MAX_TAGS = 200_000;
const MAX_DEPTH = 400;

const STEPS_AT_ONCE = 1000;
const NODES_AT_ONCE = 200;
const MOST_SIBLINGS = 2000;
const WORK_MS = 15;

const BLANKS = /\s{200,}/g;
const PLAIN_NAME = /^[a-z][a-z\d-]*$/i;
const WRAPPER = /^(ARTICLE|DIV|MAIN|SECTION)$/;
const BLOCK = /^(BLOCKQUOTE|DL|H[1-6]|OL|P|PRE|TABLE|UL)$/;
const FURNITURE = /^(script|style|noscript|template|svg|iframe|nav|dialog|button|select)$/;

function tooComplex(): ToolError {
  return new ToolError(
    "too_complex",
    `The page has over ${MAX_TAGS} elements, or nests them over ${MAX_DEPTH} deep. Look for a smaller page or a plain-text form.`,
  );
}

/** How deep the parser stands. It adds to the end of the document, or before an open table what does not belong in one. */
function openDepth({ lastChild: last }: Node): number {
  if (!last) return 0;
  const stray = last.nodeName === "TABLE" && last.previousSibling;
  return 1 + Math.max(openDepth(last), stray ? openDepth(stray) : 0);
}

export async function parseHtml(html: string, signal: AbortSignal): Promise<Document> {
  if ((html.match(/<[a-z]/gi)?.length ?? 0) > MAX_TAGS) throw tooComplex();
  const pace = pacer(signal, WORK_MS);
  const parser = domino.createIncrementalHTMLParser();
  parser.end(html);
  let steps = 0;
  while (parser.process(() => ++steps % STEPS_AT_ONCE === 0)) {
    if (openDepth(parser.document()) > MAX_DEPTH) throw tooComplex();
    await pace();
  }
  return parser.document();
}

export function textOf(node: Node | null | undefined): string {
  return (node?.textContent ?? "").replace(/\s+/g, " ").trim();
}

function converter(base: URL): TurndownService {
  const service = new TurndownService({ headingStyle: "atx", bulletListMarker: "-" });
  // The reader is a model, which escapes would only mislead about names such as snake_case.
  service.escape = (text) => text;
  return service
    .addRule("code", {
      filter: "pre",
      replacement: (_, node) =>
        `\n\n${fenced(node.textContent ?? "", node.outerHTML.slice(0, 300).match(/language-(\w+)/)?.[1] ?? "")}\n\n`,
    })
    .addRule("link", {
      filter: "a",
      replacement(text, node) {
        const href = node.getAttribute("href") ?? "#";
        const leadsAway = text.trim() && !/^(#|javascript:|data:)/i.test(href) && URL.canParse(href, base);
        return leadsAway ? `[${text.trim()}](${new URL(href, base)})` : text;
      },
    })
    .addRule("break", { filter: "br", replacement: () => "\n" })
    .addRule("image", { filter: "img", replacement: (_, node) => node.getAttribute("alt") ?? "" })
    .addRule("cell", { filter: ["td", "th"], replacement: (text) => ` ${text.trim().replace(/\s+/g, " ")} |` })
    .addRule("row", { filter: "tr", replacement: (cells) => `\n|${cells}` })
    .addRule("rows", { filter: ["thead", "tbody", "tfoot"], replacement: (rows) => rows });
}

function isFurniture(element: Element): boolean {
  return (
    FURNITURE.test(element.localName) ||
    element.hasAttribute("hidden") ||
    element.getAttribute("aria-hidden") === "true" ||
    element.getAttribute("role") === "navigation" ||
    (/^(footer|aside)$/.test(element.localName) && element.parentElement?.localName === "body")
  );
}

/** Converting takes time that grows with the square of a run of blanks, and of the number of siblings. */
function thinOut(parent: Element): void {
  let siblings = 0;
  for (let node = parent.firstChild; node; node = node.nextSibling, siblings++) {
    if (node.nodeName === "#text") node.nodeValue = (node.nodeValue ?? "").replace(BLANKS, (run) => run.slice(0, 200));
  }
  // Groups would cost a list its numbers.
  if (siblings <= MOST_SIBLINGS || parent.nodeName === "OL") return;
  const name = WRAPPER.test(parent.nodeName) || parent.nodeName === "BODY" ? "div" : "span";
  const groups: Element[] = [];
  for (let [node, count] = [parent.firstChild, 0]; node; node = parent.firstChild) {
    if (count++ % NODES_AT_ONCE === 0) groups.push(parent.ownerDocument.createElement(name));
    groups.at(-1)?.appendChild(node);
  }
  for (const group of groups) parent.appendChild(group);
}

/** Not `replaceWith`: given no nodes, domino's loses the siblings or leaves them in an endless ring. */
function unwrap(parent: Element, element: Element): void {
  while (element.firstChild) parent.insertBefore(element.firstChild, element);
  element.remove();
}

/** The main part, or else the body, cleared of furniture. One walk, since a selector query cannot pause. */
async function contentOf(document: Document, pace: Pace): Promise<Element | null> {
  const mains: Element[] = [];
  async function clear(parent: Element): Promise<void> {
    if (parent.localName === "main" || parent.getAttribute("role") === "main") mains.push(parent);
    await pace();
    for (let element = parent.firstElementChild; element; ) {
      const next = element.nextElementSibling;
      if (isFurniture(element)) element.remove();
      else {
        await clear(element);
        // Text such as a<b*c parses as an element that cannot be copied, and converting copies it.
        if (!PLAIN_NAME.test(element.localName)) unwrap(parent, element);
      }
      element = next;
    }
    thinOut(parent);
  }
  await clear(document.documentElement);
  return mains.find(textOf) ?? document.body;
}

/** Empties `parent` into small elements, parted only where Markdown has a blank line anyway. */
function* piecesOf(parent: Element): Generator<HTMLElement> {
  const fresh = (): HTMLElement => parent.ownerDocument.createElement("div");
  let [piece, size] = [fresh(), 0];
  for (let node = parent.firstChild; node; node = parent.firstChild) {
    const wraps = WRAPPER.test(node.nodeName);
    if (wraps) node.remove();
    else piece.appendChild(node);
    if (wraps || (++size >= NODES_AT_ONCE && BLOCK.test(node.nodeName))) {
      yield piece;
      [piece, size] = [fresh(), 0];
    }
    if (wraps) yield* piecesOf(node as Element);
  }
  yield piece;
}

/** The page's own content, without its menus and scripts. Empty when it has none but a title. */
export async function markdownOf(html: string, url: URL, signal: AbortSignal): Promise<string> {
  const document = await parseHtml(html, signal);
  const title = textOf(document.head.querySelector("title"));
  const base = document.head.querySelector("base[href]")?.getAttribute("href") ?? "";
  const pace = pacer(signal, WORK_MS);
  const content = await contentOf(document, pace);
  const service = converter(URL.canParse(base, url) ? new URL(base, url) : url);
  const parts: string[] = [];
  for (const piece of content ? piecesOf(content) : []) {
    if (piece.firstChild) parts.push(service.turndown(piece));
    await pace();
  }
  const text = parts.filter(Boolean).join("\n\n");
  return title && text && !text.startsWith("# ") ? `# ${title}\n\n${text}` : text;
}
