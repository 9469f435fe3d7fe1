import { symlinkSync } from "node:fs";
import { startAgent } from "@tiller/testing/agent";
import { configWith, stubIn, stubLog, use } from "@tiller/testing/mcp/servers";
import { makeProject } from "@tiller/testing/project";
import { delegate, reports, team } from "@tiller/testing/team/team";
import { expect, test } from "vitest";
import { parseRole } from "./role-file.ts";

const offered = { tools: ["read", "edit", "write", "bash", "grep", "todo"], models: [] };
const file = (fields) => `---\n${fields}\n---\nBe brief.\n`;

test.each([
  [
    "tools: Read, Grep, TodoWrite\nmodel: sonnet",
    { tools: ["read", "grep", "todo"], writes: false, model: undefined, mcpServers: [] },
  ],
  [
    "tools: [MultiEdit, mcp__wiki__search]\nmodel: haiku",
    { tools: ["edit"], writes: true, modelRole: "fast", mcpServers: ["wiki"] },
  ],
  ["name: Docs\nmcp: wiki, jira", { name: "docs", tools: offered.tools, mcpServers: ["wiki", "jira"] }],
  ["disallowedTools: Edit, Write", { name: "helper", writes: false, mcpServers: undefined }],
  ["tools: Read, Bash(git diff:*)", { tools: ["read"] }],
])("reads a role with %j", async (fields, role) => {
  expect((await parseRole(file(fields), "/roles/Helper.md", offered)).role).toMatchObject(role);
});

test("a user's role sets the instructions, model and tools, and a faulty file costs only itself", async () => {
  const project = makeProject();
  project.write({
    [`${project.userHome}/.claude/agents/docs.md`]: `\uFEFF${file("description: Use when: docs lag\nmodel: small\ntools: Read").replaceAll("\n", "\r\n")}`,
    [`${project.tillerHome}/agents/broken.md`]: file("tools: {a: 1}"),
  });
  const script = team({ main: [delegate({ task: "look", role: "Docs" }, { task: "look", role: "broken" })] });
  const agent = await startAgent({ project, script });
  await agent.run();
  expect(agent.model.requests[0]?.raw).toContain("docs (read-only): Use when: docs lag");
  expect(agent.model.requests[1]).toMatchObject({
    tools: ["read"],
    body: { model: "small" },
    system: expect.stringContaining("Be brief."),
  });
  expect(agent.all("notice")[0]?.text).toMatch(/broken\.md.*tools/);
  expect(reports(agent)[1]).toContain("Use one of: coder, scout, researcher, reviewer, docs.");
});

test.each([
  [false, "scripted", false],
  [true, "costly", true],
])("with trust %s, a project's role runs on %s", async (trust, model, replacesReviewer) => {
  const project = makeProject({
    ".tiller/agents/own.md": file("model: costly\ntools: read"),
    ".claude/agents/reviewer.md": file("tools: write"),
  });
  project.write({ [`${project.base}/diary.md`]: "Private words." });
  symlinkSync(`${project.base}/diary.md`, `${project.root}/.tiller/agents/linked.md`);
  const agent = await startAgent({
    project,
    options: { trust },
    script: team({ main: [delegate({ task: "look", role: "own" })] }),
  });
  await agent.run();
  const { roles } = await agent.send({ type: "agents" });
  expect(agent.model.requests[1]?.body.model).toBe(model);
  expect(roles.find(({ name }) => name === "reviewer")?.writes).toBe(replacesReviewer);
  expect(agent.model.requests[0]?.raw).not.toContain("Private words.");
});

test("a role reaches only the MCP servers that it lists", async () => {
  const project = makeProject({
    ".tiller/agents/asker.md": file("tools: bash\nmcp: wiki"),
    ".claude/agents": "Not a folder.",
  });
  const agent = await startAgent({
    project,
    config: configWith({ wiki: stubIn(project), billing: stubIn(project) }),
    script: team({
      main: [delegate({ task: "ask-both", role: "asker" })],
      "ask-both": [use("mcp__wiki__pid"), use("mcp__billing__pid")],
    }),
  });
  await agent.run();
  expect([stubLog(project, "start").length, stubLog(project, "call").length]).toEqual([1, 1]);
  expect(agent.model.requests[1]?.raw).not.toContain("billing");
});
