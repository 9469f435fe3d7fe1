import { cpSync } from "node:fs";
import { bash, edit, lines, runSteps, treeOf } from "@tiller/testing/changes/steps";
import { makeProject } from "@tiller/testing/project";
import { expect, test } from "vitest";

test("the session's diff takes git from the old tree to the new, and back", async () => {
  const files = {
    text: lines(40),
    "with space": "a\n",
    'odd"\tné': "a\n",
    crlf: "\ufeffa\r\nb\r\n",
    latin: new Uint8Array([0x63, 0xe9, 10]),
    image: new Uint8Array(300).map((_, index) => index * 7),
    ending: "no ending",
    emptied: "a\n",
    blank: "",
    script: "true\n",
    "from/a": "moving\n",
    "becomes-link": "a\n",
  };
  const project = makeProject(files);
  const before = treeOf(project.root);
  const copy = `${project.base}/copy`;
  cpSync(project.root, copy, { recursive: true });
  const { agent } = await runSteps({ project }, [
    ...edit("text", "line 30\n", "thirty\nmore\n"),
    ...edit("text", "line 2\n", ""),
    bash(
      'for f in with* odd* crlf latin image ending; do echo more >> "$f"; done; : > emptied; rm blank; touch new-blank',
    ),
    bash(
      "chmod +x script; mv from to; rm becomes-link; ln -s text becomes-link; printf '\\0\\1' > new-image; echo x > fleeting",
    ),
    bash("rm fleeting"),
  ]);
  project.write({ "../all.patch": (await agent.send({ type: "diff" })).patch });

  project.git("-C", copy, "apply", "../all.patch");
  expect(treeOf(copy)).toEqual(treeOf(project.root));
  project.git("-C", copy, "apply", "-R", "../all.patch");
  expect(treeOf(copy)).toEqual(before);
});

test("the diff leaves out the user's edits and what was undone, and can be had by turn", async () => {
  const { agent } = await runSteps({ files: { a: lines(9), b: "b\n" } }, edit("a", "line 1", "first"));
  agent.project.write({ a: lines(9, { 1: "first", 5: "mine" }) });
  await agent.steps([...edit("a", "line 9", "second"), ...edit("b", "b", "undone")]);
  await agent.send({ type: "undo", file: "b" });
  const added = async (turn?: number) => (await agent.send({ type: "diff", turn })).patch.match(/^\+\w+/gm);
  expect(await added()).toEqual(["+first", "+second"]);
  expect(await added(2)).toEqual(["+second"]);
});

test("secrets are redacted from diffs, never applied as markers, and restored exactly", async () => {
  const [old, now] = ["old-Secret-9f8e7d6c5b4a", "new-Secret-1a2b3c4d5e6f"];
  const body = Array.from({ length: 12 }, (_, index) => `MIIE${"vQIBADANBgkqhkiG9w0".repeat(3)}AASC${index}`).join(
    "\n",
  );
  const key = `-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----\n`;
  const project = makeProject({ "deep/.env": `API_TOKEN=${old}\n`, fixture: key, a: "a\n" }, { git: true });
  const before = treeOf(project.root);
  project.write({
    "../tmp/rotate.sh": `echo API_TOKEN=${now} > deep/.env; sed s/AASC6/AASC66/ fixture > f; mv f fixture; echo b > a`,
  });
  const { agent, result } = await runSteps({ project }, [bash("sh ../tmp/rotate.sh")]);
  const { patch } = await agent.send({ type: "diff" });
  const shown = await Promise.all(result.changes.map(({ id }) => agent.send({ type: "change", id })));
  expect(JSON.stringify([patch, shown, agent.events])).not.toMatch(/Secret-|MIIE/);
  expect(patch).toContain("# +API_TOKEN=[redacted:API_TOKEN]");

  await agent.send({ type: "undo", confirm: true });
  expect(treeOf(project.root)).toEqual(before);
  project.write({ "../all.patch": patch });
  project.git("apply", "../all.patch");
  expect(project.git("status", "--porcelain")).toBe(" M a\n");
});
