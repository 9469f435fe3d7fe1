import { once } from "node:events";
import { request } from "node:http";
import { say } from "@tiller/testing/script";
import { expect, test } from "vitest";
import { eventsIn, heard, held, STALL, serve, TOKEN, WRITE_NOTE, watch } from "../test-support/served.ts";

const STREAM = { accept: "text/event-stream" };
const ASYNC = { prefer: "respond-async" };

test("one call runs a task and answers with a patch that applies", async () => {
  const { post, project } = await serve(WRITE_NOTE);
  const result = await (await post("/v1/prompt", { prompt: "Go", permissionMode: "accept-edits" })).json();
  expect(result).toMatchObject({ type: "result", status: "done", exitCode: 0, changes: [{ path: "note.txt" }] });
  project.write({ "../change.patch": result.patch });
  project.git("apply", "--reverse", "../change.patch");
  expect(project.exists("note.txt")).toBe(false);
});

test("a prompt runs /compact and the user's own commands, and refuses the apps' others", async () => {
  const asked = [];
  const { post, project } = await serve(({ raw }) => asked.push(raw) && say(`Reply ${asked.length}.`));
  project.write({ [`${project.tillerHome}/commands/greet.md`]: "Wave at $ARGUMENTS" });
  const { session } = await (await post("/v1/prompt", { prompt: "/greet Ada" })).json();
  expect(asked).toEqual([expect.stringContaining("Wave at Ada")]);

  const commands = `/v1/sessions/${session}/commands`;
  const refusals = [
    await post("/v1/prompt", { prompt: "/undo", session }),
    await post(commands, { type: "prompt", prompt: "/Undo" }),
    await post(commands, { type: "steer", prompt: "/model big" }),
  ];
  for (const refusal of refusals)
    expect([refusal.status, await refusal.text()]).toEqual([422, expect.stringContaining("not as a prompt")]);
  expect(asked).toHaveLength(1);

  const events = eventsIn(await (await post("/v1/prompt", { prompt: "/compact the wave", session }, STREAM)).text());
  expect(events).toContainEqual(expect.objectContaining({ type: "history_compacted" }));
  expect(events.at(-1)).toMatchObject({ status: "done" });
  await post("/v1/prompt", { prompt: "/etc is a folder", session });
  expect(asked.at(-1)).toContain("/etc is a folder");
});

test("an approval is denied at once for a plain call, and after the time limit for a stream", async () => {
  const { post, project } = await serve([...WRITE_NOTE, ...WRITE_NOTE], { answerMs: 30 });
  const plain = await (await post("/v1/prompt", { prompt: "Go" })).json();
  expect(plain).toMatchObject({ status: "blocked", exitCode: 5, denied: [{ tool: "write" }] });
  const events = eventsIn(await (await post("/v1/prompt", { prompt: "Go", session: plain.session }, STREAM)).text());
  expect(events).toContainEqual(expect.objectContaining({ type: "approval_resolved", by: "nobody" }));
  expect(events.filter(({ type }) => type === "result")).toMatchObject([{ status: "blocked", turn: 2 }]);
  expect(events.at(-1)?.type).toBe("result");
  expect(project.exists("note.txt")).toBe(false);
});

test("a second client answers a streamed task's approval by its id alone", async () => {
  const { post, client, project } = await serve(WRITE_NOTE);
  const { id: session } = await (await post("/v1/sessions", {})).json();
  const stream = await post("/v1/prompt", { prompt: "Go", session }, STREAM);
  const { id } = await heard(await watch(client, session), "approval_requested");
  expect((await post("/v1/approvals", { id, decision: "always", scope: "project" })).status).toBe(403);
  expect((await post("/v1/approvals", { id, decision: "allow" })).status).toBe(200);
  expect(eventsIn(await stream.text()).at(-1)).toMatchObject({ status: "done" });
  expect(project.read("note.txt")).toBe("hello\n");
  expect((await post("/v1/approvals", { id, decision: "allow" })).status).toBe(404);
});

test("respond-async gives a URL that answers 202 until the result is there", async () => {
  const { reply, release } = held(say("Late."));
  const { post, get } = await serve(() => reply);
  const accepted = await post("/v1/prompt", { prompt: "Go" }, ASYNC);
  const { url, session } = await accepted.json();
  expect([accepted.status, accepted.headers.get("location")]).toEqual([202, url]);
  expect((await get(url)).status).toBe(202);
  expect((await post("/v1/prompt", { prompt: "Me too", session })).status).toBe(409);
  const waiting = get(`${url}?wait=60`);
  release();
  expect(await (await waiting).json()).toMatchObject({ status: "done", text: "Late.", patch: "" });
  expect((await get(url.replace(/1$/, "2"))).status).toBe(404);
});

test.each([{}, STREAM])("a task outlives its connection unless cancelOnDisconnect is set (%j)", async (headers) => {
  const { reply, release } = held(say("Finished alone."));
  const { post, get, model } = await serve((_, index) => (index === 0 ? reply : STALL));
  const statuses = [];
  for (const [index, cancelOnDisconnect] of [false, true].entries()) {
    const { id: session } = await (await post("/v1/sessions", {})).json();
    const leave = new AbortController();
    const left = post("/v1/prompt", { prompt: "Go", session, cancelOnDisconnect }, headers, leave.signal).then(
      (response) => response.text(),
    );
    await expect.poll(() => model.requests).toHaveLength(index + 1);
    leave.abort();
    await expect(left).rejects.toThrow();
    await get("/health");
    release();
    statuses.push((await (await get(`/v1/sessions/${session}/turns/1?wait=60`)).json()).status);
  }
  expect(statuses).toEqual(["done", "interrupted"]);
});

test("a repeated Idempotency-Key joins the first task, and is not spent by a refusal", async () => {
  const { post, model } = await serve([say("Once.")]);
  const key = { "idempotency-key": "job-7" };
  expect((await post("/v1/prompt", { prompt: "Go", sandbox: false }, key)).status).toBe(403);
  const replies = await Promise.all(
    [1, 2, 3].map(async () => (await post("/v1/prompt", { prompt: "Go" }, key)).json()),
  );
  expect(replies).toEqual(Array(3).fill({ ...replies[0], text: "Once." }));
  const streamed = eventsIn(await (await post("/v1/prompt", { prompt: "Go" }, { ...key, ...STREAM })).text());
  expect(streamed.at(-1)).toMatchObject({ session: replies[0].session, text: "Once." });
  expect((await post("/v1/prompt", { prompt: "Other" }, key)).status).toBe(409);
  expect(model.requests).toHaveLength(1);
});

test("turns past the limit get 429 and leave no session, while a running one can still be steered", async () => {
  const { post, client } = await serve(() => STALL, { maxTurns: 2 });
  const responses = await Promise.all([1, 2, 3, 4].map(() => post("/v1/prompt", { prompt: "Go" }, ASYNC)));
  expect(responses.map(({ status }) => status).sort()).toEqual([202, 202, 429, 429]);
  expect(responses.find(({ status }) => status === 429)?.headers.get("retry-after")).toBe("5");
  const { sessions } = await client.request({ type: "list_sessions" });
  expect(sessions).toHaveLength(2);
  expect(await client.send(sessions[0].id, { type: "steer", prompt: "Faster" })).toHaveProperty("queued");
  await client.send(sessions[1].id, { type: "interrupt" });
  expect((await post("/v1/prompt", { prompt: "Go" }, ASYNC)).status).toBe(202);
});

test("changes can be listed, read and undone, and an uploaded file reaches the model", async () => {
  const { get, client, project, model } = await serve(WRITE_NOTE);
  const { id: session } = await client.request({ type: "create_session", cwd: ".", permissionMode: "auto" });
  const path = await client.upload(session, "../../spec.md", "The note must say hello.");
  expect(path).toMatch(/\/uploads\/[^/]+spec\.md$/);
  await client.run({ prompt: "Go", session, attachments: [path] });
  expect(model.requests[0].prompts.join()).toContain("The note must say hello.");
  const { changes } = await (await get(`/v1/sessions/${session}/changes`)).json();
  expect((await (await get(`/v1/sessions/${session}/change?id=${changes[0].id}`)).json()).patch).toContain("+hello");
  expect((await (await get(`/v1/sessions/${session}/diff?turn=1`)).json()).patch).toContain("+hello");
  expect((await (await get(`/v1/sessions/${session}/checkpoints`)).json()).checkpoints).toHaveLength(1);
  expect(await client.send(session, { type: "undo" })).toMatchObject({ outcome: "applied" });
  expect(project.exists("note.txt")).toBe(false);
  expect(await client.projects()).toMatchObject({ projects: [{ root: project.root, sessions: 1 }] });
});

test("a request with no stated length is served, whether it has no body or a chunked one", async () => {
  const { url, client, model } = await serve([STALL]);
  const post = (path) => request(url + path, { method: "POST", headers: { authorization: `Bearer ${TOKEN}` } });
  const bare = post("/v1/sessions");
  bare.removeHeader("content-length");
  bare.removeHeader("transfer-encoding");
  const [response] = await once(bare.end(), "response");
  expect(response.resume().statusCode).toBe(200);

  const chunked = post("/v1/prompt");
  chunked.write('{"prompt": "Go", ');
  chunked.end('"cancelOnDisconnect": true}');
  await expect.poll(() => model.requests.length).toBe(1);
  await once(chunked.destroy(), "error");
  await expect.poll(async () => (await client.info()).runningTurns).toBe(0);
});
