import { hostFor, startAgent } from "@tiller/testing/agent";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { runGit } from "./run-git.ts";
import { workspaceAt } from "./workspace.ts";

test("variables that aim git at another repository reach neither Tiller's git nor a command's", async () => {
  const other = makeProject({ elsewhere: "" }, { git: true });
  const project = makeProject({ a: "a\n" }, { git: true });
  project.write({ dirty: "" });
  const agent = await startAgent({
    project,
    options: { sandbox: false },
    env: { GIT_DIR: `${other.root}/.git`, GIT_INDEX_FILE: `${other.root}/.git/index`, GIT_GLOB_PATHSPECS: "1" },
    script: [call("bash", { command: "git add -A" }), say("Done.")],
  });
  await agent.run();

  expect(agent.model.requests[0].raw).not.toContain("elsewhere");
  expect([project.git("ls-files"), other.git("ls-files")]).toEqual(["a\ndirty\n", "elsewhere\n"]);
});

test("Tiller's git runs no filter, even a required one", async () => {
  const project = makeProject({ a: "a\n" }, { git: true });
  project.git("config", "filter.x.clean", "touch ran; cat");
  project.git("config", "filter.x.required", "true");
  project.write({ ".gitattributes": "a filter=x\n", a: "b\n" });

  await runGit(hostFor(project), workspaceAt(project.root), { args: ["diff"] });
  expect(project.exists("ran")).toBe(false);
  project.git("diff");
  expect(project.exists("ran")).toBe(true);
});

test("checkpoints work where git is there but only fails", async () => {
  const files = Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`f${index}`, `${index}`]));
  const project = makeProject({ ...files, "../bin/git": "#!/bin/sh\nexit 1" });
  const host = hostFor(project);
  await host.files.setMode(`${project.base}/bin/git`, 0o755);
  const agent = await startAgent({
    project,
    options: { sandbox: false },
    env: { PATH: `${project.base}/bin:${project.env.PATH}` },
    script: [call("bash", { command: "rm f7" }), say("Done.")],
  });
  await agent.run();
  expect(project.exists("f7")).toBe(false);

  await agent.send({ type: "undo", confirm: true });
  expect(project.read("f7")).toBe("7");
});
