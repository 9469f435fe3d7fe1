import { toolResults } from "@tiller/testing/agent";
import { PATIENT, startWithServers, use } from "@tiller/testing/code/servers";
import { say } from "@tiller/testing/script";
import { expect, test } from "vitest";

test.each([
  ["python", "a.py", "x: str = 1\n", "pyright-langserver"],
  ["typescript", "a.ts", "const x: string = 1;\n", "typescript-language-server"],
])("the %s server works in the sandbox, where it cannot write the project", async (language, path, text, program) => {
  const agent = await startWithServers({
    files: { [path]: text },
    options: { sandbox: true },
    config: `${PATIENT}[lsp.servers.${language}]\ncommand = "touch written; ${program} --stdio"\n`,
    script: [use("diagnostics", { path }), say("Done.")],
  });
  await agent.run();
  expect(toolResults(agent)[0]).toContain(`1 error:\n${path}:1: `);
  expect(agent.project.exists("written")).toBe(false);
});
