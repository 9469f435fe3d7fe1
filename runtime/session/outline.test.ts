import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { numberedFiles, reads, startLongTask } from "@tiller/testing/compaction/long-task";
import { call, say } from "@tiller/testing/script";
import { expect, test, vi } from "vitest";
import { scanAfter } from "./log.ts";
import { loadEvents } from "./outline.ts";

async function compactedSession() {
  const first = [call("write", { path: "made.txt", content: "new" }), ...reads(1), say("First.")];
  const replies = [...first, ...reads(80, 1), say("Second.")];
  const agent = await startLongTask({ context: 32_000, files: numberedFiles(12_000), replies });
  await agent.run("Turn one.");
  const afterFirst = agent.last();
  await agent.run("Turn two.");
  await agent.client.close();
  const directory = `${agent.project.tillerHome}/sessions/${agent.id}`;
  const resume = (id = agent.id) => startLongTask({ context: 32_000, project: agent.project, resume: id, replies: [] });
  return { agent, afterFirst, directory, log: `${directory}/events.jsonl`, resume };
}

const stored = (agent) => agent.events.filter((event) => "seq" in event);
const extending = (next, earlier) =>
  expect(next.body.messages.slice(0, earlier.body.messages.length)).toEqual(earlier.body.messages);

test("a resume reads and holds only the tail, yet keeps the cache, the changes and the files seen", async () => {
  const { agent, directory, log, resume } = await compactedSession();
  const readRange = vi.spyOn(agent.host.files, "readRange");
  const { events } = await loadEvents(agent.host.files, directory, log);
  const parsed = readRange.mock.calls.filter(([path]) => path === log).at(-1)[2];
  expect(events).toHaveLength(stored(agent).length);
  expect(Math.max(parsed, JSON.stringify(events).length)).toBeLessThan(statSync(log).size / 5);

  agent.project.write({ "f0.js": "changed" });
  const resumed = await resume();
  await resumed.run("Turn three.");
  extending(resumed.last(), agent.last());
  expect(resumed.last().raw).toContain("f0.js (changed)");
  expect((await resumed.send({ type: "changes" })).changes).toMatchObject([{ path: "made.txt" }]);
});

test("a lost or damaged outline, or a lost compaction record, costs nothing but time", async () => {
  const { agent, directory, log } = await compactedSession();
  const path = `${directory}/outline.jsonl`;
  const load = async () => (await loadEvents(agent.host.files, directory, log)).events;
  const [sound, whole] = [await load(), readFileSync(path, "utf8")];
  const lines = whole.split("\n");
  const damages = [whole.slice(0, -9), lines.slice(9).join("\n"), `${lines.slice(0, 30).join("\n")}\n`, whole + whole];
  for (const damaged of [...damages, whole.replace('"seq":20,', "oops")]) {
    writeFileSync(path, damaged);
    expect(await load()).toEqual(sound);
  }
  rmSync(path);
  expect(await load()).toEqual(sound);

  writeFileSync(path, whole);
  const [before, last] = agent.all("history_compacted").slice(-2);
  writeFileSync(log, readFileSync(log, "utf8").replace(`{"seq":${last.seq},`, "oops"));
  expect((await load()).findLast(({ type }) => type === "history_compacted")).toEqual(before);
});

test("clients, exports and forks get every event whole, from any point", async () => {
  const { agent, log, resume } = await compactedSession();
  const resumed = await resume();
  for (const after of [0, 1, 57, 200, stored(agent).length - 3]) {
    const [heard, scanned] = [[], []];
    (await resumed.client.subscribe(agent.id, { after, onEvent: (event) => heard.push(event) }))();
    await scanAfter(agent.host.files, log, after, (event) => scanned.push(event));
    expect(heard).toEqual(stored(agent).slice(after));
    expect(scanned).toEqual(heard);
  }
  expect((await resumed.send({ type: "export", format: "markdown" })).text).toContain("secret-0-end");
  const fork = await resume((await resumed.send({ type: "fork" })).id);
  await fork.run("In the fork.");
  extending(fork.last(), agent.last());
});

test("rewinding past a compaction brings back the conversation as it was, across a resume too", async () => {
  const { agent, afterFirst, resume } = await compactedSession();
  const rewound = await resume();
  await rewound.send({ type: "restore", turn: 2, what: "conversation", confirm: true });
  await rewound.client.close();
  const resumed = await resume(agent.id);
  await resumed.run("Another way.");
  extending(resumed.last(), afterFirst);
  expect(resumed.last().raw).not.toContain("Turn two.");
});

test("a fork is written with its outline, and a resume makes a missing one again", async () => {
  const { agent, directory, resume } = await compactedSession();
  const whole = readFileSync(`${directory}/outline.jsonl`, "utf8");
  rmSync(`${directory}/outline.jsonl`);
  const resumed = await resume();
  expect(readFileSync(`${directory}/outline.jsonl`, "utf8")).toBe(whole);

  const fork = `${agent.project.tillerHome}/sessions/${(await resumed.send({ type: "fork" })).id}`;
  const { outline } = await loadEvents(agent.host.files, fork, `${fork}/events.jsonl`);
  expect(outline.saved).toBeGreaterThan(100);
  expect(outline.saved).toBe(outline.length);
});

test("a subscriber that has enough stops the reading of the log, and hears nothing later", async () => {
  const { agent, resume } = await compactedSession();
  const resumed = await resume();
  const heard = [];
  await resumed.client.subscribe(agent.id, { after: 0, onEvent: (event) => heard.push(event), hasEnough: () => true });
  await resumed.run("Turn three.");
  expect(heard.length).toBeLessThan(stored(agent).length / 2);
  expect(heard).toEqual(stored(agent).slice(0, heard.length));
});
