import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, readdirSync, statSync, utimesSync } from "node:fs";
import { bash, edit, runSteps, startStepped, treeOf } from "@tiller/testing/changes/steps";
import { makeProject } from "@tiller/testing/project";
import { expect, test, vi } from "vitest";

const storeOf = (project) => `${project.tillerHome}/checkpoints/v1`;
const namesIn = (project, folder) =>
  readdirSync(`${storeOf(project)}/${folder}`, { recursive: true, encoding: "utf8" });
const sizeOf = (project) =>
  namesIn(project, "objects")
    .map((name) => statSync(`${storeOf(project)}/objects/${name}`))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
const many = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n % 20}/f${n}`, `file ${n}\n`]));

/** The store spares what is only seconds old. */
function skipAhead(agent, ms) {
  const { clock } = agent.host;
  agent.host.clock = { ...clock, now: () => clock.now() + ms };
}

test("a large tree is packed and indexed once, and every kind of change in it is still seen", async () => {
  const project = makeProject(many(2100));
  // The index vouches only for files that last changed in an earlier second.
  await vi.waitUntil(() => Date.now() > statSync(`${project.root}/p19/f2099`).ctimeMs + 2100, { timeout: 10_000 });
  const before = treeOf(project.root);
  await runSteps({ project }, [bash("mkdir x; rmdir x")]);
  const stored = [namesIn(project, "baselines"), namesIn(project, "objects/pack")];
  expect(stored[0]).toContainEqual(expect.stringMatching(/\.index$/));

  const { agent, result } = await runSteps({ project }, [
    bash(
      "cp -p p1/f1 ../tmp/f; echo 'FILE 1' > p1/f1; touch -r ../tmp/f p1/f1; chmod 600 p2/f2; rm p3/f3; echo new > p4/new",
    ),
    bash("cp -p p1/f1 ../tmp/f; echo 'file 1' > p1/f1; touch -r ../tmp/f p1/f1"),
  ]);
  expect(result.changes.map(({ path }) => path)).toEqual(["p1/f1", "p2/f2", "p3/f3", "p4/new", "p1/f1"]);
  expect([namesIn(project, "baselines"), namesIn(project, "objects/pack")]).toEqual(stored);
  await agent.send({ type: "undo", confirm: true });
  expect(treeOf(project.root)).toEqual(before);
});

test("sessions that take their first snapshots together can each undo their own change", async () => {
  const project = makeProject(many(300));
  const before = treeOf(project.root);
  const runs = await Promise.all([1, 2, 3].map((n) => runSteps({ project }, [bash(`echo x >> p${n}/f${n}`)])));
  for (const [index, { agent }] of runs.entries()) {
    await agent.send({ type: "undo", file: `p${index + 1}/f${index + 1}`, confirm: true });
  }
  expect(treeOf(project.root)).toEqual(before);
});

test("the store stays under its quota by dropping the oldest changes", async () => {
  const agent = await startStepped({ files: { source: "keep\n" }, config: "[checkpoints]\nquota_mb = 1\n" });
  const { project } = agent;
  const contents = [];
  for (let turn = 0; turn < 12; turn++) {
    skipAhead(agent, 10_000);
    await agent.steps([bash("head -c 150000 /dev/urandom > data")]);
    contents.push(treeOf(project.root).data);
    expect(sizeOf(project)).toBeLessThan(1024 * 1024);
  }
  await agent.send({ type: "undo", confirm: true });
  expect(treeOf(project.root).data === contents.at(-2)).toBe(true);
  const { conflicts } = await agent.send({ type: "restore", turn: 2, what: "files", confirm: true });
  expect(conflicts).toEqual([{ path: "data", reason: expect.stringContaining("quota") }]);
});

test("a project larger than the quota keeps its small files and names the rest", async () => {
  const data = Object.fromEntries([1, 2, 3, 4].map((n) => [`data/${n}`, randomBytes(300_000 + n)]));
  const config = "[checkpoints]\nquota_mb = 1\n";
  const { agent } = await runSteps({ files: { ...data, source: "old" }, config }, [bash("echo new > source")]);
  expect(sizeOf(agent.project)).toBeLessThan(600_000);
  expect(agent.all("notice").map(({ text }) => text)).toContainEqual(expect.stringMatching(/data\/4 \(no room/));
  await agent.send({ type: "undo", confirm: true });
  expect(agent.project.read("source")).toBe("old");
});

test("garbage collection frees a deleted session's content, loose or packed, and keeps the others'", async () => {
  const project = makeProject({ ...many(250), big: randomBytes(200_000), a: "a\n" });
  const { agent: gone } = await runSteps({ project }, [bash("head -c 200000 /dev/urandom > big")]);
  await gone.steps([bash("rm big p*/f1*")]);
  const { agent: kept } = await runSteps({ project }, [bash("rm p2/f2")]);
  await gone.client.request({ type: "delete_session", id: gone.id });
  await kept.client.close();
  expect(sizeOf(project)).toBeGreaterThan(400_000);

  utimesSync(`${storeOf(project)}/collected`, 0, 0);
  const later = await startStepped({ project });
  skipAhead(later, 10_000);
  await later.steps(edit("a", "a", "b"));
  await vi.waitUntil(() => statSync(`${storeOf(project)}/collected`).mtimeMs > 0, { timeout: 20_000 });
  expect(sizeOf(project)).toBeLessThan(100_000);
  await later.client.send(kept.id, { type: "undo", confirm: true });
  expect(project.read("p2/f2")).toBe("file 2\n");
});

test("a git that is killed while storing does not pass for a finished snapshot", async () => {
  const project = makeProject(many(250));
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  project.write({ "../bin/git": `#!/bin/sh\ncase "$*" in *fast-import*) kill -9 $$;; esac\nexec ${git} "$@"\n` });
  chmodSync(`${project.base}/bin/git`, 0o755);
  const { agent } = await runSteps({ project, env: { PATH: `${project.base}/bin:${project.env.PATH}` } }, [
    bash("rm p1/f1"),
  ]);
  expect(agent.model.requests.at(-1).results.at(-1).text).toContain("git fast-import: ended by a signal");
  expect(project.exists("p1/f1")).toBe(true);
});

test("without leave to run programs, file tools are still undone", async () => {
  const agent = await startStepped({ files: { a: "a\n" } });
  agent.host.grants = { ...agent.host.grants, run: false };
  await agent.steps(edit("a", "a", "b"));
  await agent.send({ type: "undo" });
  expect(agent.project.read("a")).toBe("a\n");
  expect(agent.project.exists(`${storeOf(agent.project)}/HEAD`)).toBe(false);
});
