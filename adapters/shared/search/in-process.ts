import type { Files } from "@tiller/runtime/ports/files";
import type { Host } from "@tiller/runtime/ports/host";
import type { FoundLine, LineQuery, SearchScope } from "@tiller/runtime/ports/search";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { type Pace, pacer } from "@tiller/runtime/support/pacer";
import { relative } from "@tiller/runtime/support/path-syntax";
import { decode, encode, escapeRegExp } from "@tiller/runtime/support/text";
import type { Ignore } from "ignore";
import { type Engine, LINE_WINDOW, sortByPath, windowOf } from "./engine.ts";
import { compileRules, readRules, searchable, unlessUnreadable } from "./ignore-files.ts";

/** Weakest first. A stronger kind wins over a weaker one at any depth, as in ripgrep. */
const IGNORE_FILES = [".git/info/exclude", ".gitignore", ".ignore", ".rgignore"];
const CHUNK_BYTES = 64 * 1024;
const BUSY_MS = 30;

interface Layer {
  prefix: string;
  rank: number;
  rules: Ignore;
}

/** The layers that hold inside the folder `prefix`, strongest first. */
async function enter(files: Files, root: string, prefix: string, above: Layer[]): Promise<Layer[]> {
  const layers: Layer[] = [];
  for (const [rank, name] of IGNORE_FILES.entries()) {
    const rules = await unlessUnreadable(readRules(files, `${root}/${prefix}${name}`));
    if (rules) layers.push({ prefix, rank, rules });
  }
  for (const layer of above) {
    // Once a folder is entered, a rule against the folder itself no longer hides what it holds.
    const folder = prefix.slice(layer.prefix.length);
    const exception = `!/${folder.replace(/[\\*?[\]]/g, "\\$&")}`;
    layers.push(
      layer.rules.ignores(folder) ? { ...layer, rules: await compileRules([layer.rules, exception]) } : layer,
    );
  }
  return layers.sort((a, b) => b.rank - a.rank);
}

function isIgnored(layers: Layer[], path: string): boolean {
  for (const { prefix, rules } of layers) {
    const { ignored, unignored } = rules.test(path.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

async function* walk(files: Files, { root, start }: SearchScope, pace: Pace): AsyncGenerator<string> {
  const target = relative(root, start);
  async function* visit(prefix: string, above: Layer[]): AsyncGenerator<string> {
    await pace();
    const layers = await enter(files, root, prefix, above);
    const entries = (await unlessUnreadable(files.list(`${root}/${prefix}`))) ?? [];
    for (const { name, kind } of sortByPath(entries, (entry) => entry.name)) {
      const path = kind === "directory" ? `${prefix}${name}/` : prefix + name;
      const onTheWay = prefix.length < target.length;
      const skip = onTheWay ? !`${target}/`.startsWith(`${prefix}${name}/`) : isIgnored(layers, path);
      if (skip || name === ".git") continue;
      if (kind === "directory") yield* visit(path, layers);
      else if (kind === "file") yield path;
    }
  }
  yield* visit("", []);
}

export async function listFolders(host: Host, root: string, signal: AbortSignal): Promise<string[]> {
  const { files } = host;
  const [pace, allowed] = [pacer(signal, BUSY_MS), searchable(files, root)];
  const folders: string[] = [];
  async function visit(prefix: string, above: Layer[]): Promise<void> {
    await pace();
    folders.push(prefix);
    const entries = (await unlessUnreadable(files.list(`${root}/${prefix}`))) ?? [];
    const inner = entries.filter(({ kind }) => kind === "directory").map(({ name }) => `${prefix}${name}/`);
    const layers = inner.length > 0 ? await enter(files, root, prefix, above) : [];
    for (const path of inner) if (!isIgnored(layers, path) && (await allowed(path))) await visit(path, layers);
  }
  await visit("", []);
  return folders;
}

function compile({ pattern, literal, ignoreCase }: LineQuery): RegExp {
  const source = literal ? escapeRegExp(pattern) : pattern.replace(/^\(\?i\)/, "");
  const insensitive = ignoreCase || (!literal && source !== pattern);
  try {
    // Unicode mode rejects harmless escapes such as \", so it is kept for the patterns that need it.
    return new RegExp(source, `s${insensitive ? "i" : ""}${/\\[pP]\{/.test(source) ? "u" : ""}`);
  } catch (error) {
    throw new TillerError("usage", messageOf(error), { cause: error });
  }
}

/** Yields lines in batches, and stops at the first sign of a binary file. */
async function* linesOf(files: Files, path: string, pace: Pace): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let rest = "";
  for (let position = 0; ; position += CHUNK_BYTES) {
    await pace();
    const bytes = await unlessUnreadable(files.readRange(path, position, CHUNK_BYTES));
    if (!bytes || bytes.includes(0)) return;
    const atEnd = bytes.length < CHUNK_BYTES;
    const lines = decoder.decode(bytes, { stream: !atEnd }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield atEnd && rest ? [...lines, rest] : lines;
    if (atEnd) return;
  }
}

async function windowed(found: FoundLine, index = 0): Promise<FoundLine> {
  const bytes = encode(found.text);
  if (bytes.length <= LINE_WINDOW) return { ...found, text: decode(bytes) };
  const matchAt = encode(found.text.slice(0, index)).length;
  return { ...found, ...(await windowOf(matchAt, (start, length) => bytes.subarray(start, start + length))) };
}

export function inProcessEngine(host: Host): Engine {
  return {
    async files(scope, signal) {
      const paths: string[] = [];
      for await (const path of walk(host.files, scope, pacer(signal, BUSY_MS))) paths.push(path);
      return paths;
    },
    async lines(query, wanted, signal) {
      const pattern = compile(query);
      const pace = pacer(signal, BUSY_MS);
      const found: FoundLine[] = [];
      async function searchFile(path: string): Promise<void> {
        const before: FoundLine[] = [];
        let [line, shownUntil] = [0, 0];
        for await (const batch of linesOf(host.files, `${query.root}/${path}`, pace)) {
          for (const raw of batch) {
            const text = raw.endsWith("\r") ? raw.slice(0, -1) : raw;
            const index = text.search(pattern);
            const current = { path, line: ++line, isMatch: index >= 0, text };
            if (current.isMatch) {
              for (const earlier of before.splice(0)) found.push(await windowed(earlier));
              found.push(await windowed(current, index));
              shownUntil = line + query.context;
            } else if (line <= shownUntil) found.push(await windowed(current));
            else if (before.push(current) > query.context) before.shift();
            if (found.length >= query.limit || (query.firstOnly && current.isMatch)) return;
          }
        }
      }
      for await (const path of walk(host.files, query, pace)) {
        if (await wanted(path)) await searchFile(path);
        if (found.length >= query.limit) break;
      }
      return found.slice(0, query.limit);
    },
  };
}
