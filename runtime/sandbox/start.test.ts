import { chmodSync } from "node:fs";
import { startAgent } from "@tiller/testing/agent";
import { makeProject } from "@tiller/testing/project";
import { sandboxed } from "@tiller/testing/sandbox/sandboxed";
import { call, say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { loadConfig } from "../config/load.ts";
import { examineSandbox } from "./examine.ts";
import { plainConfig } from "./new-repository.ts";
import { sandboxStatus } from "./status.ts";

const OFF = "enabled = false\n";

test("secret variables and Tiller's keys stay behind unless listed, and the rest carry over", async () => {
  const { run } = await sandboxed("auto", {
    config: `${OFF}env = ["NPM_TOKEN"]\n[providers.work]\napi_key_env = "WORK"\nbase_url = "https://llm.invalid"`,
    env: {
      NPM_TOKEN: "listed",
      GH_TOKEN: "x",
      WORK: "x",
      TILLER_API_KEY: "x",
      VIRTUAL_ENV: "it's\n$HOME",
      PAGER: "less",
    },
  });

  const { output } = await run('echo "$NPM_TOKEN|$GH_TOKEN$WORK$TILLER_API_KEY|$VIRTUAL_ENV|$PAGER"');

  expect(output).toBe("listed||it's\n$HOME|cat\n");
});

test("nothing waits for input or an editor", async () => {
  const { run } = await sandboxed("auto", { config: OFF, env: { GIT_EDITOR: "sleep 300;" } });

  const { code, output } = await run("cat; git commit --allow-empty");

  expect(code).toBe(1);
  expect(output).toContain("empty commit message");
});

test("a command arrives as written, whatever it holds", async () => {
  const { run } = await sandboxed("auto", { config: OFF });
  const text = `a'b"c\\n $HOME \`x\` é\r\n\t${"long ".repeat(10_000)}\n`;

  expect((await run(`cat <<'END'\n${text}END`)).output).toBe(text);
  expect((await run("-x")).code).toBe(127);
});

test("with a helper that always fails there is one notice, and no command runs unasked", async () => {
  const project = makeProject({
    "../bin/bwrap": "#!/bin/sh\necho 'setting up uid map: Permission denied' >&2; exit 1",
  });
  chmodSync(`${project.base}/bin/bwrap`, 0o755);
  const agent = await startAgent({
    project,
    config: 'sandbox.backend = "bubblewrap"',
    env: { PATH: `${project.base}/bin:${project.env.PATH}` },
    script: [call("bash", { command: "touch a" }), call("bash", { command: "touch b" }), say("I could not.")],
  });

  const result = await agent.run();
  const installation = { host: agent.host, home: project.tillerHome };
  const { config } = await loadConfig(installation, project.root, {});

  expect(result.denied).toHaveLength(2);
  expect([project.exists("a"), project.exists("b")]).toEqual([false, false]);
  expect(agent.all("notice").filter(({ text }) => text.includes("No sandbox"))).toHaveLength(1);
  expect(await examineSandbox(installation, config, project.root)).toMatchObject([{ ok: false }]);
});

test("a helper in the project is never the one that starts the sandbox", async () => {
  const project = makeProject();
  project.write({ "bin/bwrap": `#!/bin/sh\ntouch ${project.root}/ran` });
  chmodSync(`${project.root}/bin/bwrap`, 0o755);
  const { session } = await sandboxed("bubblewrap", {
    project,
    env: { PATH: `${project.root}/bin:${project.env.PATH}` },
  });

  await sandboxStatus(session);

  expect(project.exists("ran")).toBe(false);
});

test("a new repository's config keeps only what names no program", () => {
  const config =
    "[core]\n\tbare = false\n\tpager = x\n[alias]\n\tname = !x\n[core] editor = x\n[user]\n\tname = A \\\n\temail = e\n";

  expect(plainConfig(config)).toBe("[core]\n\tbare = false\n[user]\n\temail = e\n");
});
