import { startAgent } from "@tiller/testing/agent";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";

test("a hook can run a script from ~/.claude/hooks, and is otherwise contained", async () => {
  const files = {
    "../home/.claude/hooks/start.sh": "echo Started; cat ~/.claude/history.jsonl; touch ~/escaped inside; exit 0",
    "../home/.claude/history.jsonl": "PRIVATE",
  };
  const config = '[[hooks.SessionStart]]\ncommand = "sh ~/.claude/hooks/start.sh"';
  const agent = await startAgent({ files, config, script: [say("Done.")] });
  const { changes } = await agent.run();

  expect(agent.model.requests[0].raw).toContain("Started");
  expect(agent.model.requests[0].raw).not.toContain("PRIVATE");
  expect(agent.project.exists("../home/escaped")).toBe(false);
  expect(changes).toMatchObject([{ path: "inside", cause: { tool: "hook" } }]);
});

test("a hook cannot write in a read-only mode", async () => {
  const config = '[[hooks.SessionStart]]\ncommand = "touch inside; echo Started"';
  const agent = await startAgent({ config, script: [say("A plan.")], options: { mode: "plan" } });
  await agent.run();

  expect(agent.model.requests[0].raw).toContain("Started");
  expect(agent.project.exists("inside")).toBe(false);
});

test.each([".claude", ".tiller"])("a command can run a script of a skill in ~/%s, and sees no more", async (folder) => {
  const files = {
    [`../home/${folder}/skills/x/SKILL.md`]: "---\ndescription: X\n---\n",
    [`../home/${folder}/skills/x/run.sh`]: `echo Ran; cat ~/${folder}/other; touch ~/${folder}/skills/x/new`,
    [`../home/${folder}/other`]: "PRIVATE",
  };
  const script = [call("bash", { command: `sh ~/${folder}/skills/x/run.sh` }), say("Done.")];
  const agent = await startAgent({ files, script });
  await agent.run();

  expect(agent.model.requests[1].results[0].text).toMatch(/^Ran$/m);
  expect(agent.model.requests[1].raw).not.toContain("PRIVATE");
  expect(agent.project.exists(`../home/${folder}/skills/x/new`)).toBe(false);
});

test("a hook of Claude Code's can run the script that it names in ~/.claude, and read nothing beside it", async () => {
  const UserPromptSubmit = [{ hooks: [{ type: "command", command: "sh ~/.claude/note.sh" }] }];
  const files = {
    "../home/.claude/settings.json": JSON.stringify({ hooks: { UserPromptSubmit } }),
    "../home/.claude/note.sh": "echo from the script; cat ~/.claude/history.jsonl; true",
    "../home/.claude/history.jsonl": "private words",
  };
  const agent = await startAgent({ files, script: [say("Done.")] });
  await agent.run();

  expect(agent.model.requests[0].raw).toContain("from the script");
  expect(agent.model.requests[0].raw).not.toContain("private words");
});
