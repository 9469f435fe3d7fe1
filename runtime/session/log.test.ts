import { readFileSync } from "node:fs";
import { hostFor, startAgent } from "@tiller/testing/agent";
import { makeProject } from "@tiller/testing/project";
import { call, say } from "@tiller/testing/script";
import fc from "fast-check";
import { expect, test } from "vitest";
import { logPath } from "./locations.ts";
import { scanLog } from "./log.ts";

const notice = (text, seq) => ({ seq, at: 1, type: "notice", level: "info", text });

test("however a log is cut or damaged, every sound record loads", async () => {
  const project = makeProject();
  const { files } = hostFor(project);
  const record = fc.record({
    text: fc.string({ unit: "binary" }),
    damage: fc.option(fc.constantFrom("\0\0", '{"seq":', "null", '{"seq":1}'), { freq: 2 }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(record, { maxLength: 8 }), fc.nat(), async (records, cutAt) => {
      const lines = records.map(({ text, damage }, seq) =>
        Buffer.from(`${damage ?? JSON.stringify(notice(text, seq))}\n`),
      );
      const whole = Buffer.concat(lines);
      const cut = cutAt % (whole.length + 1);
      project.write({ log: whole.subarray(0, cut) });
      const loaded = [];
      await scanLog(files, `${project.root}/log`, 0, (event) => loaded.push(event));
      const survives = (seq) => Buffer.concat(lines.slice(0, seq + 1)).length - 1 <= cut;
      expect(loaded).toEqual(
        records.flatMap(({ text, damage }, seq) => (!damage && survives(seq) ? [notice(text, seq)] : [])),
      );
    }),
    { seed: 11, numRuns: 300 },
  );
});

test("a record larger than a block loads whole", async () => {
  const events = [notice("a", 1), notice("é".repeat(5_000_000), 2), notice("b", 3)];
  const project = makeProject({ log: events.map((event) => `${JSON.stringify(event)}\n`).join("") });
  const lengths = [];
  await scanLog(hostFor(project).files, `${project.root}/log`, 0, ({ text }) => lengths.push(text.length));
  expect(lengths).toEqual([1, 5_000_000, 1]);
});

async function recordedSession() {
  const calls = [
    { name: "read", args: { path: "a.txt" } },
    { name: "todo", args: { todos: [] } },
  ];
  const agent = await startAgent({
    files: { "a.txt": "a" },
    script: [{ reasoning: "Hm.", calls }, call("glob", { pattern: "*" }), say("First answer.")],
  });
  await agent.run("First prompt.");
  await agent.client.close();
  const path = logPath(agent.project.tillerHome, agent.id);
  return { ...agent, path, lines: readFileSync(path, "utf8").split(/(?<=\n)/) };
}

test("a session resumes into a valid request from any cut, and with any one record lost", async () => {
  const { project, id, path, lines } = await recordedSession();
  const logs = lines.flatMap((_, index) => [lines.slice(0, index + 1), lines.with(index, "damaged\n")]);
  for (const log of logs) {
    project.write({ [path]: log.join("") });
    const agent = await startAgent({
      project,
      resume: id,
      env: { TILLER_MODEL: "another" },
      script: [say("Resumed.")],
    });
    expect(await agent.run()).toMatchObject({ status: "done", text: "Resumed." });
    await agent.client.close();
  }
});

test("a torn last record and a damaged middle one cost only themselves, with a warning", async () => {
  const { project, id, path, lines } = await recordedSession();
  project.write({ [path]: lines.with(5, "{broken\n").join("").slice(0, -20) });
  const resume = () =>
    startAgent({ project, resume: id, env: { TILLER_MODEL: "another" }, script: [say("Second answer.")] });

  const second = await resume();
  expect(second.all("notice")[0].text).toContain("2 damaged records");
  await second.run("Second prompt.");
  await second.client.close();
  const third = await resume();
  expect(project.read(path).split("\n")).toContain(JSON.stringify(second.all("notice")[0]));
  await third.run();
  expect(third.model.requests[0].raw).toMatch(/First prompt.*First answer.*Second prompt.*Second answer/);
});

test("a log from a newer Tiller is refused untouched, and does not hide other sessions", async () => {
  const { project, id, path, lines, client } = await recordedSession();
  const newer = lines.join("").replace('"version":1', '"version":2');
  project.write({ [path]: newer });
  await expect(startAgent({ project, resume: id })).rejects.toThrow(/newer Tiller/);
  expect(project.read(path)).toBe(newer);
  expect((await client.request({ type: "list_sessions" })).sessions).toMatchObject([{ id }]);
});
