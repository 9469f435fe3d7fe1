import { makeProject } from "@tiller/testing/project";
import { expect, test } from "vitest";
import { serve } from "../test-support/served.ts";

const TERMINAL = { cwd: ".", columns: 80, rows: 24 };

test("folders are listed within the roots alone", async () => {
  const { get, project } = await serve([], {}, makeProject({ "b/x": "", "a/x": "", ".hidden/x": "", file: "" }));
  expect(await (await get("/v1/folders")).json()).toEqual({ path: project.root, folders: ["a", "b"] });
  expect(await (await get("/v1/folders?path=a")).json()).toMatchObject({ parent: project.root });
  expect((await get("/v1/folders?path=..")).status).toBe(403);
  expect((await get("/v1/folders?path=file")).status).toBe(404);
});

test("a terminal needs the token, the privilege, no cap and a served folder", async () => {
  const { post } = await serve([], { privileges: ["sandbox"] });
  expect((await post("/v1/terminal", TERMINAL, { authorization: "" })).status).toBe(401);
  expect((await post("/v1/terminal", { ...TERMINAL, cwd: ".." })).status).toBe(403);
  expect((await post("/v1/terminal/input", { cwd: ".", text: "x" })).status).toBe(404);
  for (const settings of [{}, { privileges: ["admin"], maxPermissionMode: "auto" }] as const) {
    expect((await (await serve([], settings)).post("/v1/terminal", TERMINAL)).status).toBe(403);
  }
});

test("the demo is for clients with the privilege admin", async () => {
  expect((await (await serve([])).post("/v1/demo")).status).toBe(403);
});
