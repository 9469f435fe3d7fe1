import * as fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { runTiller } from "@tiller/testing/cli";
import { clientFor, pathsFor } from "@tiller/testing/code/searching";
import { makeProject, type Project } from "@tiller/testing/project";
import fc from "fast-check";
import { expect, test } from "vitest";
import { indexDirectory } from "./store.ts";

/** Until files are older than the clock's tick, their stamps are not relied on at all. */
const settle = () => setTimeout(30);

function storedFiles({ tillerHome, root }: Project) {
  const folder = indexDirectory(tillerHome, root);
  return fs.readdirSync(folder).flatMap((name) => (name === "lock" ? [] : `${folder}/${name}`));
}

async function indexed(project: Project) {
  const client = clientFor(project);
  const find = async (text: string) => {
    await settle();
    return (await pathsFor(client, project, text)).sort();
  };
  await find("anything");
  return find;
}

test("after any series of writes and removals, a search gives exactly the files that hold the word", async () => {
  const path = fc.constantFrom("a.ts", "b.txt", "x/c.py", "x/y/d.txt", "z/e.txt");
  const word = fc.constantFrom("apple", "melon", undefined);
  const step = fc.record({ path, word, reader: fc.nat(1), wait: fc.boolean() });
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 16 }), async (steps) => {
    const project = makeProject();
    const clients = [clientFor(project), clientFor(project)] as const;
    const words = new Map<string, string | undefined>();
    for (const { path, word, reader, wait } of steps) {
      words.set(path, word);
      if (word) project.write({ [path]: word });
      else fs.rmSync(`${project.root}/${path}`, { force: true });
      if (wait) await settle();
      const expected = [...words.keys()].filter((name) => words.get(name) === "apple");
      expect((await pathsFor(clients[reader as 0 | 1], project, "apple")).sort()).toEqual(expected.sort());
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 5 });
});

test("a rewrite that keeps the size and the modification time is noticed", async () => {
  const project = makeProject({ "a.txt": "apple" });
  fs.utimesSync(`${project.root}/a.txt`, 1000, 1000);
  const find = await indexed(project);
  project.write({ "a.txt": "melon" });
  fs.utimesSync(`${project.root}/a.txt`, 1000, 1000);
  expect([await find("apple"), await find("melon")]).toEqual([[], ["a.txt"]]);
});

test("a file in a folder that was empty, and a change of ignore rules, are noticed", async () => {
  const project = makeProject({
    ".gitignore": "old.txt\n",
    "old.txt": "apple",
    "sub/.tillerignore": "",
    "sub/b.txt": "apple",
  });
  fs.mkdirSync(`${project.root}/deep/er`, { recursive: true });
  const find = await indexed(project);
  project.write({ "deep/er/new.txt": "apple" });
  expect(await find("apple")).toEqual(["deep/er/new.txt", "sub/b.txt"]);
  project.write({ ".gitignore": "deep\n" });
  expect(await find("apple")).toEqual(["old.txt", "sub/b.txt"]);
  project.write({ "sub/.tillerignore": "b.txt\n" });
  expect(await find("apple")).toEqual(["old.txt"]);
});

test("nothing is stored of secret, denied, binary or linked files", async () => {
  const project = makeProject({
    ".env": "A=zebra",
    "private/a.txt": "zebra",
    "a.bin": "zebra\0",
    "../outside.txt": "zebra",
    ".tiller/config.toml": '[permissions]\ndeny = ["read(private/**)"]\n',
    "open.txt": "apple",
  });
  fs.symlinkSync(`${project.base}/outside.txt`, `${project.root}/link.txt`);
  expect(await (await indexed(project))("zebra")).toEqual([]);
  const stored = storedFiles(project)
    .map((path) => fs.readFileSync(path, "latin1"))
    .join();
  expect(stored).toContain("appl");
  expect(stored).not.toContain("zebra");
});

test("an edit leaves the rest of the index as it is, and many edits leave few segments", async () => {
  const names = Array.from({ length: 60 }, (_, at) => `f${at}.txt`);
  const project = makeProject(Object.fromEntries(names.map((name) => [name, "apple"])));
  const find = await indexed(project);
  const first = storedFiles(project);
  for (const name of names.slice(0, 20)) {
    project.write({ [name]: "melon" });
    await find("melon");
  }
  expect(await find("melon")).toHaveLength(20);
  expect(storedFiles(project)).toEqual(expect.arrayContaining(first));
  expect(storedFiles(project).length).toBeLessThan(8);
});

test.each([".segment", ".json"])("a damaged %s file is built again", async (ending) => {
  const project = makeProject({ "a.txt": "apple" });
  const find = await indexed(project);
  for (const path of storedFiles(project)) if (path.endsWith(ending)) fs.truncateSync(path, 9);
  expect(await find("apple")).toEqual(["a.txt"]);
});

test("processes that build at once all answer in full", async () => {
  const project = makeProject(
    Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`f${at}.py`, "def apple(): 1"])),
  );
  const runs = await Promise.all([1, 2, 3].map(() => runTiller(project, ["search", "apple", "--limit=500", "--json"])));
  expect(runs.map(({ stdout }) => JSON.parse(stdout).results.length)).toEqual([200, 200, 200]);
});

test("a large batch, such as the rest of a killed build, keeps what is already indexed", async () => {
  const files = (prefix: string) => Object.fromEntries(Array.from({ length: 120 }, (_, at) => [prefix + at, "apple"]));
  const project = makeProject(files("a"));
  const find = await indexed(project);
  const first = storedFiles(project);
  project.write(files("b"));
  await find("apple");
  expect(storedFiles(project)).toEqual(expect.arrayContaining(first));
});

test("a folder that is replaced by a file, or by a link to itself, takes its files out of the index", async () => {
  const project = makeProject({ "x/a.txt": "apple", "y/b.txt": "apple", "c.txt": "apple" });
  const find = await indexed(project);
  for (const name of ["x", "y"]) fs.rmSync(`${project.root}/${name}`, { recursive: true });
  project.write({ x: "apple" });
  fs.symlinkSync("y", `${project.root}/y`);
  expect(await find("apple")).toEqual(["c.txt", "x"]);
});

test("building an index removes those that have not changed for 30 days, and no other", async () => {
  const project = makeProject({ "a.txt": "apple" });
  const folder = `${project.tillerHome}/cache/index`;
  for (const days of [29, 31]) {
    project.write({ [`${folder}/aged-${days}/manifest.json`]: "{}" });
    const then = new Date(Date.now() - days * 24 * 3600 * 1000);
    fs.utimesSync(`${folder}/aged-${days}`, then, then);
  }
  await indexed(project);
  expect(fs.readdirSync(folder).filter((name) => name.startsWith("aged"))).toEqual(["aged-29"]);
});
