import { Transcript } from "@tiller/runtime/presentation/transcript";
import { createRuntime } from "@tiller/runtime/runtime";
import { hostFor } from "@tiller/testing/agent";
import { say } from "@tiller/testing/script";
import { expect, onTestFinished, test, vi } from "vitest";
import { HEARTBEAT_MS } from "../stream-marks.ts";
import { startRelay } from "../test-support/relay.ts";
import { eventsIn, expectUnbroken, heard, held, remote, serve, WRITE_NOTE, watch } from "../test-support/served.ts";

async function readUntil(reader, text) {
  const chunks = [];
  while (!chunks.slice(-2).join("").includes(text)) chunks.push(Buffer.from((await reader.read()).value).toString());
  return chunks.join("");
}

test("a client cut off mid-turn gets every event once, the pending approval among them", async () => {
  const { reply, release } = held(WRITE_NOTE[0]);
  const served = await serve((_, index) => (index === 0 ? reply : WRITE_NOTE[1]));
  const relay = await startRelay(served.url);
  const { client } = remote(relay.url);
  const { id } = await client.request({ type: "create_session", cwd: "." });
  const [events, reports] = [[], []];
  await client.subscribe(id, {
    after: 0,
    onEvent: (event) => events.push(event),
    onConnection: (problem) => reports.push(problem),
  });
  const onlooker = await watch(served.client, id);
  await client.send(id, { type: "prompt", prompt: "Go" });
  await heard(events, "user_message");

  relay.cut();
  release();
  await heard(onlooker, "approval_requested");
  await expect(client.send(id, { type: "status" })).rejects.toThrow("Cannot reach");
  relay.mend();
  const approval = await heard(events, "approval_requested");
  await client.send(id, { type: "approve", id: approval.id, decision: "allow" });
  expect(await heard(events, "result")).toMatchObject({ status: "done" });
  expectUnbroken(events);
  expect([typeof reports[0], reports.at(-1)]).toEqual(["string", undefined]);
});

test("a client that returns from after an open approval is reminded of it, until it is answered", async () => {
  const { client } = await serve(WRITE_NOTE);
  const { id } = await client.request({ type: "create_session", cwd: "." });
  const events = await watch(client, id);
  await client.send(id, { type: "prompt", prompt: "Go" });
  const approval = await heard(events, "approval_requested");
  async function rejoin(after) {
    const later = [];
    (await client.subscribe(id, { after, onEvent: (event) => later.push(event) }))();
    return later;
  }

  expect(await rejoin(approval.seq)).toEqual([{ type: "still_waiting", requests: [approval] }]);
  expect(await rejoin(approval.seq - 1)).toEqual([approval]);
  await client.send(id, { type: "approve", id: approval.id, decision: "allow" });
  await heard(events, "approval_resolved");
  expect((await rejoin(approval.seq)).map(({ type }) => type)).not.toContain("still_waiting");
});

test("a client that joins or returns in the middle of a reply has all of it, once", async () => {
  const words = Array.from({ length: 6000 }, (_, index) => `${index} `).join("");
  const served = await serve([{ text: words, chunk: 5, paceMs: 10 }]);
  const relay = await startRelay(served.url);
  const { id } = await served.client.request({ type: "create_session", cwd: "." });
  const onlooker = await watch(served.client, id);
  const streamsOn = async () => {
    const before = onlooker.length;
    await expect
      .poll(() => onlooker.slice(before).filter(({ type }) => type === "text_delta").length)
      .toBeGreaterThan(3);
  };
  await served.client.send(id, { type: "prompt", prompt: "Go" });
  await streamsOn();

  const transcript = new Transcript();
  await remote(relay.url).client.subscribe(id, { after: 0, onEvent: (event) => transcript.apply(event) });
  expect(transcript.lastReply()).toMatch(/^0 1 2 /);
  relay.cut();
  await streamsOn();
  const missed = onlooker.map((event) => (event.type === "text_delta" ? event.text : "")).join("");
  relay.mend();
  await expect.poll(() => transcript.lastReply().length).toBeGreaterThan(missed.length);
  expect(transcript.lastReply()).toBe(words.slice(0, transcript.lastReply().length));

  await served.client.send(id, { type: "interrupt" });
  expect((await watch(served.client, id)).map(({ type }) => type)).not.toContain("reply_so_far");
});

test("a stored event's id line is its seq, and a quiet stream has heartbeats", async () => {
  const { client, get } = await serve([say("Hi.")]);
  const { session } = await client.run({ prompt: "Go" });
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const reader = (await get(`/v1/sessions/${session}/events`, { "last-event-id": "2" })).body.getReader();
  expect(await readUntil(reader, ": live")).toMatch(/^id: 3\ndata: \{"seq":3,/);
  vi.advanceTimersByTime(HEARTBEAT_MS);
  expect(await readUntil(reader, "\n\n")).toBe(":\n\n");
});

test("a reader that stops reading is dropped from the live feed, and later misses no stored event", async () => {
  const { client, get, runtime } = await serve();
  const { id } = await client.request({ type: "create_session", cwd: "." });
  let offered = 0;
  const { subscribe } = runtime;
  runtime.subscribe = (session, { after, onEvent }) =>
    subscribe(session, {
      after,
      onEvent(event) {
        offered++;
        onEvent(event);
      },
    });
  const reader = (await get(`/v1/sessions/${id}/events`)).body.getReader();
  runtime.subscribe = subscribe;
  const quick = await watch(client, id);
  const count = 120;
  for (let index = 0; index < count; index++) await client.send(id, { type: "rename", title: "x".repeat(200_000) });
  await client.send(id, { type: "rename", title: "The end" });
  await expect.poll(() => quick.at(-1).title).toBe("The end");
  expect(offered).toBeLessThan(count);
  const events = eventsIn(await readUntil(reader, '"The end"}\n\n'));
  expect(events.length).toBe(quick.length);
  expectUnbroken(events);
});

test("an idle session leaves memory and returns with its tier, and its watcher hears what happened meanwhile", async () => {
  const { client, project } = await serve(WRITE_NOTE, { idleMs: 20, options: { permissionMode: "default" } });
  const { id } = await client.request({ type: "create_session", cwd: ".", permissionMode: "accept-edits" });
  const events = await watch(client, id);
  await expect.poll(() => client.info()).toMatchObject({ sessionsInMemory: 0 });
  expect(await client.send(id, { type: "status" })).toMatchObject({ live: false, permissionMode: "accept-edits" });

  const other = createRuntime({ host: hostFor(project), home: project.tillerHome });
  await other.send(id, { type: "rename", title: "From the terminal" });
  await expect(client.run({ prompt: "Go", session: id })).rejects.toMatchObject({ status: 409 });
  await other.close();
  expect(await client.run({ prompt: "Go", session: id })).toMatchObject({ status: "done" });
  await heard(events, "result");
  expectUnbroken(events);
});

test("a session with a running turn or job is not idle", async () => {
  const { client } = await serve(WRITE_NOTE, { idleMs: 20, options: { sandbox: false } });
  const create = async () => (await client.request({ type: "create_session", cwd: "." })).id;
  const [asking, withJob] = [await create(), await create()];
  await client.send(asking, { type: "prompt", prompt: "Go" });
  const job = await client.send(withJob, { type: "start_job", command: "sleep 600" });
  const idle = await create();
  await expect.poll(() => client.send(idle, { type: "status" })).toMatchObject({ live: false });
  expect(await client.send(withJob, { type: "jobs" })).toMatchObject({ jobs: [{ running: true }] });
  await expect.poll(() => client.send(asking, { type: "status" })).toMatchObject({ state: "needs_you" });
  await client.send(withJob, { type: "stop_job", id: job.id });
  await expect.poll(() => client.info()).toMatchObject({ sessionsInMemory: 1 });
});
