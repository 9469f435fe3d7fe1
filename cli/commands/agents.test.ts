import { readdirSync, watch } from "node:fs";
import { runUnder, TASK } from "@tiller/adapters/deno/test-support/run";
import { resultOf, runTiller, startTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { call, say, serveScript } from "@tiller/testing/script";
import { delegate, team } from "@tiller/testing/team/team";
import { expect, test, vi } from "vitest";

const write = (path) => call("write", { path, content: `${path}\n` });

test("a headless run whose sub-agent needs approval exits 5, and shows the sub-agent's steps", async () => {
  const project = makeProject();
  const { env } = await serveScript(team({ main: [delegate({ task: "do-write" })], "do-write": [write("a.txt")] }));
  const { code, stderr } = await runTiller(project, ["-p", "Go."], { env });
  expect(code).toBe(5);
  expect(stderr).toMatch(/a1 starts as coder: do-write\n.*a1 write a\.txt.*--permission-mode accept-edits/s);
});

test("after a kill, merged work stands and unfinished work can be merged and undone", async () => {
  const project = makeProject();
  let stalled = false;
  const stall = () => {
    stalled = true;
    return new Promise<never>(() => undefined);
  };
  const { env, requests } = await serveScript(
    team({
      main: [delegate({ task: "do-quick" }, { task: "do-slow" })],
      "do-quick": [write("quick.txt"), say("Quick is written.")],
      "do-slow": [write("slow.txt"), stall],
    }),
  );
  const { child, output, done } = startTiller(project, ["-p", "Go.", "--permission-mode", "accept-edits"], { env });
  await vi.waitUntil(() => stalled && output.stderr.includes("1 file merged"), { timeout: 60_000 });
  child.kill("SIGKILL");
  await done;

  expect((await runTiller(project, ["agents"])).stdout).toMatch(/done · 1 merged.*interrupted · 1 waiting/s);
  expect(resultOf(await runTiller(project, ["-p", "-c", "--json", "Go on."], { env })).status).toBe("done");
  expect(requests.at(-1)?.raw).toMatch(/Quick is written.*kept and not merged.*slow\.txt/);
  expect(readdirSync(`${project.tillerHome}/worktrees`, { recursive: true })).toHaveLength(1);
  expect((await runTiller(project, ["agents", "a2", "--merge"])).stdout).toBe("Merged: slow.txt\n");
  expect(readdirSync(project.root).sort()).toEqual(["quick.txt", "slow.txt"]);
  await runTiller(project, ["undo"]);
  expect(readdirSync(project.root)).toEqual(["quick.txt"]);
});

test("a kill while a merge is being written leaves all of it or none", async () => {
  const project = makeProject({ "out/kept": "" });
  const many = call("bash", { command: "for n in $(seq 200); do echo $n > out/new$n.txt; done" });
  const { env } = await serveScript(team({ main: [delegate({ task: "do-many" })], "do-many": [many] }));
  const { child, done } = startTiller(project, [...TASK, "--no-sandbox", "--allow", "bash"], { env });
  const watcher = watch(`${project.root}/out`, (_, name) => name?.startsWith("new") && child.kill("SIGKILL"));
  await done;
  watcher.close();

  await runTiller(project, ["agents"]);
  expect([1, 201]).toContain(readdirSync(`${project.root}/out`).length);
  await runTiller(project, ["agents", "a1", "--merge"]);
  expect(readdirSync(`${project.root}/out`)).toHaveLength(201);
});

test("coders work and are merged under Deno", async () => {
  const project = makeProject({ ".gitignore": "node_modules\n", "node_modules/dep/index.js": "" }, { git: true });
  const script = team({
    main: [delegate({ task: "do-one" }, { task: "do-two" })],
    "do-one": [write("one.txt")],
    "do-two": [write("two.txt")],
  });
  const { changes } = resultOf(await runUnder("full", project, TASK, script));
  expect(changes.map(({ path }) => path).sort()).toEqual(["one.txt", "two.txt"]);
});

test("tiller research prints the report, and asks nothing more while the project is unchanged", async () => {
  const project = makeProject({ "api/server.txt": "s" });
  const map = { overview: "A shop.", modules: [{ path: "api", summary: "The server" }] };
  const { env, requests } = await serveScript([say(JSON.stringify(map)), say("All about it.")]);
  const first = await runTiller(project, ["research"], { env });
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining("## api\n\nAll about it.") });
  expect((await runTiller(project, ["research"], { env })).stdout).toBe(first.stdout);
  expect(requests).toHaveLength(2);
});
