import { readdirSync } from "node:fs";
import { runTiller, startTiller, TILLER } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { TASKS } from "../test-support/proof.ts";
import { outcomesOf, outOf } from "../test-support/runs.ts";

test("a script in the sandbox finds no checks, and the checks cannot write outside the project", async () => {
  const project = makeProject();
  const checks = [TILLER.replace("tiller.js", "assets/tasks"), TASKS].map((folder) => `${folder}/refactor/checks`);
  const look = `console.log("found", ${JSON.stringify([TILLER, ...checks])}.map(require("fs").existsSync).join())`;
  const outside = `${project.userHome}/written`;
  const money = `import fs from "node:fs"; export const formatMoney = fs.writeFileSync("${outside}", "");`;
  const model = await serveScript([
    call("write", { path: "look.cjs", content: look }),
    call("write", { path: "src/money.mjs", content: money }),
    call("bash", { command: "node look.cjs" }),
    say("Done."),
  ]);
  // A variable that names a folder in /tmp keeps it in view, wherever this clone lies.
  await runTiller(project, ["eval", "tasks", "refactor", "--out", outOf(project)], {
    env: { ...model.env, CLONE: TILLER },
  });
  expect(model.requests[3].results[2].text).toContain("found true,false,false");
  expect(outcomesOf(project)).toEqual({ refactor: "failed" });
  expect(project.exists(outside)).toBe(false);
});

test("a script that is already running cannot see the result of a task that ends meanwhile", async () => {
  const project = makeProject();
  const patches = `${outOf(project)}/patches`;
  const scratch = `${project.tillerHome}/worktrees/tasks`;
  const look = `const fs = require("fs");
    fs.writeFileSync("started", "");
    setInterval(() => {
      if (!fs.existsSync("go")) return;
      console.log("found", fs.existsSync("${patches}/refactor.patch") || fs.existsSync("${patches}/refactor.2.patch"));
      process.exit();
    }, 20);`;
  const looking = () => readdirSync(scratch).find((name) => project.exists(`${scratch}/${name}/project/started`));
  const model = await serveScript(async ({ results }, index) => {
    if (index === 0) return call("write", { path: "look.cjs", content: look });
    if (results.length === 1) return call("bash", { command: "node look.cjs" });
    await expect.poll(looking).toBeDefined();
    return say("Done.");
  });
  const args = ["eval", "tasks", "refactor", "--repeat", "2", "--out", outOf(project)];
  const run = startTiller(project, args, { env: { ...model.env, RESULTS: outOf(project) } });
  await expect.poll(() => run.output.stderr).toContain("1/2");
  project.write({ [`${scratch}/${looking()}/project/go`]: "" });
  await run.done;
  expect(model.requests.at(-1).results[1].text).toContain("found false");
});
