import { once } from "node:events";
import { chmodSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { eventsOf } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import { expect, onTestFinished, test } from "vitest";
import { runUnder, TASK } from "./test-support/run.ts";

const finished = (run) => eventsOf(run).filter(({ type }) => type === "tool_finished");

test("a sandboxed command writes the project, and gets neither a cache nor a network that Deno withholds", async () => {
  const project = makeProject({ "../home/.npm/kept": "" });
  const script = [
    call("bash", { command: "echo made >made.txt; touch ~/.npm/new ~/new; true" }),
    call("bash", { command: "touch online", network: true }),
    say("Done."),
  ];
  const run = await runUnder("full", project, TASK, script);
  expect(project.read("made.txt"), run.stdout).toBe("made\n");
  expect(["../home/.npm/new", "../home/new", "online"].filter(project.exists)).toEqual([]);
  expect(finished(run)[1].text).toContain("--allow-net");
});

test("with no write access to the project, a command reads it and cannot write it", async () => {
  const project = makeProject({ "a.txt": "one\n" }, { git: true });
  const flags = (full) => full.map((flag) => flag.replace(`${project.root},`, ""));
  const run = await runUnder(flags, project, TASK, [
    call("bash", { command: "cat a.txt; echo two >a.txt" }),
    say("Done."),
  ]);
  expect(finished(run)[0]).toMatchObject({ isError: true, text: expect.stringMatching(/^one\n/) });
  expect(project.read("a.txt")).toBe("one\n");
});

test.each(["landlock", "landlock-only"])("%s confines a command too", async (backend) => {
  const project = makeProject({
    "../home/.tiller/config.toml": `[sandbox]\nbackend = "${backend}"\n`,
    "../home/.ssh/id_rsa": "private",
  });
  const command = "echo made >made.txt; touch ~/new; cat ~/.ssh/id_rsa /proc/self/comm >seen.txt 2>/dev/null; true";
  const run = await runUnder("full", project, TASK, [call("bash", { command }), say("Done.")]);
  expect([project.exists("made.txt"), project.exists("../home/new")], run.stdout).toEqual([true, false]);
  expect(project.read("seen.txt")).toBe("cat\n");
});

test("with every host allowed, a job's port is forwarded", async () => {
  const flags = (full) =>
    full.map((flag) => flag.replace(/^--allow-net.*/, "--allow-net").replace(/^--allow-write.*/, "$&,/tmp"));
  const command = `node -e 'http.createServer((_, response) => response.end("served")).listen(0, "127.0.0.1")'`;
  let page = "";
  const run = await runUnder(flags, makeProject(), TASK, async ({ results }, index) => {
    if (index === 0) return call("bash", { command, background: true });
    const url = /open to the user at ([^\s\]]+)/.exec(results.at(-1).text)?.[1];
    if (url) page = await (await fetch(url)).text();
    if (url || index > 100) return say("Done.");
    return call("use_tool", { name: "job_wait", input: { id: "j1", timeout: 0.3 } });
  });
  expect(page, run.stderr).toBe("served");
});

test("a socket that the host opens between two commands is covered for the second", async () => {
  const project = makeProject();
  const server = createServer();
  onTestFinished(() => void server.close());
  const run = await runUnder("full", project, TASK, async (_, index) => {
    if (index === 0) return call("bash", { command: "echo first" });
    if (index > 1) return say("Done.");
    await once(server.listen(`${project.root}/late.sock`), "listening");
    return call("bash", { command: "test -S late.sock && echo open || echo covered" });
  });
  expect(finished(run).map(({ text }) => text.trim())).toEqual(["first", "covered"]);
});

test.each(["bubblewrap", "landlock"])(
  "%s: a host socket in /dev, where Deno cannot look, is out of reach and stops no command",
  async (backend) => {
    const project = makeProject({ "../home/.tiller/config.toml": `[sandbox]\nbackend = "${backend}"\n` });
    const socket = `/dev/shm/tiller-${crypto.randomUUID()}.sock`;
    const server = createServer();
    onTestFinished(() => void server.close());
    await once(server.listen(socket), "listening");
    const command = `test -S ${socket} && echo open || echo covered`;
    const run = await runUnder("full", project, TASK, [call("bash", { command }), say("Done.")]);
    expect(finished(run)[0].text.trim()).toBe("covered");
  },
);

test("Docker's client is started as this user, with no further permission", async () => {
  const project = makeProject({
    "../home/.tiller/config.toml": '[sandbox]\nbackend = "docker"\n',
    "../bin/docker": '#!/bin/sh\necho "$@" >>"$HOME/asked"\nexit 1\n',
  });
  chmodSync(`${project.base}/bin/docker`, 0o755);
  const env = { ...project.env, PATH: `${project.base}/bin:${project.env.PATH}` };
  await runUnder("full", { ...project, env }, ["doctor"]);
  expect(project.read("../home/asked")).toContain(`--user=${process.getuid()}:${process.getgid()} `);
});

test("what a command planted is put back after Tiller is killed", async () => {
  const project = makeProject({ "plant.sh": "mkdir .tiller; echo x >.tiller/config.toml; sleep 300" });
  const running = runUnder("full", project, TASK, [call("bash", { command: "sh plant.sh" })]);
  await expect.poll(() => project.exists(".tiller/config.toml")).toBe(true);
  process.kill(Number.parseInt(readdirSync(`${project.tillerHome}/guards`)[0], 10), "SIGKILL");
  await running;
  await expect.poll(() => project.exists(".tiller/config.toml")).toBe(false);
});
