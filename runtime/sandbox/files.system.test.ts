import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { makeProject } from "@tiller/testing/project";
import { PATIENTLY, sandboxed } from "@tiller/testing/sandbox/sandboxed";
import { describe, expect, test } from "vitest";
import { redactorFor } from "../policy/redact.ts";
import { examineSandbox } from "./examine.ts";
import { sandboxStatus } from "./status.ts";

const GIT = { git: true };

describe.each(["bubblewrap", "landlock", "landlock-only"])("%s", (backend) => {
  test("writes reach the workspace and the temp folder, and nothing beside them", async () => {
    const { project, session, run } = await sandboxed(backend);
    project.write({ "../beside/keep.txt": "mine" });
    expect(await sandboxStatus(session)).toEqual({ backend });

    expect(await run('echo new > b.txt && echo kept > "$TMPDIR/t"')).toMatchObject({ code: 0, output: "" });
    const outside = await run("rm -rf ../beside");
    const readOnly = await run('cat "$TMPDIR/t"; echo changed > b.txt', { writes: false });

    expect(project.read("b.txt")).toBe("new\n");
    expect(project.read("../beside/keep.txt")).toBe("mine");
    expect(outside.explanation).toContain("unsandboxed: true");
    expect(readOnly.output).toContain("kept");
    expect(readOnly.explanation).toContain("read-only");
  });

  test("credentials, Tiller's home and denied paths are hidden, even those that appear later", async () => {
    const { project, run } = await sandboxed(backend, { config: '[permissions]\ndeny = ["read(data/private/**)"]' });
    project.write({ "../home/.ssh/id": "SECRET", "../home/notes": "plain", "../home/.tiller/keys": "SECRET" });
    const read = "cat ~/.ssh/id ~/.aws/credentials ~/.tiller/keys data/private/x data/public ~/notes";
    await run(read);
    project.write({ "../home/.aws/credentials": "SECRET", "data/private/x": "SECRET", "data/public": "open" });

    const { output } = await run(read);

    expect(output).toContain("openplain");
    expect(output).not.toContain("SECRET");
  });

  test("git neither shows nor commits a denied folder as deleted", async () => {
    const project = makeProject({ "a.txt": "a", "data/private/x": "SECRET" }, GIT);
    const { run } = await sandboxed(backend, { project, config: '[permissions]\ndeny = ["read(data/private/**)"]' });
    // Git would read a file whose time it cannot tell from that of its index.
    utimesSync(`${project.root}/data/private/x`, 1, 1);
    project.git("update-index", "--refresh");

    const { output } = await run("echo b > a.txt; git diff; git add -A; git commit -qam Second", GIT);

    expect(output).not.toContain("SECRET");
    expect(project.git("show", "--name-only", "--format=%s")).toBe("Second\n\na.txt\n");
  });

  test("git passes over a denied file that it tracks, and the user's change to that stays theirs", async () => {
    const project = makeProject({ "src/a.txt": "a", "keys.txt": "SECRET", local: "SECRET" }, GIT);
    project.git("update-index", "--skip-worktree", "local");
    project.write({ "keys.txt": "NEWER SECRET" });
    const config = '[permissions]\ndeny = ["read(keys.txt)", "read(local)"]';
    const { run } = await sandboxed(backend, { project, config });

    const diff = await run("git diff && git status --short", { writes: false, readsIndex: true });
    const steps = "echo b > src/a.txt && git stash -q && git stash pop -q && git add -A && git commit -qam Second";
    const commit = await run(steps, { git: true, readsIndex: true });

    expect([diff, commit]).toMatchObject([
      { code: 0, output: "" },
      { code: 0, output: "" },
    ]);
    expect(project.git("show", "--name-only", "--format=%s")).toBe("Second\n\nsrc/a.txt\n");
    expect(project.git("ls-files", "-t")).toBe("H keys.txt\nS local\nH src/a.txt\n");
    expect(project.git("status", "--short")).toBe(" M keys.txt\n");
  });

  test("a file that the user adds beside a hidden one can be read by the next command", async () => {
    const { project, run } = await sandboxed(backend);
    await run("true");
    project.write({ "../home/new.txt": "new" });

    expect((await run("cat ~/new.txt")).output).toBe("new");
  });

  test("a denied path is hidden in another temp folder too", async () => {
    const other = makeProject({ x: "SECRET" });
    const { run } = await sandboxed(backend, { config: `[permissions]\ndeny = ["read(${other.root}/x)"]` });

    expect(await run(`grep -c SECRET ${other.root}/x`)).toMatchObject({ code: 2 });
  });

  test("a commit works, while hooks, config and .tiller/ stay as they were and new ones do not last", async () => {
    const { project, run } = await sandboxed(backend);
    const config = project.read(".git/config");
    const hooks = readdirSync(`${project.root}/.git/hooks`);

    const commit = await run("echo b > a.txt && git commit -qam Second", GIT);
    const { output } = await run(
      "echo x > .git/hooks/pre-push; git config core.pager x; echo . > .git/commondir; mkdir .tiller; echo x > .tiller/config.toml",
      GIT,
    );

    expect(commit).toMatchObject({ code: 0, output: "" });
    expect(project.git("log", "-1", "--format=%s")).toBe("Second\n");
    expect(project.read(".git/config")).toBe(config);
    expect(readdirSync(`${project.root}/.git/hooks`)).toEqual(hooks);
    expect([project.exists(".tiller"), project.exists(".git/commondir")]).toEqual([false, false]);
    const copies = /What it found there is in (.*)\.\n/.exec(output)?.[1];
    expect(readFileSync(`${copies}${project.root}/.tiller/config.toml`, "utf8")).toBe("x\n");
  });

  test("a worktree under Tiller's home commits from a subfolder, and sees no more of that home", async () => {
    const project = makeProject({ "app/a.txt": "a\n" }, GIT);
    const tree = `${project.tillerHome}/worktrees/one`;
    project.git("worktree", "add", "-qb", "side", tree);
    const { run } = await sandboxed(backend, { project, cwd: `${tree}/app` });

    expect(await run("echo b > a.txt && git commit -qam Side", GIT)).toMatchObject({ code: 0, output: "" });
    const { output } = await run(
      `cat ~/.tiller/config.toml; echo x > ${project.root}/app/a.txt; echo x > ../.git`,
      GIT,
    );

    expect(project.git("log", "-1", "--format=%s", "side")).toBe("Side\n");
    expect(output).not.toContain("backend");
    expect(project.read("app/a.txt")).toBe("a\n");
    expect(project.read(`${tree}/.git`)).toContain("gitdir:");
  });

  test("no placeholder appears in the project", async () => {
    const project = makeProject({ "a.txt": "a" });
    const { start } = await sandboxed(backend, { project });
    const running = await start("echo started; sleep 300");
    await expect.poll(running.output, PATIENTLY).toContain("started");

    expect(readdirSync(project.root, { recursive: true })).toEqual(["a.txt"]);
    running.kill();
    await running.exited;
    expect(readdirSync(project.root, { recursive: true })).toEqual(["a.txt"]);
  });

  test("doctor tries each protection and names those that do not hold", async () => {
    const { session, project } = await sandboxed(backend);
    const findings = await examineSandbox(session, session.config, project.root);

    const open = findings.filter(({ ok }) => !ok).map(({ name }) => name.replace("Sandbox: ", ""));
    const limits = [
      "changing file modes outside the workspace",
      "writing .git without running git",
      "changing git hooks",
    ];
    expect(open).toEqual(backend === "landlock-only" ? limits : []);
    expect(findings).toHaveLength(12);
  });
});

describe.each(["bubblewrap", "landlock"])("%s mounts", (backend) => {
  test(".git needs a git command, and protected paths cannot be moved from under their rules", async () => {
    const project = makeProject({ ".husky/_/pre-commit": "true\n", "data/private/x": "SECRET" }, GIT);
    project.git("config", "core.hooksPath", ".husky/_");
    const { run } = await sandboxed(backend, { project, config: '[permissions]\ndeny = ["read(data/private/**)"]' });

    const direct = await run("touch .git/x");
    await run("mv .git old; mv .husky h; mv data d; echo x > .husky/_/pre-commit", GIT);

    expect(direct.explanation).toContain("names `git`");
    expect(readdirSync(project.root).sort()).toEqual([".git", ".husky", "data"]);
    expect(project.read(".husky/_/pre-commit")).toBe("true\n");
  });

  test("git config stays read-only after the user replaces the file", async () => {
    const { project, run } = await sandboxed(backend);
    await run("git status", GIT);
    project.git("config", "user.name", "Mine");

    const { explanation } = await run("echo '[alias]' >> .git/config", GIT);

    expect(explanation).toContain("hooks and config");
    expect(project.read(".git/config")).toMatch(/name = Mine\n$/);
  });

  test("/tmp is the session's own, and goes with it", async () => {
    const { project, run, close } = await sandboxed(backend);
    const name = `/tmp/${project.base.split("/").at(-1)}.txt`;
    await run(`echo kept > ${name}; mkdir -p /tmp/shut/inner; chmod 500 /tmp/shut`);

    expect((await run(`cat ${name}`, { writes: false })).output).toBe("kept\n");
    expect(project.exists(name)).toBe(false);
    await close();
    expect(readdirSync(`${project.base}/tmp`)).toEqual([]);
  });
});

test("caches can be written, but not where programs are run from", async () => {
  const project = makeProject();
  const folders = [".cargo/registry", ".cargo/bin", ".npm/_cacache", ".npm/_npx", ".cache/pip/bin"];
  for (const folder of folders) mkdirSync(`${project.userHome}/${folder}`, { recursive: true });
  const { run } = await sandboxed("bubblewrap", {
    project,
    env: { PATH: `${project.env.PATH}:${project.userHome}/.cache/pip/bin` },
  });

  await run(`for folder in ${folders.join(" ")}; do touch ~/$folder/x; done`);

  expect(folders.filter((folder) => project.exists(`../home/${folder}/x`))).toEqual([
    ".cargo/registry",
    ".npm/_cacache",
  ]);
  expect(await run('mkdir -p "$GOCACHE" "$PIP_CACHE_DIR" "$XDG_CACHE_HOME/new-tool"')).toMatchObject({ code: 0 });
});

test("pnpm's store opens only to a download, and never while global programs share its files", async () => {
  const { project, run } = await sandboxed("bubblewrap");
  project.write({ "../home/.local/share/pnpm/store/x": "" });
  const write = "touch ~/.local/share/pnpm/store/x";

  const codes = [(await run(write)).code, (await run(write, { network: true })).code];
  project.write({ "../home/.local/share/pnpm/global/x": "" });

  expect([...codes, (await run(write, { network: true })).code]).toEqual([1, 0, 1]);
});

test("the model hears why git cannot add a new file that is denied", async () => {
  const { project, run } = await sandboxed("bubblewrap", { config: '[permissions]\ndeny = ["read(new.txt)"]' });
  project.write({ "new.txt": "" });

  expect((await run("git add -A", GIT)).explanation).toContain("Name the other paths");
});

test("npm keeps its mirror and loses its token", async () => {
  const { project, run } = await sandboxed("bubblewrap");
  project.write({ "../home/.npmrc": "registry=https://mirror.invalid/\r\n//mirror.invalid/:_authToken=SECRET\r\n" });

  const { output } = await run('cat ~/.npmrc "$npm_config_userconfig"');

  expect(output).toContain("registry=https://mirror.invalid/");
  expect(output).not.toContain("SECRET");
});

test("a command may start a repository, but not one that runs programs", async () => {
  const project = makeProject({ "a.txt": "a" });
  const { run } = await sandboxed("bubblewrap", { project });

  await run(
    "git init -q && git remote add origin ../x && git add . && git commit -qm First && git config core.fsmonitor x && echo x > .git/hooks/pre-push",
    GIT,
  );

  expect(project.git("log", "--format=%s")).toBe("First\n");
  expect(project.read(".git/config")).toContain("url = ../x");
  expect(project.read(".git/config")).not.toContain("fsmonitor");
  expect(project.exists(".git/hooks/pre-push")).toBe(false);
});

test("a .git file or a link in the project opens nothing outside it", async () => {
  const other = makeProject({}, GIT);
  const project = makeProject({ ".git": `gitdir: ${other.root}/.git\n`, "../home/.ssh/keys/id": "SECRET" });
  symlinkSync(`${project.userHome}/.ssh/keys`, `${project.root}/.tiller`);
  const { run } = await sandboxed("bubblewrap", { project, env: { OTHER: other.root } });

  const { output } = await run("ls $OTHER/.git; touch $OTHER/.git/x; cat .tiller/id", GIT);

  expect(output).toContain("HEAD");
  expect(output).not.toContain("SECRET");
  expect(other.exists(".git/x")).toBe(false);
});

test("putting back never follows a link out of the project", async () => {
  const other = makeProject({}, GIT);
  other.git("config", "user.name", "Other");
  const { project, run } = await sandboxed("landlock-only");
  const config = project.read(".git/config");

  await run(`mv .git old && ln -s ${other.root}/.git .git`, GIT);

  expect(other.read(".git/config")).toContain("Other");
  expect(project.read(".git/config")).toBe(config);
});

test("what an approved unsandboxed command changes is kept, though a job was running", async () => {
  const { project, run, start, notices } = await sandboxed("landlock-only");
  const job = await start("sleep 300");

  await run("git config user.name Approved", { unsandboxed: true });
  job.kill();
  await job.exited;

  expect(project.read(".git/config")).toContain("Approved");
  expect(notices()).toEqual([]);
});

test("what the runtime may not write, its commands may not either", async () => {
  const { project, run } = await sandboxed("bubblewrap", { grants: { canWrite: () => false, network: false } });

  expect((await run("touch b.txt")).code).toBe(1);
  expect(project.exists("b.txt")).toBe(false);
  await expect(run("true", { network: true })).rejects.toThrow("--allow-net");
});

test("Tiller's own program cannot be changed when it is installed in the project", async () => {
  const paths = ["node_modules/tiller/dist/a.js", "node_modules/koffi/a.js", "node_modules/other/a.js"];
  const project = makeProject(Object.fromEntries(paths.map((path) => [path, "old\n"])));
  const { session, run } = await sandboxed("bubblewrap", { project });
  session.host.system.assetDirectory = `${project.root}/node_modules/tiller/dist`;

  await run(`for path in ${paths.join(" ")}; do echo new > $path; done`);

  expect(paths.map(project.read)).toEqual(["old\n", "old\n", "new\n"]);
});

test("a hooks folder that the user's own git config names is read-only", async () => {
  const project = makeProject({ ".githooks/pre-push": "true\n" }, GIT);
  project.write({ "../home/.config/git/config": "[core] hooksPath = .githooks\n" });
  const { run } = await sandboxed("bubblewrap", { project });

  await run("echo x > .githooks/pre-push");

  expect(project.read(".githooks/pre-push")).toBe("true\n");
});

test("a dotenv file's values are known however deep it lies", async () => {
  const project = makeProject({ "a/b/c/d/.env.production": "DB_PASSWORD=d33p-value\n" });
  const { session, run } = await sandboxed("bubblewrap", { project });

  await run("true");

  expect((await redactorFor(session)).redact("d33p-value")).toBe("[redacted:DB_PASSWORD]");
});

test("a bubblewrap from before 0.5 still hides a denied folder, and git keeps its files", async () => {
  const project = makeProject({ "a.txt": "a", "private/x": "SECRET" }, GIT);
  const refuses = `case " $* " in *" --perms "*) echo "bwrap: Unknown option --perms" >&2; exit 1; esac`;
  project.write({ "../bin/bwrap": `#!/bin/sh\n${refuses}\nPATH='${project.env.PATH}' exec bwrap "$@"` });
  chmodSync(`${project.base}/bin/bwrap`, 0o755);
  const { run } = await sandboxed("bubblewrap", {
    project,
    env: { PATH: `${project.base}/bin:${project.env.PATH}` },
    config: '[permissions]\ndeny = ["read(private/**)"]',
  });

  expect(await run("ls private; git status --short", { git: true, readsIndex: true })).toMatchObject({
    code: 0,
    output: "",
  });
});
