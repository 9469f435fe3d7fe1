import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { hostFor, startAgent, toolResults } from "@tiller/testing/agent";
import { runTiller, startTiller } from "@tiller/testing/cli";
import { serveProtected } from "@tiller/testing/mcp/oauth-server";
import { configWith, stubIn, stubLog, use } from "@tiller/testing/mcp/servers";
import { makeProject } from "@tiller/testing/project";
import { say, serveScript } from "@tiller/testing/script";
import { expect, test, vi } from "vitest";

const PATIENT = { timeout: 20_000 };

test("a server is added, tried and removed, and the rest of the config stays as it was", async () => {
  const project = makeProject();
  const path = `${project.tillerHome}/config.toml`;
  project.write({ [path]: "# mine\nrepairs = 1\n" });
  const { command, args } = stubIn(project);
  const add = [
    "mcp",
    "add",
    "stub",
    "-e",
    "SERVICE_KEY=f00dfeed1234",
    "--",
    command,
    ...args,
    "--api-key",
    "c0ffee-5678",
  ];
  expect(await runTiller(project, add)).toMatchObject({ code: 0 });
  expect(await runTiller(project, add)).toMatchObject({ code: 2, stderr: expect.stringContaining("already") });

  const [list, config] = await Promise.all([runTiller(project, ["mcp", "list"]), runTiller(project, ["config"])]);
  expect(list.stdout).toMatch(/stub +connected +307 +0/);
  expect(list.stdout + config.stdout).not.toMatch(/f00dfeed|c0ffee/);
  expect(await runTiller(project, ["mcp", "remove", "stub"])).toMatchObject({ code: 0 });
  expect(project.read(path).trim()).toBe("# mine\nrepairs = 1");
});

test.each(["quit", "SIGHUP", "SIGKILL"] as const)(
  "a server that ignores its input's end does not outlive %s",
  async (ending) => {
    const project = makeProject();
    project.write({ [`${project.tillerHome}/config.toml`]: configWith({ stub: stubIn(project) }) });
    const { env } = await serveScript([use(ending === "quit" ? "mcp__stub__look" : "mcp__stub__hang"), say("Done.")]);
    const { child, done } = startTiller(project, ["-p", "Go", "--allow", "mcp__stub"], { env });
    await vi.waitFor(() => expect(stubLog(project, "call")).toHaveLength(1), PATIENT);
    if (ending !== "quit") child.kill(ending);
    await done;
    const pid = Number(stubLog(project, "start")[0]?.split(" ")[1]);
    await vi.waitFor(async () => expect(await hostFor(project).processes.identify(pid)).toBeUndefined(), PATIENT);
  },
);

test("a login is kept owner-only, renewed once for all sessions, and never shown", async () => {
  const server = await serveProtected();
  const project = makeProject();
  await runTiller(project, ["mcp", "add", "safe", server.url]);
  expect((await runTiller(project, ["mcp", "list"])).stdout).toMatch(/needs login.*tiller mcp login safe/s);

  const login = startTiller(project, ["mcp", "login", "safe", "--no-browser"]);
  await vi.waitFor(() => expect(login.output.stderr).toContain("\n"), PATIENT);
  const page = new URL(/http\S+/.exec(login.output.stderr)?.[0] ?? "");
  expect((await fetch(`${page.searchParams.get("redirect_uri")}?code=stale&state=other`)).status).toBe(400);
  expect(await (await fetch(page)).text()).toContain("go back to Tiller");
  expect(await login.done).toMatchObject({ code: 0, stdout: "Logged in to safe.\n" });

  const script = (_: unknown, index: number) => (index % 2 ? say("Done.") : use("mcp__safe__whoami"));
  const [one, two] = [await startAgent({ project, script }), await startAgent({ project, script })];
  const ask = async (agent = one) => agent.run().then(() => toolResults(agent).at(-1));
  const answered = "You sent [redacted:MCP_TOKEN]";
  expect(await ask()).toBe(answered);
  server.access.clear();
  expect(await Promise.all([ask(one), ask(two)])).toEqual([answered, answered]);
  expect(server.refreshes).toBe(1);

  server.access.clear();
  server.down = true;
  expect(await ask()).toContain("could not be renewed");
  server.down = false;
  expect(await ask()).toBe(answered);

  const holders = readdirSync(project.tillerHome, { recursive: true, encoding: "utf8" })
    .map((name) => join(project.tillerHome, name))
    .filter((path) => statSync(path).isFile() && server.issued.some((token) => readFileSync(path).includes(token)));
  expect(holders).toEqual([expect.stringContaining("/mcp/logins/")]);
  expect(holders.map((path) => statSync(path).mode & 0o777)).toEqual([0o600]);

  server.access.clear();
  server.refresh.clear();
  expect(await ask()).toContain("tiller mcp login safe");
  await runTiller(project, ["mcp", "logout", "safe"]);
  expect(holders.filter(project.exists)).toEqual([]);
});
