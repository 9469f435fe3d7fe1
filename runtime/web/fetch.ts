/// <reference path="./sniffer.d.ts" />
// @ts-types="../types/encoding.d.ts"
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
// @ts-types="./sniffer.d.ts"
import sniffEncoding from "html-encoding-sniffer";
import { redactorFor } from "../policy/redact.ts";
import type { WebReply } from "../ports/web.ts";
import type { Session } from "../session/session.ts";
import { type ToolContext, ToolError, type ToolOutput } from "../tools/tool.ts";
import { vettedAddresses } from "./addresses.ts";
import { markdownOf } from "./html.ts";
import { hostOf, webUrl } from "./tools.ts";
import { reach, USER_AGENT, untrusted } from "./untrusted.ts";

const MAX_BYTES = 5_000_000;
const MAX_REDIRECTS = 10;
/** Room for the wrapper and the note on how to page. */
const FRAME_CHARACTERS = 300;
const TEXT_TYPES = /^(text\/|$)|\b(json|ndjson|xml|javascript|typescript|yaml|toml|sh|sql)\b/;
const HEADERS = {
  "user-agent": USER_AGENT,
  accept: "text/markdown, text/html;q=0.9, */*;q=0.5",
  "accept-encoding": "identity",
};

interface Page {
  source: URL;
  text: string;
  cut: boolean;
}

/** Paging on reads the same copy, so that the offsets hold. */
const createLastPage = (): { url?: string; page?: Page } => ({});

async function readStart(body: AsyncIterable<Uint8Array>): Promise<Blob> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk.slice());
    size += chunk.length;
    if (size > MAX_BYTES) break;
  }
  return new Blob(chunks);
}

async function readPage(reply: WebReply, source: URL, signal: AbortSignal): Promise<Page> {
  const type = reply.header("content-type")?.toLowerCase() ?? "";
  const encoding = reply.header("content-encoding") ?? "identity";
  if (reply.status >= 300)
    throw new ToolError(
      "http",
      `${source} answered with status ${reply.status}. Check the URL, or use another source.`,
    );
  if (!TEXT_TYPES.test(type) || !(encoding === "identity" || encoding === "gzip")) {
    throw new ToolError(
      "not_text",
      `${source} is not plain text or HTML (${type}, ${encoding}). Download it with a command instead.`,
    );
  }
  const sent = await readStart(reply.body);
  // A file that is stored compressed, as on S3, comes that way whatever was asked for.
  const plain =
    encoding === "gzip" ? await readStart(sent.stream().pipeThrough(new DecompressionStream("gzip"))) : sent;
  const bytes = new Uint8Array(await plain.arrayBuffer());
  const isHtml = type.includes("html");
  const transportLayerEncodingLabel = type.match(/charset="?([\w-]+)/)?.[1];
  const charset = sniffEncoding(bytes, { xml: !isHtml, transportLayerEncodingLabel, defaultEncoding: "UTF-8" });
  const raw = legacyHookDecode(bytes, charset);
  return { source, text: isHtml ? await markdownOf(raw, source, signal) : raw, cut: bytes.length > MAX_BYTES };
}

async function download({ host, config }: Session, first: URL, signal: AbortSignal): Promise<Page> {
  const web = await host.openWeb();
  const site = (url: URL): string => hostOf(url).replace(/^www\./, "");
  for (let [url, hops] = [first, 0]; hops <= MAX_REDIRECTS; hops++) {
    const addresses = await vettedAddresses(web, url, config.web.allow_private);
    // Permission was given for one site.
    if (site(url) !== site(first))
      throw new ToolError("moved", `${first} redirects to another site. To follow it, fetch ${url}`);
    const reply = await web.get(url, { addresses, headers: HEADERS, signal });
    try {
      const location = reply.status >= 300 && reply.status < 400 && reply.header("location");
      if (!location) return await readPage(reply, url, signal);
      url = webUrl(location, url);
    } finally {
      reply.close();
    }
  }
  throw new ToolError("redirects", `${first} redirects more than ${MAX_REDIRECTS} times. Use another source.`);
}

export async function fetchPage(
  url: URL,
  offset: number,
  { session, signal, budget }: ToolContext,
): Promise<ToolOutput> {
  const last = session.service(createLastPage);
  const known = offset > 0 && last.url === url.href ? last.page : undefined;
  const page = known ?? (await reach(url.host, signal, (limited) => download(session, url, limited)));
  Object.assign(last, { url: url.href, page });

  // Before it is cut into pages, which could split a secret.
  const text = (await redactorFor(session)).redact(page.text);
  if (!text.trim())
    return { text: `${page.source} has no text; it may need JavaScript. Use another source.`, isError: true };
  if (offset >= text.length)
    throw new ToolError("past_end", `The page has ${text.length} characters. Use a smaller offset.`);
  const end = Math.min(
    text.length,
    offset + Math.max(FRAME_CHARACTERS, budget - FRAME_CHARACTERS - page.source.href.length),
  );
  const more = end < text.length ? `\n[Up to character ${end} of ${text.length}. Go on with offset ${end}.]` : "";
  const cut = page.cut && !more ? "\n[The page was cut at 5 MB.]" : "";
  return {
    text: untrusted(page.source.href, text.slice(offset, end).toWellFormed()) + more + cut,
    details: { summary: `${end - offset} of ${text.length} characters` },
  };
}
