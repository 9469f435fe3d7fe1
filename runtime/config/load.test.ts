import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { scratchInstallation } from "@tiller/testing/installation";
import { expect, test } from "vitest";
import { rememberForProject } from "./edit.ts";
import { loadConfig } from "./load.ts";

function load(contents: Parameters<typeof scratchInstallation>[0], options = {}) {
  const at = scratchInstallation(contents);
  return loadConfig(at, at.root, options);
}

test("each layer outranks the one beneath it", async () => {
  const user = 'model = "user"';
  const project = 'model = "project"';
  const env = { TILLER_MODEL: "env" };
  const loaded = await Promise.all([
    load({ user }),
    load({ user, project }, { trust: true }),
    load({ user, project, env }, { trust: true }),
    load({ user, project, env }, { trust: true, model: "flag" }),
  ]);
  expect(loaded.map(({ config }) => config.model)).toEqual(["user", "project", "env", "flag"]);
});

test("rules and folders add up across layers, and other lists replace", async () => {
  const at = scratchInstallation({
    user: 'verify = ["a"]\nadd_dirs = ["/u"]\n[permissions]\ndeny = ["bash(a)"]',
    project: 'add_dirs = ["../lib"]\n[permissions]\ndeny = ["bash(c)"]',
  });
  await rememberForProject(at, at.root, "permissions.deny", ["bash(b)"]);
  await rememberForProject(at, "/another", "permissions.deny", ["bash(x)"]);
  const { config } = await loadConfig(at, at.root, { trust: true, deny: ["bash(d)"], addDirs: ["/f"], verify: ["b"] });
  expect(config.permissions.deny).toEqual(["bash(a)", "bash(b)", "bash(c)", "bash(d)"]);
  expect(config.add_dirs).toEqual(["/u", `${dirname(at.root)}/lib`, "/f"]);
  expect(config.verify).toEqual(["b"]);
});

test("a file's URL and model do not follow a switch to another provider", async () => {
  const user = 'provider = "ollama"\nmodel = "small"\nbase_url = "http://127.0.0.1:1/v1"';
  const { config } = await load({ user }, { provider: "openai" });
  expect([config.provider, config.model, config.base_url]).toEqual(["openai", undefined, undefined]);
  expect((await load({ user }, { provider: "ollama" })).config.model).toBe("small");
});

test("a byte-order mark and CRLF load like a clean file", async () => {
  const user = 'model = "m" # note\nappend_system_prompt = """\none\ntwo"""\n\n[limits]\nmax_steps = 3\n';
  const saved = await load({ user: `\ufeff${user.replaceAll("\n", "\r\n")}` });
  expect(saved.problem).toBeUndefined();
  expect(saved.config).toEqual((await load({ user })).config);
});

test.each([
  ['# mine\n\nmodle = "x"', /config\.toml:3: unknown key modle\. Did you mean model\?/],
  ['model = "x"\n[permisions]\nallow = []', /:2: unknown key permisions\. Did you mean permissions\?/],
  ['[permissions]\nallow = [\n "a", # mode = 1\n]\nmode = "yollo"', /:5: permissions\.mode .* Did you mean "yolo"\?/],
  [
    '[models."gpt-6.2"]\nprice = { input = 1, ouput = 2 }',
    /:2: unknown key .*Did you mean models."gpt-6.2".price.output/,
  ],
  ['[roles]\nreviwer = "x"', /:2: .*Did you mean roles\.reviewer/],
  ['[limits]\nmodel = "x"', /:2: .*model belongs above the first \[table\]/],
  ['[limits]\nmax_steps = "9"', /:2: limits\.max_steps must be a number/],
  ['[providers.a]\napi_key = "sk-SECRET"', /:2: .*tiller setup/],
  ["\nmodel = sk-SECRET", /:2: not valid TOML.*needs quotes/],
  ["version = 2\nnovelty = 1", /version 2.*Upgrade Tiller/],
  ["[__proto__]\npolluted = 1", /reserved name/],
  [`${"a.".repeat(50)}a = 1`, /levels deep/],
  [`# ${"x".repeat(300_000)}`, /over the limit/],
  [Buffer.from('\ufeffmodel = "x"', "utf16le"), /Save it as UTF-8/],
])("faulty file %# is refused with its cause, and the other layers still load", async (user, message) => {
  const { problem, config } = await load({ user }, { maxSteps: 4 });
  expect(problem?.message).toMatch(message);
  expect(problem?.message).not.toContain("SECRET");
  expect(config.limits.max_steps).toBe(4);
});

test("a bad variable is named", async () => {
  const { problem, config } = await load({ env: { TILLER_CONTEXT: "lots", TILLER_MODEL: "m" } });
  expect(problem?.message).toBe("TILLER_CONTEXT: context must be a number.");
  expect(config.model).toBe("m");
});

test("a project config that links to a device is refused unread", async () => {
  const at = scratchInstallation();
  symlinkSync("/dev/null", at.projectFile);
  expect((await loadConfig(at, at.root, {})).problem?.message).toContain("not a regular file");
});

test("the user's file is not taken for a project's in the folder above it", async () => {
  const at = scratchInstallation({ user: 'model = "m"' });
  expect(await loadConfig(at, dirname(at.home), {})).toMatchObject({ warnings: [], config: { model: "m" } });
});

test("a damaged record of projects is reported and never overwritten", async () => {
  const at = scratchInstallation();
  const path = `${at.home}/projects.json`;
  writeFileSync(path, '{"version":1,');
  expect((await loadConfig(at, at.root, {})).problem?.message).toContain("is damaged");
  await expect(rememberForProject(at, at.root, "permissions.allow", ["bash(a)"])).rejects.toThrow("is damaged");
  expect(readFileSync(path, "utf8")).toBe('{"version":1,');
  rmSync(path);
  expect((await loadConfig(at, at.root, {})).problem).toBeUndefined();
});
