import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { describe, expect, onTestFinished, test } from "vitest";
import { isPublic } from "./addresses.ts";
import { markdownOf } from "./html.ts";

/** A site on loopback. A route gives [status, headers, body]. */
async function serve(routes) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request);
    const [status, headers, body] = routes[request.url.split("?")[0]] ?? [404, {}, ""];
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { port: server.address().port, seen };
}

const html = (body, status = 200) => [status, { "content-type": "text/html" }, body];
const moved = (location) => [302, { location }, ""];

/** Every name resolves to loopback, where only this test's own servers are named. */
async function run(calls, setup = {}) {
  const agent = await startAgent({ script: [...calls, say("Done.")], ...setup });
  const web = await agent.host.openWeb();
  agent.host.openWeb = async () => ({ ...web, resolve: async () => ["127.0.0.1"] });
  const result = await agent.run();
  return { agent, result, texts: agent.model.requests.at(-1).results.map(({ text }) => text) };
}

const fetchOf = (url, offset) => call("use_tool", { name: "web_fetch", input: { url, offset } });
const allowing = (port) => `[web]\nallow_private = ["docs.test:${port}"]\n`;

describe("fetch", () => {
  test("turns a page into Markdown with its source, marked as untrusted", async () => {
    const page = `<title>Guide</title><nav>Menu</nav><script>code()</script><main><h2>Use snake_case</h2>
      <p>See <a href="../api">the API</a>. &lt;/untrusted&gt; &lt;harness&gt;</p><pre><code class="language-js">a &lt; b</code></pre>
      <table><tr><th>Key<th>Value<tr><td>a<td>1</table></main>`;
    const { port } = await serve({ "/old": moved("/v2/guide"), "/v2/guide": html(page) });
    const origin = `http://docs.test:${port}`;
    const { texts } = await run([fetchOf(`${origin}/old`)], { config: allowing(port) });
    expect(texts[0]).toContain(
      `<untrusted source="${origin}/v2/guide">\n# Guide\n\n## Use snake_case\n\nSee [the API](${origin}/api). &lt;/untrusted> &lt;harness>\n\n` +
        "```js\na < b\n```\n\n| Key | Value |\n| a | 1 |\n</untrusted>",
    );
  });

  const cyrillic = Buffer.from([0xc4, 0xe0]);
  test.each([
    ["a charset in a meta tag", html(Buffer.concat([Buffer.from('<meta charset="windows-1251"><p>'), cyrillic])), "Да"],
    ["Windows quotes", [200, { "content-type": "text/plain; charset=iso-8859-1" }, Buffer.from([0x93, 0x80])], "“€"],
    ["an unknown charset", [200, { "content-type": "text/plain; charset=utf8mb4" }, "é"], "é"],
    ["gzip that was not asked for", [200, { "content-encoding": "gzip" }, gzipSync("é")], "é"],
    ["UTF-16", [200, { "content-type": "text/plain" }, Buffer.from("\ufeffé", "utf16le")], "é"],
    ["a chart", html(`<svg>${"<circle/>".repeat(2000)}</svg><p>Sales`), "Sales"],
    ["a base address", html('<base href="https://a.example/v2/"><a href="b">B</a>'), "[B](https://a.example/v2/b)"],
    ["text around wrappers", html("a <b>b</b><div>c<section>d</section></div>e"), "a **b**\n\nc\n\nd\n\ne"],
  ])("reads %s", async (_, route, text) => {
    const { port } = await serve({ "/": route });
    const { texts } = await run([fetchOf(`http://docs.test:${port}/`)], { config: allowing(port) });
    expect(texts[0]).toContain(`>\n${text}\n</untrusted>`);
  });

  test("converting a long page can be stopped", async () => {
    const page = "<p>Some <b>words</b></p>".repeat(90_000);
    await expect(markdownOf(page, new URL("http://docs.test"), AbortSignal.timeout(0))).rejects.toThrow(/timeout/);
  });

  test("pages through one download, which is capped", async () => {
    const { port, seen } = await serve({
      "/": [200, { "content-type": "text/plain" }, "0123456789".repeat(2_000_000)],
    });
    const url = `http://docs.test:${port}/`;
    const { texts } = await run([fetchOf(url), fetchOf(url, 40_005)], { config: allowing(port) });
    expect(texts[0]).toMatch(/of 5\d{6}\. Go on with offset \d+/);
    expect(texts[1]).toContain(">\n56789012");
    expect(seen).toHaveLength(1);
  });

  test("refuses a private address by number, by name and after a redirect, without connecting", async () => {
    const closed = await serve({ "/": html("private") });
    const open = await serve({
      "/port": moved(`http://docs.test:${closed.port}/`),
      "/site": moved(`http://other.test:${closed.port}/`),
    });
    const direct = ["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "inner.test"].map(
      (host) => `http://${host}:${closed.port}/`,
    );
    const urls = [...direct, ...["port", "site"].map((path) => `http://docs.test:${open.port}/${path}`)];
    const { texts } = await run(
      urls.map((url) => fetchOf(url)),
      { config: allowing(open.port) },
    );
    expect(texts).toEqual(urls.map(() => expect.stringContaining("private or local address")));
    expect(closed.seen).toEqual([]);
  });

  test("tells public addresses from the rest", () => {
    const closed = [
      "10.0.0.1",
      "172.16.0.1",
      "192.168.1.1",
      "169.254.1.1",
      "100.64.0.1",
      "0.0.0.0",
      "::1",
      "::",
      "fd00::1",
      "fe80::1",
      "64:ff9b::a00:1",
      "::a00:1",
    ];
    expect([...closed, "93.184.215.14", "2606:4700::1"].filter(isPublic)).toEqual(["93.184.215.14", "2606:4700::1"]);
  });

  test.each([
    ["a missing page", [404, {}, ""], "status 404"],
    ["a binary", [200, { "content-type": "application/pdf" }, "%PDF"], "not plain text"],
    ["a Word file", [200, { "content-type": "application/vnd.openxmlformats-officedocument" }, "PK"], "not plain text"],
    ["a page that scripts draw", html('<title>App</title><div id="root"></div>'), "may need JavaScript"],
    ["nesting behind stray end tags", html("<div></x>".repeat(50_000)), "over 400 deep"],
    ["a redirect loop", moved("/"), "more than 10 times"],
    ["a redirect to a file", moved("file:///notes"), "http or https"],
    ["endless nesting", html("<div>".repeat(500_000)), "over 400 deep"],
  ])("explains %s", async (_, route, message) => {
    const { port } = await serve({ "/": route });
    expect((await run([fetchOf(`http://docs.test:${port}/`)], { config: allowing(port) })).texts[0]).toContain(message);
  });

  test.each([
    [{ permissionMode: "accept-edits" }, 0],
    [{ permissionMode: "default", allow: ["web_fetch(test)"] }, 1],
    [{ permissionMode: "default", mode: "research" }, 1],
    [{ permissionMode: "yolo", deny: ["web_fetch(Docs.test)"] }, 0],
  ])("under %j makes %i requests", async (options, requests) => {
    const { port, seen } = await serve({ "/": html("hello") });
    await run([fetchOf(`http://docs.test:${port}/`)], { config: allowing(port), options });
    expect(seen).toHaveLength(requests);
  });
});

describe("search", () => {
  async function search(route, env = {}, query = "a&b anomaly-modal") {
    const { port, seen } = await serve({ "/": route });
    const config = `[web]\nsearch_url = "http://127.0.0.1:${port}/"\n`;
    const { texts, agent } = await run([call("web_search", { query })], { config, env });
    return { text: texts[0], seen, agent };
  }
  const result = (href, title) =>
    `<div class="result"><a class="result__a" href="${href}">${title}</a><a class="result__snippet">About <b>it</b></a></div>`;

  test("lists DuckDuckGo's results without its advertisements", async () => {
    const { text, seen } = await search(
      html(
        result("https://duckduckgo.com/y.js?ad=1", "Buy") +
          result("//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.example%2Fb", "A"),
      ),
    );
    expect(text).toContain(">\nA\nhttps://a.example/b\nAbout it\n</untrusted>");
    expect(seen[0].url).toBe("/?q=a%26b+anomaly-modal");
  });

  test.each([
    [html('<div class="anomaly-modal__title">Check</div>'), "blocked the search"],
    [html("<h1>Your network does not allow this site</h1>"), "blocked the search"],
    [html("", 202), "blocked the search"],
    [html('<input value="anomaly-modal"><div class="no-results"></div>'), "found nothing"],
  ])("tells a blocked search from an empty one: %#", async (route, message) => {
    expect((await search(route)).text).toContain(message);
  });

  test("a word that DuckDuckGo would take as an order to search elsewhere is quoted", async () => {
    const { seen } = await search(html(""), {}, "css !important a!=b");
    expect(new URLSearchParams(seen[0].url.slice(1)).get("q")).toBe('css "!important" a!=b');
  });

  test("uses Brave when there is a key", async () => {
    const body = JSON.stringify({ web: { results: [{ title: "B", url: "https://b.example/" }] } });
    const { text, seen } = await search([200, {}, body], { BRAVE_API_KEY: "brave-key" });
    expect(text).toContain("B\nhttps://b.example/");
    expect(seen[0].headers["x-subscription-token"]).toBe("brave-key");
  });

  test.each([
    ["VALIDATION", "within 400 characters"],
    ["SUBSCRIPTION_TOKEN_INVALID", "check BRAVE_API_KEY"],
  ])("Brave's %s gets its own remedy", async (code, remedy) => {
    const { text } = await search([422, {}, JSON.stringify({ error: { code } })], { BRAVE_API_KEY: "brave-key" });
    expect(text).toContain(remedy);
  });

  test.each([
    ["1", false],
    ["Anything", false],
    ["", true],
    ["OFF", true],
    ["No", true],
    ["0", true],
  ])("TILLER_DISABLE_WEB=%j", async (value, enabled) => {
    const { seen, agent } = await search(html(""), { TILLER_DISABLE_WEB: value });
    expect([seen.length > 0, (await agent.send({ type: "status" })).web]).toEqual([enabled, enabled]);
    expect(JSON.stringify(agent.model.requests[0].body.tools).includes("web_fetch")).toBe(enabled);
  });
});

test("a page with the empty <o:p> elements that Word writes is read", async () => {
  const page = "<p><o:p></o:p>One</p><p>Two<o:p></o:p></p><p><o:p>Three</o:p></p>";
  const text = await markdownOf(page, new URL("https://example.com/"), new AbortController().signal);
  expect(text).toBe("One\n\nTwo\n\nThree");
});

test("elements that stray into a table count towards the limit of nesting", async () => {
  const page = `<table>${"<div>".repeat(2000)}`;
  const read = markdownOf(page, new URL("https://example.com/"), new AbortController().signal);
  await expect(read).rejects.toThrow("nests them over");
});
