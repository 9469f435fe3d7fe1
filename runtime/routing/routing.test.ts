import { once } from "node:events";
import { connect, createServer } from "node:net";
import { startAgent } from "@tiller/testing/agent";
import { numberedFiles, reads } from "@tiller/testing/compaction/long-task";
import { call, say, serveScript } from "@tiller/testing/script";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { caveatsOf } from "../presentation/caveats.ts";
import { classify } from "./classify.ts";

const UNSET = { TILLER_PROVIDER: "", TILLER_BASE_URL: "", TILLER_MODEL: "", TILLER_API_KEY: "" };
const limited = (seconds) => ({ status: 429, headers: { "retry-after": String(seconds) } });
const asked = ({ requests }) => requests.map(({ body }) => body.model);
const switches = (agent) => agent.all("model_routed").map(({ model, cause }) => `${model} ${cause}`);

afterEach(() => vi.restoreAllMocks());

function skipWaits(agent) {
  return vi.spyOn(agent.host.clock, "sleep").mockResolvedValue(undefined);
}

/** One key and nothing else; the preset's own URL leads to the scripted server. */
async function withOneKey(script, setup = {}) {
  const agent = await startAgent({ script, ...setup, env: { ...UNSET, DEEPSEEK_API_KEY: "scripted-key" } });
  const { fetch } = agent.host;
  agent.host.fetch = (url, init) => fetch(agent.model.url + new URL(url).pathname, init);
  skipWaits(agent);
  return agent;
}

async function withTwoProviders(first, second, more = "", setup = {}) {
  const [a, b] = [await serveScript(first), await serveScript(second)];
  const config = `model = "big"
    providers.a = { protocol = "messages", base_url = "${a.url}" }
    providers.b = { protocol = "chat", base_url = "${b.url}/v1" }
    models.big = { provider = "a", fallback = ["small"], price = { input = 1, output = 1 } }
    models.small = { provider = "b", context = 12000 }
    ${more}`;
  const agent = await startAgent({ config, env: UNSET, files: numberedFiles(3000), ...setup });
  return { agent, a, b, sleep: skipWaits(agent) };
}

test.each([
  ["light", ["Fix the typo in README.md", "Where is the parser?", "这个函数在哪里定义？", "把变量 a 重命名为 total"]],
  ["ordinary", ["Add a --json flag", "What makes the build fail?", "Rename it and implement caching", "修复登录报错"]],
  ["hard", ["Refactor the storage layer", "Explain the deadlock", "排查内存泄漏", "x ".repeat(50_000)]],
  ["continued", ["continue", "Yes, go ahead.", "好的，继续吧"]],
])("%s tasks are known in English and Chinese", (difficulty, prompts) => {
  expect(prompts.map(classify)).toEqual(prompts.map(() => difficulty));
});

test("auto picks model and effort from the task, and the ledger says why", async () => {
  const agent = await withOneKey(() => say("Done."), { options: { model: "auto" } });
  for (const prompt of ["Where is the parser?", "重构存储层", "继续"]) await agent.run(prompt);
  expect(agent.model.requests.map(({ body }) => `${body.model} ${body.reasoning_effort}`)).toEqual([
    "deepseek-flash low",
    "deepseek-v4-pro high",
    "deepseek-v4-pro high",
  ]);
  const { rows } = await agent.client.request({ type: "usage", by: "route" });
  expect(rows.map(({ key }) => key).sort()).toEqual(["a hard task", "a light task", "the same task goes on"]);
});

test("auto moves up after three failed calls", async () => {
  const failing = ["a", "b", "c"].map((path) => call("read", { path }));
  const agent = await withOneKey([...failing, say("Done.")], { options: { model: "auto" } });
  await agent.run("Show the config");
  expect(switches(agent)).toEqual(["deepseek-flash light", "deepseek-v4-pro failures"]);
  expect(asked(agent.model).slice(2)).toEqual(["deepseek-flash", "deepseek-v4-pro"]);
});

test("auto moves up when the context fills", async () => {
  const config = 'model = "auto"\nmodels.deepseek-flash.context = 16000';
  const agent = await withOneKey([...reads(12), say("Done.")], { config, files: numberedFiles(3000) });
  await agent.run("Show the config");
  expect(switches(agent)).toEqual(["deepseek-flash light", "deepseek-v4-pro context"]);
});

test("auto stays with a warm cache that is worth more than the cheaper model, until it has gone cold", async () => {
  const script = (_, index) => reads(30)[index] ?? say("Done.");
  const agent = await withOneKey(script, { options: { model: "auto" }, files: numberedFiles(6000) });
  await agent.run("Add a --json flag");
  await agent.run("Where is the parser?");
  vi.spyOn(agent.host.clock, "now").mockReturnValue(Date.now() + 3_600_000);
  await agent.run("Where is the lexer?");
  expect(switches(agent)).toEqual(["deepseek-v4-pro ordinary", "deepseek-v4-pro cache", "deepseek-flash light"]);
});

test("one key is enough for a fallback, though not for a spent quota", async () => {
  const agent = await withOneKey([limited(60), say("Done."), { status: 402 }]);
  expect(await agent.run()).toMatchObject({ status: "done" });
  expect(await agent.run()).toMatchObject({ status: "failed", reason: expect.stringContaining("Add credit") });
  expect(asked(agent.model)).toEqual(["deepseek-v4-pro", "deepseek-flash", "deepseek-v4-pro"]);
});

test.each([
  ["rate_limit", [limited(60)]],
  ["quota", [limited(86_400)]],
  ["unavailable", [{ status: 503 }, { status: 503 }, { status: 503 }]],
])("after %s another provider takes over mid-turn, with the history made to fit it", async (cause, failures) => {
  const { agent, b } = await withTwoProviders(
    [...reads(15), ...failures, say("Back.")],
    [...reads(1, 15), say("Done.")],
  );
  expect(await agent.run()).toMatchObject({ status: "done", text: "Done." });
  expect(switches(agent)).toEqual([`small ${cause}`]);
  expect(b.requests[0].results.at(-1).text).toContain("secret-14-end");
  expect(b.requests[0].raw.length / 4).toBeLessThan(12_000);
  expect(agent.all("request_finished").at(-1).request.route).toMatch(/^fallback after/);
  expect(await agent.run()).toMatchObject({ text: "Back." });
});

test("the first choice is tried again in due course", async () => {
  const { agent } = await withTwoProviders([limited(60), say("Back.")], reads(1), "routing.return_after = 0");
  expect(await agent.run()).toMatchObject({ text: "Back." });
  expect(switches(agent)).toEqual(["small rate_limit", "big return"]);
});

test("a short wait is counted down, and a long one too when the fallback is no use", async () => {
  const { agent, b, sleep } = await withTwoProviders(
    [limited(2), limited(60), limited(59), say("Done.")],
    [{ status: 401 }],
  );
  expect(await agent.run()).toMatchObject({ status: "done" });
  expect(sleep.mock.calls.map(([ms]) => ms).filter(Boolean)).toEqual([2000, 59_000]);
  expect(b.requests).toHaveLength(1);
  expect(agent.all("notice").at(-1).text).toContain("Cannot fall back on small");
});

test("a day's wait with no usable fallback stops with the reset time, and the session goes on later", async () => {
  const { agent, b } = await withTwoProviders([limited(86_400), say("Done.")], [], "", { options: { maxCost: 1 } });
  expect(await agent.run()).toMatchObject({ status: "failed", reason: expect.stringContaining("in 24 hours") });
  expect(b.requests).toEqual([]);
  expect(await agent.run("continue")).toMatchObject({ status: "done" });
});

test("a bad request is not passed on to the fallback", async () => {
  const { agent, b } = await withTwoProviders([{ status: 400 }], []);
  expect(await agent.run()).toMatchObject({ status: "failed" });
  expect(b.requests).toEqual([]);
});

test("a network outage is waited out in sight, unless the provider never answered", async () => {
  const network = { down: true, sockets: [] };
  const model = await serveScript([say("One."), say("Two.")]);
  const link = createServer((socket) => {
    if (network.down) return socket.destroy();
    network.sockets.push(socket);
    socket.pipe(connect(new URL(model.url).port, "127.0.0.1")).pipe(socket);
  });
  await once(link.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => link.close());
  const env = { TILLER_BASE_URL: `http://127.0.0.1:${link.address().port}/v1` };
  const agent = await startAgent({ env, config: 'requests.retries = 1\nroles.fast = "small"' });
  const sleep = skipWaits(agent);
  expect(await agent.run()).toMatchObject({ status: "failed" });
  network.down = false;
  await agent.run();

  network.down = true;
  for (const socket of network.sockets) socket.destroy();
  sleep.mockImplementation(async (ms) => {
    if (ms === 30_000) network.down = false;
  });
  expect(await agent.run()).toMatchObject({ status: "done", text: "Two." });
  const waits = agent.all("retrying").filter(({ reason }) => reason.includes("will carry on"));
  expect(waits.map(({ waitMs }) => waitMs / 1000)).toEqual([1, 2, 4, 8, 16, 30]);
  expect(switches(agent)).toEqual([]);
});

test("the summary names a fallback that answered, in that turn only", async () => {
  const agent = await withOneKey([limited(60), say("One."), say("Two.")]);
  expect(caveatsOf(await agent.run())).toEqual([expect.stringMatching(/fallback answered: .*deepseek-flash/)]);
  expect(caveatsOf(await agent.run())).toEqual([]);
});

test("in CI an outage is waited out for ten minutes", async () => {
  const agent = await startAgent({ script: [say("One.")], env: { CI: "true" } });
  await agent.run();
  await agent.model.close();
  const start = agent.host.clock.now();
  let waited = 0;
  vi.spyOn(agent.host.clock, "now").mockImplementation(() => start + waited);
  skipWaits(agent).mockImplementation(async (ms) => {
    waited += ms;
  });
  expect((await agent.run()).status).toBe("failed");
  expect(waited / 60_000).toBeGreaterThan(10);
  expect(waited / 60_000).toBeLessThan(15);
});
