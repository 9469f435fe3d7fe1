import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { TILLER } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { expect, test } from "vitest";
import { DENO } from "../contract/test-support/runtimes.ts";

test("the package runs from node_modules, by its path and by npm's link", () => {
  const { root, env } = makeProject({ "node_modules/tiller/package.json": '{ "name": "tiller", "type": "module" }' });
  const installed = `${root}/node_modules/tiller/dist/tiller.js`;
  cpSync(dirname(TILLER), dirname(installed), { recursive: true });
  symlinkSync(installed, `${root}/tiller`);
  for (const program of [installed, `${root}/tiller`]) {
    const args = ["run", "--allow-read", "--allow-env", program, "providers"];
    expect(execFileSync(DENO, args, { cwd: root, env, encoding: "utf8" })).toContain("ANTHROPIC_API_KEY");
  }
});
