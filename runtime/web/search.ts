import * as z from "zod";
import { plural } from "../support/text.ts";
import { type ToolContext, ToolError, type ToolOutput } from "../tools/tool.ts";
import { parseHtml, textOf } from "./html.ts";
import { reach, USER_AGENT, untrusted } from "./untrusted.ts";

const MOST_RESULTS = 10;

interface Hit {
  title: string;
  url: string;
  description?: string | undefined;
}

interface Service {
  url: string;
  parameters(query: string): Record<string, string>;
  headers: Record<string, string>;
  read(status: number, body: string, signal: AbortSignal): Promise<Hit[]>;
}

/** Results link through a redirector, and advertisements through y.js. */
function destination(href: string): string | undefined {
  const url = new URL(href, "https://duckduckgo.com");
  const target = url.searchParams.get("uddg") ?? url.href;
  return target.includes("duckduckgo.com/y.js") ? undefined : target;
}

const duckDuckGo: Service = {
  url: "https://html.duckduckgo.com/html/",
  // A word such as !important is a "bang", which sends the query on to another site. So is a leading backslash.
  parameters: (query) => ({ q: query.replace(/(?<!\S)![^\s"]*|^\\[^\s"]*/g, '"$&"') }),
  headers: {},
  async read(status, body, signal) {
    const page = await parseHtml(body, signal);
    const hits = Array.from(page.querySelectorAll("a.result__a")).flatMap((link) => {
      const url = destination(link.getAttribute("href") ?? "");
      return url
        ? [
            {
              title: textOf(link),
              url,
              description: textOf(link.closest(".result")?.querySelector(".result__snippet")),
            },
          ]
        : [];
    });
    // Only a page that says so is an empty result: a challenge or a network's filter can answer 200 too.
    if (hits.length > 0 || (status === 200 && page.querySelector('[class*="no-result"]'))) return hits;
    throw new ToolError(
      "blocked",
      `DuckDuckGo blocked the search (status ${status}), so this says nothing about what exists. A block lasts tens of minutes: ` +
        "do not retry. Fetch a URL you know, or tell the user that BRAVE_API_KEY avoids it.",
    );
  },
};

const braveReply = z.object({
  web: z
    .object({ results: z.array(z.object({ title: z.string(), url: z.string(), description: z.string().optional() })) })
    .nullish(),
});

/** It answers 422 both to a bad key and to a query that is too long. */
function braveRemedy(status: number, body: string): string {
  if (status === 429) return "Its rate or quota is used up; wait before the next search";
  if (status >= 500) return "It is having trouble; try again later";
  const badQuery = status === 422 && !/token/i.test(body);
  return badQuery ? "Keep the query within 400 characters and 50 words" : "Tell the user to check BRAVE_API_KEY";
}

function brave(key: string): Service {
  return {
    url: "https://api.search.brave.com/res/v1/web/search",
    parameters: (q) => ({ q, count: String(MOST_RESULTS), text_decorations: "false" }),
    headers: { accept: "application/json", "x-subscription-token": key },
    async read(status, body) {
      if (status === 200) return braveReply.parse(JSON.parse(body)).web?.results ?? [];
      const remedy = braveRemedy(status, body);
      throw new ToolError("blocked", `Brave refused the search (status ${status}). ${remedy}.`);
    },
  };
}

export async function searchWeb(
  query: string,
  { session: { host, config }, signal }: ToolContext,
): Promise<ToolOutput> {
  const key = host.env.BRAVE_API_KEY?.trim();
  const service = key ? brave(key) : duckDuckGo;
  const url = new URL(config.web.search_url ?? service.url);
  for (const [name, value] of Object.entries(service.parameters(query))) url.searchParams.set(name, value);
  const found = await reach(url.host, signal, async (limited) => {
    const response = await host.fetch(url, {
      headers: { "user-agent": USER_AGENT, ...service.headers },
      signal: limited,
    });
    return service.read(response.status, await response.text(), limited);
  });
  const hits = found.slice(0, MOST_RESULTS);
  const list = hits.map((hit) => [hit.title, hit.url, hit.description].filter(Boolean).join("\n")).join("\n\n");
  return {
    text: hits.length > 0 ? untrusted(url.host, list) : "The search found nothing. Try other words.",
    details: { summary: plural(hits.length, "result") },
  };
}
