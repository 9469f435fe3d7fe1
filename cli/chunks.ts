import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";

// Runs the bundle's chunks with V8's code cache. A cache is written once the program has run for a
// while, or at exit, so that it also holds the functions that were compiled on first call.

const SAVE_AFTER_MS = 1500;
const UNUSED_CACHE_MS = 7 * 24 * 3600 * 1000;

/** A built file: one or more chunks, by name. */
type Pack = Record<string, (module: { exports: unknown }, load: (name: string) => unknown, filename: string) => void>;

/** Asked first, or Deno would prompt. */
function isGranted(permission: Deno.PermissionDescriptor): boolean {
  if (!("Deno" in globalThis)) return true;
  const { state, partial } = Deno.permissions.querySync(permission);
  return state === "granted" && !partial;
}

function cacheRoot(): string | undefined {
  if (!isGranted({ name: "env" })) return undefined;
  const { TILLER_HOME: home, HOME: user = process.env.USERPROFILE } = process.env;
  // A relative home could lie in the project, and the cache is code.
  if (home) return /^([a-z]:)?[/\\]/i.test(home) ? `${home}/cache/code` : undefined;
  return user && `${user}/.tiller/cache/code`;
}

/** A cache that cannot be read or written only costs time, so the system's refusal is no failure. */
function unlessRefused<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (error instanceof Error && "code" in error && /^E[A-Z]+$/.test(String(error.code))) return undefined;
    throw error;
  }
}

function saveCaches(root: string, folder: string, scripts: Map<string, Script>): void {
  // Under Deno, node:fs would ask for leave to read the folders above a new one.
  ("Deno" in globalThis ? Deno.mkdirSync : mkdirSync)(folder, { recursive: true, mode: 0o700 });
  for (const [name, script] of scripts) {
    const draft = `${folder}/${process.pid}.tmp`;
    try {
      writeFileSync(draft, script.createCachedData(), { mode: 0o600 });
      renameSync(draft, `${folder}/${name}.bin`);
    } catch (error) {
      // Half a cache must not take the last of a disk's room.
      rmSync(draft, { force: true });
      throw error;
    }
    scripts.delete(name);
  }
  for (const other of readdirSync(root).map((name) => `${root}/${name}`)) {
    if (Date.now() - statSync(other).mtimeMs > UNUSED_CACHE_MS) rmSync(other, { recursive: true });
  }
}

export function loadChunk(directory: string, entry: string): unknown {
  const path = cacheRoot();
  const root = path && isGranted({ name: "read", path }) && isGranted({ name: "write", path }) ? path : undefined;
  // A task runs other functions than a report does, so neither may settle the cache for both.
  const use = process.argv.includes("-p") ? "task" : "other";
  const folder = `${root}/${TILLER_BUILD}-${process.versions.v8}-${use}`;
  const modules = new Map<string, { exports: unknown }>();
  const packs = new Map<string, Pack>();
  const uncached = new Map<string, Script>();

  function open(file: string): Pack {
    const filename = `${directory}${file.slice(1)}`;
    const cachedData = root ? unlessRefused(() => readFileSync(`${folder}/${file}.bin`)) : undefined;
    const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) uncached.set(file, script);
    return script.runInThisContext() as Pack;
  }

  function load(name: string): unknown {
    if (!name.startsWith("./")) return require(name);
    const known = modules.get(name);
    if (known) return known.exports;
    const file = TILLER_PACKS[name] ?? name;
    const pack = packs.get(file) ?? open(file);
    const module = { exports: {} };
    packs.set(file, pack);
    modules.set(name, module);
    pack[name]?.(module, load, `${directory}${file.slice(1)}`);
    return module.exports;
  }

  const save = (): void => {
    if (root && uncached.size > 0) unlessRefused(() => saveCaches(root, folder, uncached));
  };
  process.on("exit", save);
  setTimeout(save, SAVE_AFTER_MS).unref();
  return load(entry);
}
