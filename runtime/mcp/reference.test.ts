// biome-ignore-all lint/suspicious/noTemplateCurlyInString: server entries name variables this way
import { startAgent, toolResults } from "@tiller/testing/agent";
import { configWith, everything, serveEverything, use } from "@tiller/testing/mcp/servers";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import type { SlashContext } from "../presentation/front-end.ts";
import { listCommands, runSlash } from "../presentation/slash/table.ts";

const TRANSPORTS = {
  stdio: async () => everything,
  http: async () => ({ url: `http://127.0.0.1:${(await serveEverything("streamableHttp")).port}/mcp` }),
  sse: async () => ({ type: "sse" as const, url: `http://127.0.0.1:${(await serveEverything("sse")).port}/sse` }),
  "sse that is not named": async () => ({ url: `http://127.0.0.1:${(await serveEverything("sse")).port}/sse` }),
};

test.each(Object.entries(TRANSPORTS))(
  "the reference server's tools, images and resources reach the model over %s",
  async (_, entry) => {
    const agent = await startAgent({
      config: configWith({ ref: await entry() }),
      script: [
        use("mcp_list", { server: "ref" }),
        call("use_tool", { name: "mcp__ref__get-sum", describe: true }),
        use("mcp__ref__get-sum", { a: 2, b: "three" }),
        use("mcp__ref__get-sum", { a: 2, b: 3 }),
        use("mcp__ref__get-tiny-image"),
        use("mcp_read", { server: "ref", uri: "demo://resource/dynamic/blob/7" }),
        say("Done."),
      ],
    });
    const result = await agent.run();

    const [list, schema, refusal, sum, , resource] = toolResults(agent);
    expect(list).toContain("mcp__ref__get-sum(a, b): ");
    expect(list).toContain("resource demo://resource/dynamic/text/{resourceId}");
    expect(JSON.parse(schema ?? "").parameters.required).toEqual(["a", "b"]);
    expect(refusal).toMatch(/Bad arguments.*"b".*Send the call again/);
    expect(sum).toContain("is 5");
    expect(resource).toContain("Resource 7");
    expect(agent.model.requests.at(-1)?.raw).toContain("data:image/png;base64,iVBOR");
    expect(new Set(agent.model.requests.map(({ body }) => JSON.stringify(body.tools))).size).toBe(1);
    expect(result.beyondUndo).toEqual(['mcp__ref__get-sum {"a":2,"b":3}', "mcp__ref__get-tiny-image {}"]);
  },
);

test("a server that has forgotten the session gets a new one", async () => {
  const first = await serveEverything("streamableHttp");
  const echo = use("mcp__ref__echo", { message: "hi" });
  const agent = await startAgent({
    config: configWith({ ref: { url: `http://127.0.0.1:${first.port}/mcp` } }),
    script: [echo, say("One."), echo, say("Two.")],
  });
  await agent.run();
  await first.stop();
  await serveEverything("streamableHttp", first.port);
  await agent.run();
  expect(toolResults(agent)).toEqual(["Echo: hi", "Echo: hi"]);
});

test("a remote server that dies during a call fails it without waiting for the time limit", async () => {
  const { port, stop } = await serveEverything("streamableHttp");
  const agent = await startAgent({
    config: configWith({ ref: { url: `http://127.0.0.1:${port}/mcp` } }),
    script: [
      use("mcp__ref__trigger-long-running-operation", { duration: 600, steps: 6000 }),
      use("mcp__ref__echo", { message: "hi" }),
      say("Done."),
    ],
  });
  const turn = agent.run();
  expect((await agent.next("tool_output")).text).toBe("1 of 6000\n");
  await stop();
  await turn;
  expect(toolResults(agent)[0]).toContain("connection was lost");
  expect((await agent.send({ type: "mcp_servers" })).servers).toMatchObject([{ state: "failed" }]);
});

test("a server gets the variables that its entry names, and none of Tiller's keys", async () => {
  const env = { MODE: "${UNSET:-dev}", SERVICE_TOKEN: "${PLAIN_NAME}" };
  const agent = await startAgent({
    config: configWith({ ref: { ...everything, env } }),
    env: { PLAIN_NAME: "f00dfeed1234", OTHER: "private" },
    script: [use("mcp__ref__get-env"), say("Done.")],
  });
  await agent.run();
  const seen = JSON.parse(toolResults(agent)[0] ?? "");
  expect(seen).toMatchObject({ MODE: "dev", SERVICE_TOKEN: "[redacted:SERVICE_TOKEN]", HOME: agent.project.userHome });
  expect(Object.keys(seen).filter((name) => /^(TILLER_(?!TREE)|OTHER|PLAIN)/.test(name))).toEqual([]);
});

test("prompts become slash commands, in later sessions before the server has started", async () => {
  const first = await startAgent({ config: configWith({ ref: everything }) });
  await first.send({ type: "mcp_connect", name: "ref" });

  const agent = await startAgent({ project: first.project, script: [say("Sunny."), say("Wet.")] });
  expect(await listCommands(agent.client, agent.id)).toContainEqual(
    expect.objectContaining({ name: "ref:args-prompt", takes: "city [state]" }),
  );
  expect((await agent.send({ type: "mcp_servers" })).servers).toMatchObject([{ state: "idle" }]);
  const context = { client: agent.client, status: await agent.send({ type: "status" }) } as SlashContext;
  await expect(runSlash(context, "ref:args-prompt", "state=Ohio")).rejects.toThrow("also needs: city");
  for (const typed of ['"Santa Fe" New Mexico', "state=Utah Salt Lake City"]) {
    await runSlash(context, "ref:args-prompt", typed);
    await agent.next("result");
  }
  expect(agent.all("user_message").map(({ text }) => text)).toEqual([
    expect.stringContaining("Santa Fe, New Mexico"),
    expect.stringContaining("Salt Lake City, Utah"),
  ]);
});
