import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { startAgent } from "@tiller/testing/agent";
import { makeProject } from "@tiller/testing/project";
import { call } from "@tiller/testing/script";
import { delegate, replace, team } from "@tiller/testing/team/team";
import { expect, test } from "vitest";

/** What each command prints in a coder's sandbox, once the coder has changed "original" to "copy" in one file. */
async function outputs(project, path, commands, env = {}) {
  const steps = [replace(path, "original", "copy"), ...commands.map((command) => call("bash", { command }))];
  const script = team({ main: [delegate({ task: "do-it", hold: true })], "do-it": steps });
  const agent = await startAgent({ project, env, script });
  await agent.run();
  expect(project.read(path)).toContain("original");
  return agent.model.requests
    .at(-2)
    ?.results.slice(2)
    .map(({ text }) => text);
}

test("an npm workspace's tests import the copy's code with the parent's packages", async () => {
  const project = makeProject(
    {
      ".gitignore": "node_modules\n",
      "package.json": JSON.stringify({ workspaces: ["packages/*"], scripts: { test: "runner check.js" } }),
      "packages/lib/package.json": '{"name":"@shop/lib"}',
      "packages/lib/index.js": 'module.exports = "original";\n',
      "check.js": 'console.log(require("@shop/lib"), require("dep"));\n',
      "node_modules/dep/index.js": 'module.exports = "installed";\n',
      "node_modules/dep/run.js": '#!/usr/bin/env node\nrequire(require("path").resolve(process.argv[2]));\n',
      "node_modules/plugin/index.js": 'console.log(require("@shop/lib"));\n',
    },
    { git: true },
  );
  const modules = `${project.root}/node_modules`;
  for (const folder of ["@shop", ".bin"]) mkdirSync(`${modules}/${folder}`);
  symlinkSync("../../packages/lib", `${modules}/@shop/lib`);
  symlinkSync("../dep/run.js", `${modules}/.bin/runner`);
  chmodSync(`${modules}/dep/run.js`, 0o755);

  const commands = [
    "npm test",
    "node node_modules/plugin",
    "npm exec -c 'touch node_modules/dep/new'",
    "git diff",
    "find node_modules -type f | wc -l",
  ];
  expect(await outputs(project, "packages/lib/index.js", commands)).toEqual([
    expect.stringContaining("copy installed"),
    expect.stringContaining("Cannot find module '@shop/lib'"),
    expect.stringContaining("Read-only file system"),
    expect.stringContaining('+module.exports = "copy"'),
    expect.stringMatching(/^0\b/),
  ]);
});

test.each(["project/.venv", "elsewhere"])("an editable Python install in %s imports the copy's code", async (place) => {
  const project = makeProject({ "pyproject.toml": "", "src/shop/__init__.py": 'WHO = "original"\n' });
  const venv = `${project.base}/${place}`;
  const python = `${venv}/bin/python`;
  execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
  const site = execFileSync(python, ["-c", "import site; print(site.getsitepackages()[0])"], {
    encoding: "utf8",
  }).trim();
  project.write({
    [`${site}/__editable__.shop-1.pth`]: `${project.root}/src\n`,
    [`${site}/dep/__init__.py`]: 'WHO = "installed"\n',
    [`${venv}/bin/check`]: `#!${python}\nimport shop, dep\nprint(shop.WHO, dep.WHO)\n`,
  });
  chmodSync(`${venv}/bin/check`, 0o755);
  const env = { PATH: `${venv}/bin:${project.env.PATH}`, VIRTUAL_ENV: venv };
  expect(await outputs(project, "src/shop/__init__.py", ["check"], env)).toEqual([
    expect.stringContaining("copy installed"),
  ]);
});

test("a coder's commands cannot change the project's hooks through its copy", async () => {
  const project = makeProject({ "a.txt": "original\n", "hooks/pre-commit": "true\n" }, { git: true });
  project.git("config", "core.hooksPath", "hooks");
  expect(await outputs(project, "a.txt", ["sh -c 'echo false > hooks/pre-commit'"])).toEqual([
    expect.stringContaining("Read-only file system"),
  ]);
});

test("installed packages that need a workspace package get the copy's, and built packages are there", async () => {
  const project = makeProject(
    {
      ".gitignore": "node_modules\ndist\n",
      "packages/lib/package.json": '{"name":"lib"}',
      "packages/lib/index.js": 'module.exports = "original " + require("./dist/built.js");\n',
      "packages/lib/dist/built.js": 'module.exports = "built";\n',
      "node_modules/@x/plugin/package.json": '{"peerDependencies":{"lib":"*"}}',
      "node_modules/@x/plugin/index.mjs": 'import lib from "lib"; console.log(lib);\n',
      "node_modules/preset/package.json": '{"dependencies":{"@x/plugin":"*"}}',
      "node_modules/preset/index.mjs": 'import "@x/plugin/index.mjs";\n',
      "node_modules/other/package.json": "not JSON",
    },
    { git: true },
  );
  symlinkSync("../packages/lib", `${project.root}/node_modules/lib`);
  const commands = ["node node_modules/preset/index.mjs", "find node_modules -type l | sort"];
  expect(await outputs(project, "packages/lib/index.js", commands)).toEqual([
    "copy built",
    "node_modules/lib\nnode_modules/other",
  ]);
});
