import { readdirSync } from "node:fs";
import { startAgent, toolResults } from "@tiller/testing/agent";
import { startTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { expect, test, vi } from "vitest";

const config = "[sandbox]\nenabled = false\n";
const start = (command, more = {}) => call("bash", { command, background: true, ...more });
const job = (name, input = {}) => call("use_tool", { name: `job_${name}`, input });
const awaitFile = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
const notes = (agent) => agent.all("context_added").filter(({ source }) => source === "job");
const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

test("the model starts a job, waits for a line, reads only what is new and stops it", async () => {
  const script = [
    start("echo $$ >pid; echo Server READY; exec sleep 300"),
    job("wait", { id: "j1", pattern: "ready|error" }),
    job("read", { id: "j1" }),
    job("wait", { id: "j1", pattern: "ready", timeout: 0.1 }),
    job("stop", { id: "j1" }),
    job("read", { id: "j1", all: true }),
    job("list"),
    say("Done."),
  ];
  const agent = await startAgent({ config, script });
  await agent.run();
  expect(toolResults(agent)).toEqual([
    expect.stringContaining("Started job j1"),
    "Server READY\n[running]",
    "(no new output)\n[running]",
    "(no new output)\n[running]\n[gave up waiting after 0.1 s]",
    expect.stringMatching(/\n\[stopped\]$/),
    expect.stringMatching(/^Server READY\n/),
    expect.stringMatching(/^Job j1 \(echo .*\): stopped$/),
  ]);
  expect(await agent.host.processes.identify(Number(agent.project.read("pid")))).toBeUndefined();
  expect(notes(agent)).toEqual([]);
});

test("the model hears of a job's end, and its late writes are nobody's change", async () => {
  const script = [
    start(`${awaitFile("../go")}; echo late >late.txt; echo boom; exit 4`),
    say("Started."),
    say("Seen."),
  ];
  const agent = await startAgent({ config, script });
  await agent.run();
  agent.project.write({ "../go": "" });
  await eventually(() => expect(notes(agent)).toHaveLength(1));
  expect((await agent.run()).changes).toEqual([]);
  expect(agent.model.requests.at(-1).raw).toContain("exit 4\\nboom");
  expect(agent.project.read("late.txt")).toBe("late\n");
});

test("the number of jobs and their lifetime are capped", async () => {
  const script = [start("sleep 300"), start("sleep 300"), say("Done.")];
  const counted = await startAgent({ config: `${config}[shell]\nmax_jobs = 1`, script });
  await counted.run();
  expect(toolResults(counted)[1]).toContain("Stop one of j1");

  const timed = await startAgent({ config: `${config}[shell]\njob_lifetime = 0.1` });
  await timed.send({ type: "start_job", command: "sleep 300" });
  expect(await timed.next("job_ended")).toMatchObject({ reason: "expired", exitCode: null });
});

test("a log is capped and redacted, in memory and on disk", async () => {
  const secret = "plum-7Hq2-Zx91-tiger-44Lm";
  const files = { ".env": `SERVICE_TOKEN=${secret}\n` };
  const agent = await startAgent({ config: `${config}[shell]\nmax_output = 30000`, files });
  await agent.send({ type: "start_job", command: "cat .env; yes | head -c 5000000; cat .env" });
  await eventually(() => expect(notes(agent)).toHaveLength(2));
  const stored = agent.project.read(`${agent.project.tillerHome}/sessions/${agent.id}/jobs/j1.log`);
  expect((await agent.send({ type: "job_log", id: "j1" })).text).toBe(stored);
  expect(stored).toMatch(/^SERVICE_TOKEN=[\s\S]*bytes dropped[\s\S]*SERVICE_TOKEN=/);
  expect(stored.length).toBeLessThan(30_200);
  expect(stored + JSON.stringify(agent.events)).not.toContain(secret);
});

test("half a secret is not shown while the rest is still to come", async () => {
  const agent = await startAgent({ config, files: { ".env": "SERVICE_TOKEN=plum-7Hq2-Zx91-tiger-44Lm\n" } });
  await agent.send({ type: "start_job", command: "echo start; head -c 30 .env; sleep 300" });
  await eventually(async () => expect((await agent.send({ type: "job_log", id: "j1" })).text).toBe("start\n…"));
});

test("the user turns the running command into a job, which outlives the turn", async () => {
  const command = `echo early; ${awaitFile("../go")}; echo late`;
  const agent = await startAgent({ config, script: [call("bash", { command }), say("Moving on.")] });
  await expect(agent.send({ type: "background" })).rejects.toThrow("No command is running");
  const result = agent.run();
  await agent.next("tool_output");
  expect(await agent.send({ type: "background" })).toMatchObject({ id: "j1", command, running: true });
  expect((await result).status).toBe("done");
  expect(toolResults(agent)).toEqual(["early\n[the user moved this to the background as job j1]"]);
  agent.project.write({ "../go": "" });
  expect(await agent.next("job_ended")).toMatchObject({ reason: "exited", exitCode: 0 });
  expect((await agent.send({ type: "job_log", id: "j1" })).text).toBe("early\nlate\n");
});

test("a wrong id or pattern gets the remedy", async () => {
  const waits = [{ id: "../x" }, { id: "j1", pattern: "(" }, { id: "j1", pattern: "(a+)+$" }];
  const script = [start("sleep 300"), ...waits.map((input) => job("wait", input)), say("Done.")];
  const agent = await startAgent({ config, script });
  await agent.run();
  expect(toolResults(agent).slice(1)).toEqual([
    "There is no job ../x. The latest are j1.",
    expect.stringContaining("backslash"),
    expect.stringContaining("repeats a group"),
  ]);
});

test("closing the session stops its jobs", async () => {
  const agent = await startAgent({ config });
  await agent.send({ type: "start_job", command: "echo $$; sleep 300" });
  const log = async () => Number((await agent.send({ type: "job_log", id: "j1" })).text);
  await eventually(async () => expect(await log()).toBeGreaterThan(0));
  const pid = await log();
  await agent.client.request({ type: "close_session", id: agent.id });
  expect(await agent.host.processes.identify(pid)).toBeUndefined();
  expect((await agent.send({ type: "jobs" })).jobs).toMatchObject([{ running: false, reason: "stopped" }]);
});

test("after kill -9 the job is gone, shows as lost and keeps its log", async () => {
  const project = makeProject();
  project.write({ [`${project.tillerHome}/config.toml`]: config });
  const { env } = await serveScript([start("echo $$; sleep 300"), job("wait", { id: "j1" })]);
  const { child, output, done } = startTiller(project, ["-p", "Serve.", "--json", "--permission-mode", "yolo"], {
    env,
  });
  const id = await eventually(
    () =>
      readdirSync(`${project.tillerHome}/sessions`).find((name) => !name.includes(".")) ?? expect.fail(output.stderr),
  );
  const pid = await eventually(() => Number(project.read(`${project.tillerHome}/sessions/${id}/jobs/j1.log`)));
  child.kill("SIGKILL");
  await done;

  const agent = await startAgent({
    project,
    resume: id,
    script: [job("read", { id: "j1" }), start("true"), say("Seen.")],
  });
  await eventually(async () => expect(await agent.host.processes.identify(pid)).toBeUndefined());
  await agent.run();
  expect(toolResults(agent).slice(-2)).toEqual([
    `${pid}\n[lost when Tiller ended; outcome unknown]`,
    expect.stringContaining("Started job j2"),
  ]);
  expect(agent.model.requests[0].raw).toContain("lost when Tiller ended");
});
