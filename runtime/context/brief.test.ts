import { symlinkSync } from "node:fs";
import { startAgent } from "@tiller/testing/agent";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";

const talk = () => say("Ok.");

test("the model is told its surroundings once", async () => {
  const agent = await startAgent({ files: { "a.txt": "a" }, git: true, script: talk });
  agent.project.write({ "a.txt": "changed", "新.txt": "" });
  await agent.run();
  await agent.run();
  const told = agent.model.requests[1].prompts.join("\n");
  expect(told).toMatch(/OS: \w+\. Shell: bash\. Date: \d{4}-\d\d-\d\d/);
  expect(told).toContain(`Folder: . (that is, ${agent.project.root})\nGit branch: main`);
  expect(told).toContain(" M a.txt\n?? 新.txt");
  expect(told.match(/Git branch/g)).toHaveLength(1);
});

test("rules arrive from the home folder and then from the root down", async () => {
  const project = makeProject(
    {
      "AGENTS.md": "\ufeffroot-rule\r\n",
      "CLAUDE.md": "shadowed-rule",
      "AGENTS.local.md": "private-rule",
      "app/Claude.md": "app-rule",
      "other/AGENTS.md": "other-rule",
    },
    { git: true },
  );
  project.write({ [`${project.tillerHome}/AGENTS.md`]: "home-rule" });
  const agent = await startAgent({ project, cwd: `${project.root}/app`, script: talk });
  await agent.run();
  const [{ raw }] = agent.model.requests;
  expect(raw.match(/(home|root|shadowed|private|app|other)-rule/g)).toEqual([
    "home-rule",
    "root-rule",
    "private-rule",
    "app-rule",
  ]);
  expect(raw).not.toMatch(/\ufeff|\\r/);
});

test("rules that change are appended, leaving the earlier request intact", async () => {
  const agent = await startAgent({ files: { "AGENTS.md": "old-rule" }, script: talk });
  await agent.run();
  agent.project.write({ "AGENTS.md": "new-rule" });
  await agent.run();
  await agent.run();
  expect(agent.model.requests[2].raw.match(/(old|new)-rule/g)).toEqual(["old-rule", "new-rule"]);
});

test.each([
  call("write", { path: "pkg/deep/new.txt", content: "x" }),
  call("bash", { command: "mkdir -p pkg/deep && echo x > pkg/deep/new.txt" }),
])("nested rules reach the model before its first change beneath them: %#", async (change) => {
  const existed = [];
  const agent = await startAgent({
    files: { "pkg/AGENTS.md": "nested-rule" },
    script: (_, index) => {
      existed.push(agent.project.exists("pkg/deep/new.txt"));
      return index < 2 ? change : say("Done.");
    },
  });
  await agent.run();
  expect(existed).toEqual([false, false, true]);
  expect(agent.model.requests.map(({ raw }) => raw.match(/nested-rule/g)?.length)).toEqual([undefined, 1, 1]);
});

test("a change costs no extra step once a read has brought the nested rules", async () => {
  const agent = await startAgent({
    files: { "pkg/AGENTS.md": "nested-rule", "pkg/a.txt": "old" },
    script: [call("read", { path: "pkg/a.txt" }), call("write", { path: "pkg/a.txt", content: "new" }), say("Done.")],
  });
  await agent.run();
  expect(agent.model.requests[1].raw).toContain("nested-rule");
  expect(agent.project.read("pkg/a.txt")).toBe("new");
});

test("a rules file that links out of the project, or is UTF-16, is skipped with the cause", async () => {
  const project = makeProject({
    "../outside.md": "outside-text",
    "AGENTS.local.md": Buffer.from("\ufeffwide", "utf16le"),
  });
  symlinkSync("../outside.md", `${project.root}/AGENTS.md`);
  const agent = await startAgent({ project, script: talk });
  await agent.run();
  expect(agent.model.requests[0].raw).not.toContain("outside-text");
  expect(agent.all("notice").map(({ text }) => text)).toEqual([
    expect.stringContaining("links to"),
    expect.stringContaining("UTF-16"),
  ]);
});
