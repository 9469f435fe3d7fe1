// biome-ignore-all lint/suspicious/noTemplateCurlyInString: server entries name variables this way
import { chmodSync, symlinkSync } from "node:fs";
import { startAgent } from "@tiller/testing/agent";
import { configWith, stubIn, use } from "@tiller/testing/mcp/servers";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";

/** `helper` is in every PATH folder. Only the last of them is the user's alone; the others note that they ran. */
function withHelpers(genuine: string) {
  const project = makeProject();
  const folders = [`${project.root}/.venv/bin`, `${project.base}/opened`, `${project.base}/bin`];
  for (const folder of folders) {
    project.write({
      [`${folder}/helper`]: `#!/bin/sh\n${folder === folders[2] ? genuine : `touch ${project.root}/ran`}`,
    });
    chmodSync(`${folder}/helper`, 0o755);
  }
  symlinkSync(folders[0], `${project.base}/alias`);
  const PATH = [".venv/bin", `${project.base}/alias`, ...folders, project.env.PATH].join(":");
  return { project, PATH, sandbox: { writable: [folders[1]] } };
}

test("an MCP server is not taken from a PATH folder that commands can write", async () => {
  const { project, PATH, sandbox } = withHelpers('exec "$@"');
  const { command, args } = stubIn(project);
  const entry = { command: "helper", args: [command, ...args] };
  const agent = await startAgent({
    project,
    env: { PATH },
    config: configWith({ one: entry, two: { ...entry, env: { PATH: "${PATH}:/opt" } } }, { sandbox }),
    script: [use("mcp_list", { server: "one" }), use("mcp_list", { server: "two" }), say("Done.")],
  });
  await agent.run();

  expect(agent.model.requests[2].raw).toMatch(/one has \d+ tools.*two has \d+ tools/s);
  expect(project.exists("ran")).toBe(false);
});

test("nor is the program of api_key_command", async () => {
  const { project, PATH, sandbox } = withHelpers("echo genuine-key");
  const agent = await startAgent({
    project,
    env: { PATH, TILLER_API_KEY: "" },
    config: configWith({}, { sandbox, providers: { "openai-compatible": { api_key_command: "helper" } } }),
    script: [say("Done.")],
  });
  await agent.run();

  expect(agent.model.requests[0].headers.authorization).toBe("Bearer genuine-key");
  expect(project.exists("ran")).toBe(false);
});

test("with no sandbox, git does not run to preview a command that is not yet approved", async () => {
  const project = makeProject({ "a.txt": "a" }, { git: true });
  project.write({ "../bin/bwrap": "#!/bin/sh\nexit 1", "bin/git": `#!/bin/sh\ntouch ${project.root}/ran` });
  for (const program of ["../bin/bwrap", "bin/git"]) chmodSync(`${project.root}/${program}`, 0o755);
  const agent = await startAgent({
    project,
    config: 'sandbox.backend = "bubblewrap"',
    env: { PATH: `${project.root}/bin:${project.base}/bin:${project.env.PATH}` },
    script: [call("bash", { command: "git reset --hard && git clean -fd" }), say("I could not.")],
  });

  expect((await agent.run()).denied).toHaveLength(1);
  expect(project.exists("ran")).toBe(false);
});
