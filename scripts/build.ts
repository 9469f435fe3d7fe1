import { createHash } from "node:crypto";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { GRAMMARS } from "@tiller/runtime/code/index/grammars";
import { type BuildOptions, build, transform } from "esbuild";
import { ALIASES } from "./aliases.ts";
import { blessedPlugin } from "./blessed-plugin.ts";
import { buildApp } from "./build-app.ts";
import { inlinePlugin } from "./inline-plugin.ts";
import { openaiPlugin } from "./openai-plugin.ts";
import { packsOf } from "./packs.ts";
import { treeSitterPlugin } from "./tree-sitter-plugin.ts";

const DIST = "dist";
const require = createRequire(import.meta.url);
const { version } = JSON.parse(readFileSync("package.json", "utf8")) as { version: string };

interface Layout {
  fingerprint: string;
  packs: Record<string, string>;
}

const common: BuildOptions = {
  bundle: true,
  alias: ALIASES,
  platform: "node",
  target: "node20.18",
  mainFields: ["module", "main"],
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 500,
  logLevel: "warning",
  define: { TILLER_VERSION: JSON.stringify(version) },
};

// Deno runs a script in node_modules, or one named by a link, as an ES module whatever dist/package.json says.
const AS_COMMON_JS = `"use strict";var require,__filename,__dirname;
if(!require){const builtin=process.getBuiltinModule;__filename=Deno.realPathSync(process.argv[1]);
__dirname=builtin("node:path").dirname(__filename);require=builtin("node:module").createRequire(__filename)}`;

const commonJs: BuildOptions = {
  ...common,
  format: "cjs",
  banner: { js: AS_COMMON_JS },
  define: { ...common.define, "import.meta.url": "__filename" },
};

/** esbuild splits only ES modules, and only scripts can use V8's code cache, so each chunk is converted. */
async function buildChunks(): Promise<Layout> {
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: { main: "cli/main.ts" },
    outdir: `${DIST}/chunks`,
    format: "esm",
    splitting: true,
    write: false,
    metafile: true,
    plugins: [inlinePlugin, treeSitterPlugin, blessedPlugin, openaiPlugin],
  });
  const packs = packsOf(metafile);
  const files = new Map<string, string>();
  const fingerprint = createHash("sha256");
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, {
      format: "cjs",
      target: "node20.18",
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "__filename" },
      minifySyntax: true,
      minifyWhitespace: true,
      lineLimit: 500,
    });
    fingerprint.update(code);
    const name = `./${basename(path)}`;
    const file = packs[name] ?? name;
    files.set(file, `${files.get(file) ?? ""}"${name}"(module,require,__filename){${code}\n},\n`);
  }
  for (const [file, chunks] of files) writeFileSync(`${DIST}/chunks/${file}`, `({${chunks}})`);
  return { fingerprint: fingerprint.update(JSON.stringify(packs)).digest("hex").slice(0, 12), packs };
}

/** Helper programs that Tiller starts as processes of their own. */
async function buildPrograms(): Promise<void> {
  const sources = ["adapters", "http"]
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => join(folder, path)))
    .filter((path) => path.endsWith(".program.ts"));
  const entryPoints = Object.fromEntries(sources.map((path) => [basename(path, ".ts"), path]));
  await build({ ...commonJs, entryPoints, outdir: `${DIST}/assets` });
}

async function buildLauncher({ fingerprint, packs }: Layout): Promise<void> {
  await build({
    ...commonJs,
    entryPoints: ["cli/launcher.ts"],
    outfile: `${DIST}/tiller.js`,
    banner: { js: `#!/usr/bin/env node\n${AS_COMMON_JS}` },
    define: { ...commonJs.define, TILLER_BUILD: JSON.stringify(fingerprint), TILLER_PACKS: JSON.stringify(packs) },
  });
  chmodSync(`${DIST}/tiller.js`, 0o755);
}

/** Parse tables shrink to a tenth, and would otherwise be a quarter of the installed package. */
function packGrammar(name: string, source: string): void {
  mkdirSync(`${DIST}/assets/grammars`, { recursive: true });
  writeFileSync(`${DIST}/assets/grammars/${name}.wasm.gz`, gzipSync(readFileSync(require.resolve(source))));
}

rmSync(DIST, { recursive: true, force: true });
mkdirSync(`${DIST}/chunks`, { recursive: true });
writeFileSync(`${DIST}/package.json`, '{ "type": "commonjs" }\n');
cpSync("cli/demo", `${DIST}/assets/demo`, { recursive: true });
cpSync("evals/fixtures/tasks", `${DIST}/assets/tasks`, {
  recursive: true,
  filter: (path) => basename(path) !== "solution",
});
cpSync(require.resolve("sql.js/dist/sql-wasm.wasm"), `${DIST}/assets/sql-wasm.wasm`);
packGrammar("parser", "web-tree-sitter/web-tree-sitter.wasm");
for (const name of GRAMMARS) packGrammar(name, `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
const [layout] = await Promise.all([buildChunks(), buildPrograms(), buildApp(`${DIST}/assets/app`)]);
await buildLauncher(layout);
