import type { Host } from "../ports/host.ts";
import { OWNER_ONLY_FILE } from "../session/locations.ts";
import { rootHolding } from "../session/workspace.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { resolve } from "../support/path-syntax.ts";
import { isWithin } from "../support/paths.ts";
import { encode } from "../support/text.ts";
import { searchPath, setting } from "./places.ts";
import { readSettings } from "./read.ts";
import type { Site } from "./site.ts";

/** What package managers and compilers need in order to work. */
export interface Offer {
  writable: string[];
  hidden: string[];
  scratch: string[];
  env: Record<string, string>;
}

interface Cache {
  path: string;
  /** Points the tool at the temp folder when this cache is missing or cannot be offered. */
  variable?: string;
  /** For a store whose files are hard links to installed ones: where programs on the PATH would be among those. */
  globalInstalls?: string;
}

function userCache(host: Host): string {
  const { homeDirectory, platform } = host.system;
  return setting(host, "XDG_CACHE_HOME") ?? `${homeDirectory}/${platform === "darwin" ? "Library/Caches" : ".cache"}`;
}

function npmFolder(host: Host): string {
  return setting(host, "npm_config_cache", "NPM_CONFIG_CACHE") ?? `${host.system.homeDirectory}/.npm`;
}

function pnpmFolder(host: Host): string {
  const { homeDirectory, platform } = host.system;
  const data =
    setting(host, "XDG_DATA_HOME") ?? `${homeDirectory}/${platform === "darwin" ? "Library" : ".local/share"}`;
  return setting(host, "PNPM_HOME") ?? `${data}/pnpm`;
}

/**
 * Only folders of downloads and build products. Their neighbours hold programs that the user runs by name, or
 * settings: ~/.cargo/bin, ~/go/bin, ~/.npm/_npx, pnpm's and corepack's own folders.
 */
function caches(host: Host, network: boolean): Cache[] {
  const home = host.system.homeDirectory;
  const cache = userCache(host);
  const cargo = setting(host, "CARGO_HOME") ?? `${home}/.cargo`;
  const go = setting(host, "GOPATH")?.split(":")[0] ?? `${home}/go`;
  const movable = (variable: string, path: string): Cache => ({ variable, path: setting(host, variable) ?? path });
  return [
    { path: `${npmFolder(host)}/_cacache`, variable: "npm_config_cache" },
    movable("PIP_CACHE_DIR", `${cache}/pip`),
    movable("GOCACHE", `${cache}/go-build`),
    // Offline, modules that can only be read are better than none.
    { ...movable("GOMODCACHE", `${go}/pkg/mod`), ...(network ? {} : { variable: undefined }) },
    { path: `${pnpmFolder(host)}/store`, globalInstalls: `${pnpmFolder(host)}/global` },
    { path: `${home}/.bun/install/cache`, globalInstalls: `${home}/.bun/install/global` },
    ...[
      `${npmFolder(host)}/_logs`,
      `${cache}/yarn`,
      `${home}/.yarn/berry/cache`,
      `${go}/pkg/sumdb`,
      `${cargo}/registry`,
      `${cargo}/git`,
      `${home}/.m2/repository`,
      `${home}/.gradle/caches`,
    ].map((path) => ({ path })),
  ].map((entry) => ({ ...entry, path: resolve(entry.path) }));
}

async function exists({ files }: Host, path: string): Promise<boolean> {
  return (await unlessUnreachable(files.info(path))) !== undefined;
}

/** Commands get a cache folder of their own, where a tool can start a new cache and still finds the user's. */
export async function linkCaches(host: Host, temp: string): Promise<void> {
  await host.files.makeDirectory(`${temp}/.cache`);
  for (const { name } of (await unlessUnreachable(host.files.list(userCache(host)))) ?? []) {
    // pnpm must write to its cache, and runs programs from it.
    if (name !== "pnpm") await host.files.makeLink(`${temp}/.cache/${name}`, `${userCache(host)}/${name}`);
  }
}

const NPM_SECRET = /^.*(?:_auth|_password|:key\s*=|:\/\/[^/\s]*:[^/\s]*@).*$/gim;

/** ~/.npmrc names the mirror as well as the token, so commands get a copy with the one and not the other. */
async function offerNpmSettings({ host, temp, workspace }: Site, offer: Offer): Promise<void> {
  const { env, files, system } = host;
  const original = env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? `${system.homeDirectory}/.npmrc`;
  const text = await readSettings(files, original);
  const cleaned = text.replace(NPM_SECRET, "");
  if (cleaned !== text) {
    const copy = `${temp}/.npmrc`;
    if ((await readSettings(files, copy)) !== cleaned) {
      // Commands write this folder, so the copy is made beside it: a write would follow a link left here.
      await files.write(`${temp}.npmrc`, encode(cleaned), OWNER_ONLY_FILE);
      await files.rename(`${temp}.npmrc`, copy);
    }
    offer.hidden.push(original);
    offer.env.npm_config_userconfig = offer.env.NPM_CONFIG_USERCONFIG = copy;
  }
  // Across mounts pnpm would start a store in the project, and then refuse the modules that are there.
  for (const folder of [workspace.root, workspace.cwd]) {
    if (!(await exists(host, `${folder}/pnpm-lock.yaml`))) continue;
    const installed = await readSettings(files, `${folder}/node_modules/.modules.yaml`);
    const store = /^\s*"?storeDir"?: "?(\/.*)\/v\d+"?,?$/m.exec(installed)?.[1] ?? `${pnpmFolder(host)}/store`;
    offer.env.npm_config_store_dir = offer.env.pnpm_config_store_dir = (await exists(host, store))
      ? store
      : `${temp}/.pnpm-store`;
  }
}

export async function offerPackages(site: Site, network: boolean): Promise<Offer> {
  const { host, workspace, temp } = site;
  // uv's cache holds whole environments that `uvx` runs, so it is never shared.
  const env = { XDG_CACHE_HOME: `${temp}/.cache`, UV_CACHE_DIR: `${temp}/.cache/uv_cache_dir` };
  const offer: Offer = { writable: [], hidden: [], scratch: [`${npmFolder(host)}/_npx`], env };
  const programs = searchPath(host);
  for (const { path, variable, globalInstalls } of caches(host, network)) {
    // There it needs no rule, and a command could swap it for a link to anywhere.
    if (rootHolding(workspace, path)) continue;
    const usable =
      (!globalInstalls || (network && !(await exists(host, globalInstalls)))) &&
      host.grants.canWrite(path) &&
      (await exists(host, path)) &&
      !programs.some((folder) => isWithin(path, folder));
    if (usable) offer.writable.push(path);
    else if (variable) offer.env[variable] = `${temp}/.cache/${variable.toLowerCase()}`;
  }
  await offerNpmSettings(site, offer);
  return offer;
}
