import { readdirSync, readFileSync } from "node:fs";
import { createNodeHost } from "@tiller/adapters/node/host";
import { RunStore } from "@tiller/evals/runner/store";
import { startOnce } from "@tiller/http/server/idempotency";
import { storedLogin } from "@tiller/runtime/mcp/oauth";
import { readHistory } from "@tiller/tui/composer/history";
import { describe, expect, onTestFinished, test } from "vitest";
import { runTiller } from "../cli.ts";
import { makeProject } from "../project.ts";
import { say, serveScript } from "../script.ts";
import { layOutSample } from "./sample.ts";

const FOLDER = new URL("fixtures/", import.meta.url);
const SAMPLES = readdirSync(FOLDER);

test("this version has a sample; `npm run sample-formats` makes it", () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(SAMPLES).toContain(`${version}.json`);
});

describe.each(SAMPLES)("what was stored in %s", (name) => {
  /** `server` takes the place of the one that the sample was recorded with. */
  function open(server) {
    const project = makeProject();
    const sample = readFileSync(new URL(name, FOLDER), "utf8");
    const moved = server ? sample.replace(/http:\/\/127\.0\.0\.1:\d+/g, server.url) : sample;
    project.write(layOutSample(JSON.parse(moved), project.base));
    const tiller = async (...args) => {
      const { code, stdout, stderr } = await runTiller(project, args);
      expect(code, stderr).toBe(0);
      expect(stderr).not.toMatch(/warning|damaged|skipped/i);
      return stdout;
    };
    const host = createNodeHost({ assetDirectory: "dist/assets", env: project.env });
    return { project, tiller, installation: { host, home: project.tillerHome } };
  }

  test("a session shows whole, with its sub-agent", async () => {
    const { tiller } = open();
    expect(await tiller("session", "export")).toMatch(/Tidy the notes.*Tidied\..*Thanks.*You are welcome\./s);
    const [{ id }] = JSON.parse(await tiller("agents", "--json")).agents;
    expect(await tiller("agents", id)).toContain("There are two.");
  });

  test("a session goes on from its summary, with the stored key", async () => {
    const server = await serveScript([say("Still here.")]);
    const { project, tiller } = open(server);
    expect(await tiller("-c", "-p", "Anything left?")).toContain("Still here.");
    const [{ raw, headers, body }] = server.requests;
    expect(raw).toMatch(/The notes were tidied\..*You are welcome\./s);
    expect([body.model, headers.authorization]).toEqual(["coder", "Bearer sample-key"]);
    expect(project.read("notes.txt")).toBe("one\r\nthree\r\n");
  });

  test("an edit and a command can be undone and redone", async () => {
    const { project, tiller } = open();
    const state = () => ["notes.txt", "old.txt", "new.txt"].map((path) => project.exists(path) && project.read(path));
    await tiller("undo", "--yes");
    expect(state()).toEqual(["one\r\ntwo\r\n", "soon gone\n", false]);
    await tiller("redo", "--yes");
    expect(state()).toEqual(["one\r\nthree\r\n", false, "fresh\n"]);
  });

  test("a new session gets the memory, the research and the trusted config", async () => {
    const server = await serveScript([say("Ready.")]);
    const { tiller } = open(server);
    await tiller("config", "set", "agents.research_hours", "1000000");
    await tiller("-p", "Hello");
    expect(server.requests[0].raw).toContain("Releases are cut on Mondays");
    expect(server.requests[0].raw).toContain("A folder of notes");
    expect(await tiller("config")).toContain("bash(make)");
  });

  test("the ledger counts every request", async () => {
    const { project, tiller } = open();
    const lines = project.read(`${project.tillerHome}/usage.jsonl`).trim().split("\n");
    expect(JSON.parse(await tiller("usage", "--json"))).toMatchObject({
      total: { requests: lines.length },
      unreadable: 0,
    });
  });

  test("a batch's result, the prompt history, an idempotency key and a login still read", async () => {
    const { installation } = open();
    const { host, home } = installation;
    const run = await RunStore.open(host, `${home}/runs/sample`, undefined);
    onTestFinished(run.close);
    expect((await run.read({ id: "greet", options: {} })).result).toMatchObject({ id: "greet", outcome: "done" });
    expect(await readHistory(installation)).toEqual(["Tidy the notes"]);
    const again = () => Promise.reject(new Error("The task started twice."));
    expect(await startOnce(installation, "job-1", { prompt: "Greet" }, again)).toMatchObject({ turn: 1 });
    const login = await storedLogin(installation, new URL("https://mcp.example.com/")).read();
    expect(login.tokens.access_token).toBe("sample-token");
  });
});
