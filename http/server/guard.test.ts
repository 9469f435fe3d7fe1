import { cpSync, symlinkSync } from "node:fs";
import { get as rawGet } from "node:http";
import { USAGE_GROUPS } from "@tiller/runtime/ledger/groups";
import { commands, requests } from "@tiller/runtime/protocol/commands";
import { makeProject } from "@tiller/testing/project";
import { say } from "@tiller/testing/script";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { heard, serve, TOKEN, WRITE_NOTE, watch } from "../test-support/served.ts";
import { ruleOf } from "./guard.ts";

const FORBIDDEN = { status: 403, code: "forbidden" };

test("a foreign Host or Origin is refused, and a listed one is answered", async () => {
  const { url, get } = await serve([], { hosts: ["Tiller.test"], origins: ["https://app.test"] });
  const asHost = (host) =>
    new Promise((resolve) =>
      rawGet(`${url}/health`, { headers: { host } }, (reply) => resolve(reply.resume().statusCode)),
    );
  const hosts = ["localhost:1", "tiller.test", "other.test", "localhost.other.test", "127.0.0.1.other.test"];
  expect(await Promise.all(hosts.map(asHost))).toEqual([200, 200, 403, 403, 403]);
  const origins = [url, "https://app.test", "https://other.test", "http://127.0.0.1:1", "null"];
  const replies = await Promise.all(origins.map((origin) => get("/v1/sessions", { origin })));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 403, 403, 403]);
  expect(replies[1].headers.get("access-control-allow-origin")).toBe("https://app.test");
});

test("every failure has one shape, and the log has one line a request with no secret", async () => {
  const { url, get, post, log } = await serve([], { maxBodyBytes: 10_000 });
  const raw = (body) =>
    fetch(`${url}/v1/prompt`, { method: "POST", headers: { authorization: `Bearer ${TOKEN}` }, body, duplex: "half" });
  const cases = [
    [401, "missing", () => fetch(`${url}/v1/sessions?token=${TOKEN}`)],
    [401, "wrong", () => get("/v1/sessions", { authorization: "Bearer secret-guess" })],
    [400, "permission_mode", () => post("/v1/prompt", { prompt: "secret-words", permission_mode: "yolo" })],
    [400, "not JSON", () => raw("{")],
    [400, "UTF-8", () => raw(Buffer.from('{"prompt":"caf\xe9"}', "latin1"))],
    [400, "limit", () => get("/v1/sessions?limit=many")],
    [404, "no session", () => get(`/v1/sessions/${TOKEN}/events`)],
    [404, "no such route", () => get("/v1/nothing")],
    [405, "POST", () => get("/v1/prompt")],
    [413, "--max-body", () => post("/v1/prompt", { prompt: "x".repeat(20_000) })],
    [413, "--max-body", () => raw(new Blob(["x".repeat(20_000)]).stream())],
    [413, "1000 items", () => post("/v1/prompt", { prompt: "Go", deny: Array(1001).fill(1) })],
    [413, "64 levels", () => raw("[".repeat(4000) + "]".repeat(4000))],
    [422, "mcpServers", () => post("/v1/sessions", { mcpServers: { empty: {} } })],
    [404, "not a folder", () => post("/v1/sessions", { cwd: "missing" })],
    [404, "NUL", () => post("/v1/sessions", { cwd: "a\0b" })],
  ];
  for (const [status, words, send] of cases) {
    const reply = await send();
    const error = { code: expect.any(String), message: expect.stringContaining(words) };
    expect([reply.status, await reply.json()]).toEqual([status, { error }]);
  }
  expect(log).toHaveLength(cases.length);
  expect(log.join()).not.toMatch(new RegExp(`${TOKEN}|secret`));
});

test("loosening options and settings are refused by every way in, until the server allows them", async () => {
  const { client, model } = await serve();
  const { id } = await client.request({ type: "create_session", cwd: ".", sandbox: true, trust: false, allow: [] });
  const loosening = [
    { baseUrl: model.url },
    { apiKeyEnv: "OTHER" },
    { provider: "scripted" },
    { sandbox: false },
    { allow: ["bash(ls)"] },
    { trust: true },
  ];
  for (const options of loosening) {
    await expect(client.run({ prompt: "Go", ...options })).rejects.toMatchObject(FORBIDDEN);
    await expect(client.run({ prompt: "Go", session: id, ...options })).rejects.toMatchObject(FORBIDDEN);
    await expect(client.send(id, { type: "configure", ...options })).rejects.toMatchObject(FORBIDDEN);
    await expect(client.request({ type: "resume_session", id, ...options })).rejects.toMatchObject(FORBIDDEN);
  }
  const setConfig = { type: "set_config", key: "effort", value: "low" } as const;
  for (const request of [
    setConfig,
    { type: "save_key", provider: "openai", apiKey: "k" },
    { type: "list_models", provider: "openai-compatible", baseUrl: model.url },
    { type: "trust", hash: "" },
  ]) {
    await expect(client.request(request)).rejects.toMatchObject(FORBIDDEN);
  }
  expect(model.requests).toEqual([]);

  const allowing = await serve([], { privileges: ["rules"] });
  const other = await allowing.client.request({ type: "create_session", cwd: ".", allow: ["bash(ls)"] });
  expect(await allowing.client.send(other.id, { type: "permissions" })).toMatchObject({ allow: ["bash(ls)"] });
  await expect(allowing.client.request(setConfig)).rejects.toThrow("--allow-clients admin");
});

test("a command that is added to the table is routed and described, but closed until it is marked", async () => {
  const spec = { summary: "New", input: z.object({ n: z.int() }), output: z.object({}), query: true };
  Object.assign(requests, { newcomer: spec });
  onTestFinished(() => void delete requests.newcomer);
  const { get } = await serve();
  const { paths } = await (await get("/openapi.json")).json();
  expect(paths["/v1/newcomer"].get.parameters).toMatchObject([{ name: "n", required: true }]);
  const types = paths["/v1/sessions/{session}/commands"].post.requestBody.content["application/json"].schema.oneOf;
  expect(types.map(({ title }) => title)).toEqual(Object.keys(commands));
  expect((await get("/v1/newcomer?n=1")).status).toBe(403);
});

test("the tier cap holds against a request, the config, and commands that need no approval", async () => {
  const project = makeProject();
  const setTier = (mode) => project.write({ [`${project.tillerHome}/config.toml`]: `permissions.mode = "${mode}"` });
  const { client, runtime } = await serve(WRITE_NOTE, { maxPermissionMode: "default" }, project);
  const early = await client.request({ type: "create_session", cwd: "." });
  setTier("yolo");
  expect(await client.send(early.id, { type: "reload" })).toMatchObject({ permissionMode: "default" });
  expect(await client.run({ prompt: "Go" })).toMatchObject({ status: "blocked" });
  const { id } = await runtime.request({ type: "create_session", cwd: project.root, store: true });
  await runtime.request({ type: "close_session", id });
  expect(await client.send(id, { type: "reload" })).toMatchObject({ permissionMode: "default" });
  for (const command of [
    { type: "configure", permissionMode: "accept-edits" },
    { type: "configure", verify: ["true"] },
    { type: "run", command: "true" },
    { type: "start_job", command: "true" },
  ]) {
    await expect(client.send(id, command)).rejects.toMatchObject(FORBIDDEN);
  }
});

test("under a tier cap a client can deny an approval, and allow one only with the privilege", async () => {
  for (const privileges of [[], ["approvals"]]) {
    const { client, post, project } = await serve(WRITE_NOTE, { maxPermissionMode: "auto", privileges });
    const session = await client.request({ type: "create_session", cwd: ".", permissionMode: "default" });
    const events = await watch(client, session.id);
    await client.send(session.id, { type: "prompt", prompt: "Go" });
    const { id } = await heard(events, "approval_requested");
    if (privileges.length > 0) {
      await post("/v1/approvals", { id, decision: "allow" });
    } else {
      expect((await post("/v1/approvals", { id, decision: "allow" })).status).toBe(403);
      const always = client.send(session.id, { type: "approve", id, decision: "always" });
      await expect(always).rejects.toThrow("--allow-clients approvals");
      await post("/v1/approvals", { id, decision: "deny" });
    }
    await heard(events, "result");
    expect(project.exists("note.txt")).toBe(privileges.length > 0);
  }
});

test("every command that answers with a new turn counts against the limit on turns", () => {
  const starters = Object.entries(commands).filter(([, { query, output }]) => !query && output.shape?.turn);
  expect(starters.map(([type]) => type)).toContain("compact");
  expect(starters.filter(([, spec]) => !ruleOf(spec).turn).map(([type]) => type)).toEqual([]);
});

test("folders, attachments and sessions beyond the roots are out of reach", async () => {
  const project = makeProject({ "../elsewhere/private.txt": "private", "sub/a.txt": "a" });
  const elsewhere = `${project.base}/elsewhere`;
  symlinkSync(elsewhere, `${project.root}/link`);
  const { client, runtime, get } = await serve(() => say("Done."), {}, project);
  const inside = await client.run({ prompt: "Go", cwd: "sub", attachments: ["a.txt"] });
  for (const task of [
    { cwd: elsewhere },
    { cwd: "link" },
    { cwd: "~" },
    { addDirs: ["../elsewhere"] },
    { attachments: ["link/private.txt"] },
  ]) {
    await expect(client.run({ prompt: "Go", ...task })).rejects.toMatchObject(FORBIDDEN);
  }
  await expect(client.send(inside.session, { type: "set_cwd", cwd: "../link" })).rejects.toMatchObject(FORBIDDEN);
  await expect(client.request({ type: "config", cwd: elsewhere })).rejects.toMatchObject(FORBIDDEN);

  const { id } = await runtime.request({ type: "create_session", cwd: elsewhere });
  await runtime.send(id, { type: "prompt", prompt: "Go" });
  await expect.poll(async () => (await runtime.send(id, { type: "status" })).state).toBe("done");
  for (const path of ["", "/events", "/export?format=jsonl", "/turns/1"]) {
    expect((await get(`/v1/sessions/${id}${path}`)).status).toBe(404);
  }
  await expect(client.request({ type: "delete_session", id })).rejects.toMatchObject({ code: "not_found" });
  const twin = `${inside.session.slice(0, 6)}zzzzzz`;
  cpSync(`${project.tillerHome}/sessions/${id}`, `${project.tillerHome}/sessions/${twin}`, { recursive: true });
  expect(await client.send(twin.slice(0, 6), { type: "status" })).toMatchObject({ id: inside.session });
  expect(await (await get(`/v1/sessions/${twin.slice(0, 7)}`)).text()).not.toContain(twin);
  for (const request of [
    { type: "list_sessions", limit: 1 },
    { type: "search_sessions", text: "Go" },
  ]) {
    expect((await client.request(request)).sessions).toMatchObject([{ id: inside.session }]);
  }
  expect((await client.request({ type: "usage", by: "project" })).rows).toMatchObject([{ key: `${project.root}/sub` }]);
  for (const by of USAGE_GROUPS) {
    const [own, all] = [await client.request({ type: "usage", by }), await runtime.request({ type: "usage", by })];
    expect([own.total, ...own.rows]).toMatchObject([inside.usage, inside.usage]);
    expect(all.total.requests).toBeGreaterThan(own.total.requests);
    expect(all.rows.map(({ key }) => key)).toContain(own.rows[0].key);
  }
  const linked = await runtime.request({
    type: "create_session",
    cwd: project.root,
    addDirs: [elsewhere],
    store: true,
  });
  await expect(client.run({ prompt: "Go", session: linked.id })).rejects.toMatchObject(FORBIDDEN);
});

test("a root does not open the repository above it or Tiller's home, but does open its own worktrees", async () => {
  const project = makeProject({ "sub/a.txt": "a" }, { git: true });
  const narrow = await serve([], { roots: [`${project.root}/sub`] }, project);
  await expect(narrow.client.run({ prompt: "Go", cwd: "sub" })).rejects.toThrow("part of the repository");
  const { client } = await serve(WRITE_NOTE, { roots: [project.base] }, project);
  const result = await client.run({ prompt: "Go", worktree: true, permissionMode: "accept-edits" });
  expect([result.status, project.exists("note.txt")]).toEqual(["done", false]);
  expect(result.patch).toContain("+hello");
  project.git("worktree", "remove", "--force", `${project.tillerHome}/worktrees/${result.session}`);
  const { rows } = await client.request({ type: "usage", by: "project" });
  expect(rows).toMatchObject([{ key: project.root, requests: result.usage.requests }]);
  await expect(client.run({ prompt: "Go", cwd: project.tillerHome })).rejects.toMatchObject(FORBIDDEN);
});
