import { linkSync, statSync, truncateSync } from "node:fs";
import { survey as surveyTree } from "@tiller/runtime/changes/survey";
import { Tree } from "@tiller/runtime/changes/tree";
import { readSource } from "@tiller/runtime/code/index/read";
import { readManifest } from "@tiller/runtime/code/index/store";
import { survey as surveyIndex } from "@tiller/runtime/code/index/survey";
import { readText } from "@tiller/runtime/code/lsp/documents";
import { copyBuilt } from "@tiller/runtime/team/copy/built";
import { expect } from "vitest";
import { hostFor, startAgent, toolResults } from "../agent.ts";
import { PATIENT, stubConfig, use } from "../code/servers.ts";
import { makeProject } from "../project.ts";
import { say } from "../script.ts";
import { holding, many, refusing, tryLimits } from "./figures.ts";

const pause = () => undefined;

/** Whether a coder's copy gets a `dist` that holds the file `a` and whatever `fill` adds. */
async function copiesBuilt(fill) {
  const project = makeProject({ "package.json": "{}", "dist/a": "", "../copy/package.json": "{}" });
  const dist = `${project.root}/dist`;
  fill(dist);
  // What the files hold is not at issue, and writing it would take most of the time.
  const files = { ...hostFor(project).files, read: async () => undefined };
  await copyBuilt(files, { from: project.root, to: `${project.base}/copy` }, [dist], new Set());
  return project.exists("../copy/dist");
}

tryLimits("Projects", {
  // Only the listing is long, since so many real files take too long to make.
  "A project to index": refusing(/too many to index/, async (size) => {
    const { host, root } = holding(0);
    const openSearch = async () => ({ listFiles: async () => many(size, String), listFolders: async () => [] });
    const manifest = await readManifest(host.files, `${root}/index`, root);
    await surveyIndex({ host: { ...host, openSearch }, root, pause }, manifest);
    expect(manifest.unread).toHaveLength(size);
  }),
  async "A file to index"(size) {
    const { host, path } = holding(size, "w");
    return (await readSource(host.files, path)).text !== "";
  },
  async "A file for a language server"(size) {
    const { host, path } = holding(size, "w");
    return (await readText({ host }, path)) !== undefined;
  },
  async "A symbol's rename"(size) {
    const project = makeProject(Object.fromEntries(many(size, (n) => [`wide/${n}.txt`, "one\n"])));
    const script = [use("rename", { path: "wide/0.txt", line: 1, symbol: "one", to: "two" }), say("Done.")];
    const config = PATIENT + stubConfig(project, "wide");
    const agent = await startAgent({ project, script, config, options: { sandbox: false } });
    await agent.run();
    const [result] = toolResults(agent);
    expect(result).toMatch(/Preview|would change over/);
    return result.includes("Preview");
  },
  async "A snapshot"(size) {
    const project = makeProject({ "new/a": "" });
    const tree = new Tree({ key: "", root: project.root, shape: "folder" });
    // With the root and the new folder, these make up the count.
    for (let n = 2; n < size; n++) tree.entries.set(n, undefined);
    const session = { host: hostFor(project), config: { checkpoints: { max_file_mb: 1 } } };
    return (await surveyTree(session, tree, { pause })).get(`${project.root}/new`).reason !== "quota";
  },
  "Build output in a coder's copy": (size) =>
    copiesBuilt((dist) => truncateSync(`${dist}/a`, size - statSync(dist).size)),
  "Entries of build output in a coder's copy": (size) =>
    copiesBuilt((dist) => many(size - 2, (n) => linkSync(`${dist}/a`, `${dist}/${n}`))),
  async "Project research"(size) {
    const mapOf = (count) => ({ overview: "", modules: many(count, (n) => ({ path: `m${n}`, summary: "" })) });
    let maps = 0;
    const script = ({ prompts }) =>
      say(prompts.join().includes("Map the project") ? JSON.stringify(mapOf(maps++ ? 1 : size)) : "A report.");
    const agent = await startAgent({ files: { "m0/a": "" }, script });
    await agent.send({ type: "research" });
    expect(await agent.next("result")).toMatchObject({ status: "done" });
    return maps === 1;
  },
});
