import { runTiller, startTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { Redis } from "ioredis";
import { expect, test } from "vitest";
import { startRedis, startWorker } from "../test-support/fleet.ts";
import { afterPatch, batchOf, maker, outcomesOf, outOf, PRICED, reportOf } from "../test-support/runs.ts";

const FLEET_TASKS = Number(process.env.FLEET_TASKS ?? 12);

async function fleet(count, durable) {
  const project = makeProject({ "a.txt": "a\n" }, { git: true });
  const redis = await startRedis(project, durable);
  const queue = ["--queue", redis.url];
  const ids = Array.from({ length: count }, (_, n) => `t${n}`);
  const submit = [
    ...batchOf(
      project,
      ids.map((id) => ({ id, prompt: `make ${id}`, repo: project.root })),
    ),
    ...queue,
  ];
  return { project, redis, ids, queue, submit, work: [...queue, "--permission-mode", "yolo", "--lease", "4"] };
}

test.each([
  ["keeps", true],
  ["loses", false],
])(
  "each task is recorded once when a worker dies and Redis restarts and %s its data",
  { timeout: 600_000 },
  async (_, durable) => {
    const { project, redis, ids, submit, work } = await fleet(FLEET_TASKS, durable);
    let release: (value: boolean) => void;
    const restarted = new Promise((resolve) => {
      release = resolve;
    });
    const sound = await serveScript(
      async (request, index) => (index < FLEET_TASKS || (await restarted)) && maker(request),
    );
    const hanging = await serveScript((request) => (request.results.length > 0 ? { stallAfter: 0 } : maker(request)));
    const doomed = await startWorker(project, work, hanging.env);
    const submitter = startTiller(project, submit);
    await expect.poll(() => hanging.requests.length).toBe(2);
    await Promise.all([1, 2].map(() => startWorker(project, work, sound.env)));
    await expect.poll(() => sound.requests.length, { timeout: 300_000 }).toBeGreaterThan(FLEET_TASKS);
    doomed.child.kill("SIGKILL");
    await redis.restart();
    release(true);

    const { code, stderr } = await submitter.done;
    expect([code, stderr]).toEqual([0, expect.stringContaining("Redis is back")]);
    expect(stderr.match(/(?<=done +)t\d+/g).sort()).toEqual(ids.toSorted());
    const { results } = reportOf(project);
    expect(results.map(({ id, usage }) => [id, usage.requests])).toEqual(ids.map((id) => [id, 2]));
    expect(`${afterPatch(project, results[0].patch, "t0.txt")}`).toBe("t0\n");
    expect(project.read(`${outOf(project)}/${results[0].log}`)).toContain("make t0");
  },
);

test("a submitter can leave and reattach, and one cost limit binds the workers meanwhile", async () => {
  const { project, submit, work } = await fleet(4);
  const model = await serveScript(maker);
  expect((await runTiller(project, [...submit, "--max-cost", "4", "--detach"])).stderr).toContain(
    "still holds 4 tasks",
  );
  const worker = await startWorker(project, work, model.env, PRICED);
  await expect.poll(() => worker.output.stdout).toContain("t3");
  expect((await runTiller(project, [...submit, "--max-cost", "4"])).code).toBe(4);
  expect([model.requests.length, reportOf(project).spent]).toEqual([4, 4]);
  expect((await runTiller(project, submit)).code).toBe(0);
  worker.child.kill("SIGTERM");
  expect((await worker.done).code).toBe(0);
});

test("a worker caps the tier, and a task cannot choose its endpoint or lift its sandbox", async () => {
  const { project, redis, queue, submit } = await fleet(1);
  const model = await serveScript(maker);
  for (const option of [["--base-url", model.url], ["--no-sandbox"], ["--allow", "edit"]])
    expect(await runTiller(project, [...submit, ...option])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("only `tiller worker`"),
    });
  await runTiller(project, [...submit, "--detach"]);
  expect((await runTiller(project, [...submit, "--cancel"])).stderr).toContain("Withdrew 1 task");
  const worker = await startWorker(project, queue, model.env);
  await runTiller(project, submit);
  expect(outcomesOf(project)).toEqual({ t0: "blocked" });

  await redis.stop();
  await expect.poll(() => worker.output.stderr).toContain("Lost Redis");
  worker.child.kill("SIGTERM");
  expect((await worker.done).code).toBe(0);
});

test("a worker in a low tier runs a task's checks only in a sandbox", async () => {
  const { project, queue, submit } = await fleet(1);
  const { env } = await serveScript(maker);
  const [work, checked] = [
    [...queue, "--permission-mode", "accept-edits"],
    [...submit, "--verify", "test -f t0.txt"],
  ];
  const unconfined = await startWorker(project, [...work, "--no-sandbox"], env);
  await runTiller(project, checked);
  expect(reportOf(project).results).toMatchObject([{ outcome: "error", reason: expect.stringContaining("sandbox") }]);
  unconfined.child.kill("SIGTERM");
  await unconfined.done;
  await startWorker(project, work, env);
  await runTiller(project, checked);
  expect(reportOf(project).results).toMatchObject([{ outcome: "done", firstCheck: "passed" }]);
});

test("a worker on the submitter's machine hides the checks of the user's own tasks", async () => {
  const { project, queue, work } = await fleet(0);
  const task = `${project.base}/own/one`;
  project.write({
    [`${task}/task.json`]: JSON.stringify({ prompt: "go", check: "sh .checks/run.sh" }),
    [`${task}/project/a.txt`]: "a\n",
    [`${task}/checks/run.sh`]: "# the answer\n",
  });
  const model = await serveScript([call("read", { path: `${task}/checks/run.sh` }), say("Done.")]);
  await startWorker(project, work, model.env);
  await runTiller(project, ["eval", "tasks", "--tasks", `${project.base}/own`, "--permission-mode", "yolo", ...queue]);
  expect(model.requests[1].results[0].text).toContain("deny rule");
});

test("a task cannot leave a worker's read-only mode, or attach one of its files", async () => {
  const { project, submit, work } = await fleet(1);
  const model = await serveScript(maker);
  expect((await runTiller(project, [...submit, "--attach", submit[1]])).stderr).toContain("a worker cannot read");
  await startWorker(project, [...work, "--mode", "plan"], model.env);
  await runTiller(project, [...submit, "--mode", "code"]);
  expect(model.requests[1].results[0].text).toMatch(/plan mode/i);
  expect(project.read(`${outOf(project)}/patches/t0.patch`)).toBe("");
});

test("a task cannot raise the limits or widen the tools in a worker's config", async () => {
  const { project, submit, work } = await fleet(0);
  const model = await serveScript(maker);
  batchOf(project, [{ id: "a", prompt: "make a", repo: project.root, maxSteps: 9, tools: ["read", "bash"] }]);
  await startWorker(project, work, model.env, 'tools = ["read", "grep"]\n[limits]\nmax_steps = 1\n');
  await runTiller(project, submit);
  expect([outcomesOf(project).a, model.requests.map(({ tools }) => tools)]).toEqual(["limit", [["read"]]]);
});

test("a worker that has lost a task's lease drops the attempt, which frees it for the next", async () => {
  const { project, redis, submit, work } = await fleet(1);
  const model = await serveScript((request, index) => (index === 0 ? { stallAfter: 0 } : maker(request)));
  await startWorker(project, [...work, "--parallel", "1"], model.env);
  const submitter = startTiller(project, submit);
  await expect.poll(() => model.requests.length).toBe(1);
  const store = new Redis(redis.url);
  await store.del(await store.keys("*:lock"));
  store.disconnect();
  expect((await submitter.done).code).toBe(0);
});
