import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { startTiller } from "@tiller/testing/cli";
import { makeProject, type Project } from "@tiller/testing/project";
import { PATIENTLY, sandboxed } from "@tiller/testing/sandbox/sandboxed";
import { call, say } from "@tiller/testing/script";
import { describe, expect, test } from "vitest";

const GIT = { git: true };

function withNested(): Project {
  const project = makeProject({ "a.txt": "a" }, GIT);
  project.git("clone", "-q", ".", "libs/inner");
  project.git("-C", "libs/inner", "config", "alias.mine", "status");
  return project;
}

describe.each(["bubblewrap", "landlock", "landlock-only"])("%s", (backend) => {
  test("what a command planted is gone once Tiller is killed, and the next session says so", async () => {
    const project = withNested();
    // With no mounts, nothing can be made beside a denied file.
    const denied = backend === "landlock-only" ? "" : '"read(./a.txt)"';
    const command =
      "echo x > .git/hooks/pre-push; echo . > .git/commondir; mkdir .tiller; echo x > .tiller/config.toml; " +
      "for tree in fresh node_modules/p; do git init -q $tree; echo x > $tree/.git/hooks/pre-push; done; touch ready; sleep 300";
    project.write({
      "../script.json": JSON.stringify({
        version: 1,
        replies: [call("bash", { command: "sh plant.sh; git status" }), say("")],
      }),
      "plant.sh": command,
      [`${project.tillerHome}/config.toml`]: `sandbox.backend = "${backend}"\npermissions.deny = [${denied}]`,
    });
    const model = ["--provider", "scripted", "--model", `${project.base}/script.json`];
    const { child } = startTiller(project, ["-p", "Go", "--permission-mode", "yolo", ...model]);
    await expect.poll(() => project.exists("ready"), PATIENTLY).toBe(true);
    const planted = () =>
      [
        ".git/hooks/pre-push",
        ".git/commondir",
        ".tiller",
        "fresh/.git/hooks/pre-push",
        "node_modules/p/.git/hooks/pre-push",
      ].filter(project.exists);
    expect(planted()).toEqual(expect.arrayContaining([".git/commondir", ".tiller", "fresh/.git/hooks/pre-push"]));

    child.kill("SIGKILL");

    await expect.poll(planted, PATIENTLY).toEqual([]);
    const { notices } = await sandboxed(backend, { project });
    expect(notices().join()).toMatch(/killed during a command.*\.tiller/);
    expect(project.git("ls-files", "-t")).toBe("H a.txt\n");
    expect(project.read("libs/inner/.git/config")).toContain("mine");
    expect(readdirSync(`${project.tillerHome}/guards`)).toEqual([]);
  });

  test("a bare repository takes a push, but no hooks or config, and a new one runs no programs", async () => {
    const project = makeProject({ "a.txt": "a" }, GIT);
    project.git("init", "-q", "--bare", "remote.git");
    project.write({ "remote.git/hooks/post-update": "mine" });
    const config = project.read("remote.git/config");
    const { run } = await sandboxed(backend, { project });

    const push = await run("git push -q remote.git main 2>/dev/null", GIT);
    await run("git init -q --bare new", GIT);
    await run(
      "for store in remote.git new; do echo x > $store/hooks/post-update; git -C $store config core.pager x; done",
    );

    expect(push.code).toBe(0);
    expect(["hooks/post-update", "config"].map((name) => project.read(`remote.git/${name}`))).toEqual(["mine", config]);
    expect(project.read("new/config")).not.toContain("pager");
    expect(project.exists("new/hooks/post-update")).toBe(false);
  });

  test("a nested repository takes commits, but no hooks or config", async () => {
    const { project, run } = await sandboxed(backend, { project: withNested() });
    const config = project.read("libs/inner/.git/config");

    const commit = await run("cd libs/inner && echo b > a.txt && git commit -qam Second", GIT);
    await run("cd libs/inner; git config core.pager x; echo x > .git/hooks/pre-push; echo . > .git/commondir", GIT);
    await run("echo x >> libs/inner/.git/config");

    expect(commit).toMatchObject({ code: 0, output: "" });
    expect(project.read("libs/inner/.git/config")).toBe(config);
    expect(["hooks/pre-push", "commondir"].filter((path) => project.exists(`libs/inner/.git/${path}`))).toEqual([]);
  });
});

test("a repository that a command starts runs no programs and can be removed, until the user changes it", async () => {
  const { project, run } = await sandboxed("bubblewrap");
  await run("git clone -q . one && git clone -q . two && git worktree add -q side", GIT);
  await run("echo x > one/.git/hooks/pre-push; git -C one config core.pager x", GIT);
  await run("git init -q --bare store; mkdir odd; echo 'gitdir: ../store' > odd/.git", GIT);
  project.git("-C", "two", "config", "alias.mine", "status");

  expect(project.read("one/.git/config")).not.toContain("pager");
  expect(["one/.git/hooks/pre-push", "odd/.git", "side/.git"].filter(project.exists)).toEqual(["side/.git"]);
  await run("rm -rf one two");
  expect(project.exists("one")).toBe(false);
  expect(project.read("two/.git/config")).toContain("mine");
});

test("the next session puts things back when nothing else could, as after a power cut", async () => {
  const { project, start } = await sandboxed("bubblewrap");
  const job = await start("sleep 300");
  const guards = `${project.tillerHome}/guards`;
  const record = readFileSync(`${guards}/${readdirSync(guards)[0]}`);
  job.kill();
  await job.exited;
  writeFileSync(`${guards}/${process.pid}_earlier_abcd`, record);
  project.write({ ".tiller/config.toml": "not toml" });

  const { notices } = await sandboxed("bubblewrap", { project });

  expect(project.exists(".tiller")).toBe(false);
  expect(notices().join()).toContain("killed during a command");
});

test("repositories among installed files lose what commands planted, keep the user's hooks, and can be removed", async () => {
  const project = makeProject({ "a.txt": "a" }, GIT);
  for (const tree of [".venv/src/lib", "target/old"]) project.git("clone", "-q", ".", tree);
  project.write({ ".venv/src/lib/.git/hooks/pre-push": "mine" });
  const { session, run, notices, close } = await sandboxed("bubblewrap", { project });
  await session.host.clock.sleep(50);

  const { code } = await run(
    "rm -r -f target && git -C .venv/src/lib config core.pager x && echo x > .venv/src/lib/.git/hooks/pre-commit && " +
      "git init -q --bare node_modules/a/b && echo x > node_modules/a/b/hooks/update",
  );
  await expect.poll(() => notices().join(), PATIENTLY).toContain("node_modules/a/b/hooks/update");
  await run("echo x > node_modules/a/b/hooks/update");
  await close();

  expect(code).toBe(0);
  expect(project.read(".venv/src/lib/.git/config")).not.toContain("pager");
  const hooks = [
    ".venv/src/lib/.git/hooks/pre-push",
    ".venv/src/lib/.git/hooks/pre-commit",
    "node_modules/a/b/hooks/update",
  ];
  expect(hooks.filter(project.exists)).toEqual(hooks.slice(0, 1));
});
