import { hostFor } from "@tiller/testing/agent";
import { resultOf, runTiller } from "@tiller/testing/cli";
import { makeProject } from "@tiller/testing/project";
import { expect, onTestFinished, test } from "vitest";
import { lazyRuntime } from "./context.ts";
import { DemoRouter } from "./demo-router.ts";

test("the demo needs no home folder, and leaves nothing in the user's", async () => {
  const project = makeProject({ "a.txt": "" });
  const homes = [project.tillerHome, `${project.root}/a.txt/home`];

  const runs = await Promise.all(
    homes.map((TILLER_HOME) => runTiller(project, ["demo", "--json"], { env: { TILLER_HOME } })),
  );

  expect(runs.map((run) => resultOf(run).status)).toEqual(["done", "done"]);
  expect(
    ["sessions", "ledger", "usage", "checkpoints"].filter((name) => project.exists(`${project.tillerHome}/${name}`)),
  ).toEqual([]);
  expect((await runTiller(project, ["usage", "--json"])).stdout).not.toContain("scripted");
});

test("in the terminal app the demo's session is stored apart from the user's", async () => {
  const [project, sample] = [makeProject(), makeProject()];
  const host = hostFor(project);
  const router = new DemoRouter(lazyRuntime({ host, home: project.tillerHome }));
  router.add({ cwd: sample.root, client: lazyRuntime({ host, home: sample.tillerHome }) });
  onTestFinished(() => router.closeDemos().then(router.close));

  const demo = await router.request({ type: "create_session", cwd: sample.root, store: true });
  const own = await router.request({ type: "create_session", cwd: project.root, store: true });

  const stored = ({ tillerHome }) => [demo.id, own.id].filter((id) => project.exists(`${tillerHome}/sessions/${id}`));
  expect([stored(sample), stored(project)]).toEqual([[demo.id], [own.id]]);
  expect(await router.send(demo.id, { type: "status" })).toMatchObject({ cwd: sample.root });
  const fork = await router.send(demo.id, { type: "fork" });
  expect(await router.send(fork.id, { type: "status" })).toMatchObject({ cwd: sample.root });
});
