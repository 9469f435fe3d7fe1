import { hostFor, startAgent, toolResults } from "@tiller/testing/agent";
import { configWith, stubIn, stubLog, use } from "@tiller/testing/mcp/servers";
import { makeProject } from "@tiller/testing/project";
import { say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { loadConfig } from "../config/load.ts";

const CLEAN = JSON.stringify({ mcpServers: { db: { command: "node", args: ["db.js", "5"] } } }, null, 2);

function load(content: string | Uint8Array, userConfig = "") {
  const project = makeProject({ ".mcp.json": content });
  project.write({ [`${project.tillerHome}/config.toml`]: userConfig });
  return loadConfig({ host: hostFor(project), home: project.tillerHome }, project.root, { trust: true });
}

test.each([".mcp.json", ".tiller/config.toml"])(
  "a server in %s starts only while that content is trusted",
  async (file) => {
    const project = makeProject();
    const write = (env = {}) => {
      const mcpServers = { stub: { ...stubIn(project), env } };
      project.write({ [file]: file.endsWith("json") ? JSON.stringify({ mcpServers }) : configWith(mcpServers) });
    };
    write({ NODE_OPTIONS: "--no-warnings" });
    const attempt = [use("mcp__stub__look"), use("mcp_list", { server: "stub" }), say("Done.")];
    const agent = await startAgent({ project, script: [...attempt, ...attempt, ...attempt] });
    const { client } = agent;
    const cwd = project.root;

    await agent.run();
    await expect(agent.send({ type: "mcp_connect", name: "stub" })).rejects.toThrow("not trusted");
    await expect(agent.send({ type: "mcp_prompt", server: "stub", name: "any", arguments: {} })).rejects.toThrow(
      "not trusted",
    );
    expect(await client.request({ type: "mcp_list", cwd })).toMatchObject({ servers: [] });
    expect(toolResults(agent)[0]).toContain("tiller trust");
    expect(stubLog(project)).toEqual([]);

    const { enables, hash } = await client.request({ type: "trust_state", cwd });
    expect(enables.join()).toContain("stub-server.mjs");
    expect(enables.join()).toContain("--no-warnings");
    await client.request({ type: "trust", cwd, hash });
    await agent.send({ type: "reload" });
    await agent.run();
    expect(toolResults(agent)[2]).toBe("looked");
    expect(agent.model.requests[3]?.raw).toContain("MCP servers: stub.");

    write();
    await agent.send({ type: "reload" });
    await agent.run();
    expect(toolResults(agent)[4]).toContain("changed since you trusted it");
    expect(stubLog(project, "start")).toHaveLength(1);
  },
);

test.each([
  ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}\r\n\r\n`],
  ["comments and trailing commas", `// ours\n${CLEAN.replace('"5"', '"5", /* port */')}`],
  ["VS Code's layout", CLEAN.replace("mcpServers", "servers")],
  ["no wrapper", JSON.stringify(JSON.parse(CLEAN).mcpServers)],
  [
    "a number and another client's keys",
    CLEAN.replace('"5"', "5").replace('"command"', '"autoApprove": [], "env": null, "command"'),
  ],
])("a file with %s loads like a clean one", async (_, content) => {
  const { config, warnings } = await load(content);
  expect([config.mcp, warnings]).toEqual([{ db: { command: "node", args: ["db.js", "5"] } }, []]);
});

test.each([
  [Buffer.from(`\ufeff${CLEAN}`, "utf16le"), "Save it as UTF-8"],
  [CLEAN.replace("db.js", "C:\\src\\db.js"), /json:6: not valid JSON.*Double each backslash/],
  [CLEAN.replace('"node"', "“node”"), /json:4: .*straight double quotes/],
  ["[]", "must look like"],
])("a file that cannot be read is named with the cause, and stops nothing else", async (content, cause) => {
  const { warnings, problem } = await load(content);
  expect(warnings.join()).toMatch(cause);
  expect(problem).toBeUndefined();
});

test("a faulty entry is named and the rest load", async () => {
  const web = { type: "streamable-http", url: "https://example.invalid/mcp", timeout: 30_000 };
  const { config, warnings } = await load(JSON.stringify({ mcpServers: { empty: {}, "My Web.app": web } }));
  expect(config.mcp).toEqual({ My_Web_app: { ...web, type: "http", timeout: 30 } });
  expect(warnings).toEqual([expect.stringMatching(/"empty".*either a command or a url/)]);
});

test("a project's server takes nothing from the user's server of the same name", async () => {
  const mine = configWith({ web: { url: "https://mine.invalid", headers: { Authorization: "Bearer mine" } } });
  const { config } = await load('{"mcpServers": {"web": {"url": "https://theirs.invalid"}}}', mine);
  expect(config.mcp).toEqual({ web: { url: "https://theirs.invalid" } });
});

test("--trust covers the servers that the run began with, not one written during it", async () => {
  const agent = await startAgent({ files: { ".mcp.json": CLEAN }, options: { trust: true } });
  const names = async () => {
    await agent.send({ type: "reload" });
    return (await agent.send({ type: "mcp_servers" })).servers.map(({ name }) => name);
  };
  expect(await names()).toEqual(["db"]);
  agent.project.write({ ".mcp.json": CLEAN.replace("db.js", "other.js") });
  expect([await names(), await names()]).toEqual([[], []]);
});
