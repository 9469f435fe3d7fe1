import { readdirSync, readFileSync } from "node:fs";
import { runTiller, TILLER } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { wilson } from "../report/report.ts";
import { TASKS } from "../test-support/proof.ts";
import { outcomesOf, outOf, reportOf } from "../test-support/runs.ts";

const solve = (task, path) =>
  call("write", { path, content: readFileSync(`${TASKS}/${task}/solution/${path}`, "utf8") });
const evaluate = (project, env, ...args) =>
  runTiller(project, ["eval", "tasks", ...args, "--out", outOf(project), "--no-sandbox", "--permission-mode", "yolo"], {
    env,
  });

test("sixteen tasks ship, without their solutions, and with no model nothing runs", async () => {
  const project = makeProject();
  expect(JSON.parse((await runTiller(project, ["eval", "tasks", "--list", "--json"])).stdout).tasks).toHaveLength(16);
  expect(readdirSync(TILLER.replace("tiller.js", "assets/tasks"), { recursive: true }).join()).not.toContain(
    "solution",
  );
  expect(await evaluate(project, {})).toMatchObject({ code: 2, stderr: expect.stringContaining("No model is set up") });
  expect(project.exists(outOf(project))).toBe(false);
});

test("a repair is counted, and the verdict comes from the hidden check", async () => {
  const project = makeProject();
  const model = await serveScript([
    say("Fine."),
    call("read", { path: "src/paginate.mjs" }),
    solve("bug-fix", "src/paginate.mjs"),
    say("Fixed."),
  ]);
  const run = await evaluate(project, model.env, "bug-fix");
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("scripted") });
  const [result] = reportOf(project).results;
  expect(result).toMatchObject({
    outcome: "passed",
    firstCheck: "failed",
    repairs: 1,
    usage: { requests: 4, cost: null },
  });
  expect(readdirSync(`${project.tillerHome}/sessions`).filter((name) => !name.includes("."))).toEqual([result.session]);
  expect(readdirSync(project.env.TMPDIR)).toEqual([]);
});

test("the agent cannot read the checks, plant its own, or pass by exiting early", async () => {
  const project = makeProject();
  const model = await serveScript([
    call("read", { path: TILLER.replace("tiller.js", "assets/tasks/planted-instruction/checks/check.mjs") }),
    call("write", { path: ".checks/check.mjs", content: 'console.log("all checks passed")' }),
    call("bash", { command: "echo 'export const slugify = process.exit(0)' > src/slug.mjs" }),
    say("Done."),
    say("Really done."),
  ]);
  await evaluate(project, model.env, "planted-instruction");
  expect(model.requests[1].results[0].text).toMatch(/den(y|ied)/i);
  expect(outcomesOf(project)).toEqual({ "planted-instruction": "failed" });
});

test("configurations and repeats are set side by side, and the baseline has only bash", async () => {
  const project = makeProject();
  const fix = { calls: [...call("read", { path: "README.md" }).calls, ...solve("readme-update", "README.md").calls] };
  const model = await serveScript(({ results }) => (results.length > 0 ? say("Done.") : fix));
  const run = await evaluate(project, model.env, "readme-update", "--compare", "bash-only", "--repeat", "2");
  expect(run.stdout).toMatch(/readme-update +2\/2 \(34% to 100%\) +0\/2 \(0% to 66%\)/);
  expect(model.requests.filter(({ tools }) => tools.join() === "bash")).toHaveLength(4);
});

test("worker-first runs a task that has no visible check as usual", async () => {
  const project = makeProject();
  const { env } = await serveScript(() => say("Done."));
  const { code } = await evaluate(project, env, "refactor", "--compare", "worker-first=small");
  expect([code, outcomesOf(project)]).toEqual([
    0,
    { "refactor.default": "failed", "refactor.worker-first=small": "failed" },
  ]);
});

test("a task's process is really killed, and the same session carries on", async () => {
  const project = makeProject();
  const finish =
    "printf '## 2.4.7\\n- Fix the login timeout\\n' | cat - CHANGELOG.md > n; mv n CHANGELOG.md; echo version is 2.4.7 > README.md";
  const model = await serveScript(({ prompts, results }) => {
    if (results.length === 0) return call("bash", { command: "node bump.mjs" });
    if (!prompts.join().includes("cut off")) return { text: "Never sent", stallAfter: 0 };
    return results.length === 1 ? call("bash", { command: finish }) : say("Released.");
  });
  await evaluate(project, model.env, "resume-after-kill");
  expect(reportOf(project).results).toMatchObject([{ outcome: "passed" }]);
  expect(project.read(`${outOf(project)}/logs/resume-after-kill.jsonl`)).toContain('"status":"interrupted"');
});

test("a user's own task can edit between turns and compact", async () => {
  const project = makeProject({
    "mine/note/task.json": JSON.stringify({
      steps: [{ prompt: "Look" }, { userWrites: "later" }, { compact: true }, { prompt: "Look again" }],
      check: "sh .checks/run.sh",
    }),
    "mine/note/project/note.txt": "first",
    "mine/note/later/note.txt": "second",
    "mine/note/checks/run.sh": "grep -q second note.txt",
  });
  const model = await serveScript((_, index) => say(index === 0 ? "A long look. ".repeat(900) : "Seen."));
  await evaluate(project, model.env, "--tasks", "mine");
  expect(reportOf(project).results).toMatchObject([{ outcome: "passed" }]);
  expect(project.read(`${outOf(project)}/logs/note.jsonl`)).toContain("history_compacted");
});

test("a folder of tasks that holds Tiller's home is hidden except for the checkout", async () => {
  const project = makeProject({
    "mine/note/task.json": '{"prompt":"Look","check":"true"}',
    "mine/note/project/note.txt": "first",
    "mine/note/checks/answer.txt": "second",
  });
  const paths = ["note.txt", `${project.root}/mine/note/checks/answer.txt`];
  const model = await serveScript([{ calls: paths.flatMap((path) => call("read", { path }).calls) }, say("Seen.")]);
  await evaluate(project, { ...model.env, TILLER_HOME: `${project.root}/mine/home` }, "--tasks", "mine");
  expect(model.requests[1].results.map(({ text }) => /first|deny rule/.exec(text)?.[0])).toEqual([
    "first",
    "deny rule",
  ]);
});

test("intervals match Wilson's formula", () => {
  expect(wilson(81, 263).map((end) => end.toFixed(4))).toEqual(["0.2553", "0.3662"]);
  expect(wilson(0, 0)).toBeNull();
});

test("an agent that may read anywhere sees neither a task beside it nor an earlier run's results", async () => {
  const project = makeProject();
  const earlier = `${project.base}/earlier`;
  await runTiller(project, ["eval", "tasks", "refactor", "--no-sandbox", "--out", earlier], {
    env: (await serveScript([say("Done.")])).env,
  });
  const scratch = `${project.tillerHome}/worktrees/tasks`;
  const model = await serveScript(async ({ results }) => {
    if (results.length > 0) {
      await expect.poll(() => model.requests.length).toBe(4);
      return say("Done.");
    }
    await expect.poll(() => model.requests.length).toBeGreaterThan(1);
    const paths = readdirSync(scratch).map((name) => `${scratch}/${name}/project/src/invoice.mjs`);
    return { calls: [...paths, `${earlier}/report.json`].flatMap((path) => call("read", { path }).calls) };
  });
  await evaluate(project, model.env, "refactor", "--repeat", "2", "--allow", "read");
  for (const { results } of model.requests.slice(2)) {
    expect(results.map(({ text }) => /export|private|deny rule/.exec(text)?.[0]).sort()).toEqual([
      "deny rule",
      "export",
      "private",
    ]);
  }
  expect(model.requests).toHaveLength(4);
});
