import type { Files } from "../ports/files.ts";
import type { Host } from "../ports/host.ts";
import { userConfigs } from "../session/git.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { basename, dirname, resolve } from "../support/path-syntax.ts";
import { absolutePath, isWithin } from "../support/paths.ts";
import { readSettings } from "./read.ts";

export interface Repository {
  /** The folder that a commit writes, wherever it is. */
  store: string | undefined;
  /** What would make the user's next git command run a program, whether it exists yet or not. */
  controls: string[];
}

/** `commondir` sends git to another folder for the rest. */
export const CONTROLS = ["hooks", "config", "config.worktree", "commondir"];

function valuesOf(config: string, key: string): string[] {
  const assignment = new RegExp(
    `^(?:[ \\t]*\\[.*?\\])?[ \\t]*${key}[ \\t]*=[ \\t]*(?:"([^"\\n]*)"|([^#;\\r\\n]*))`,
    "gim",
  );
  return Array.from(config.matchAll(assignment), ([, quoted, bare = ""]) => quoted ?? bare.trim()).filter(Boolean);
}

async function subfolders(files: Files, folder: string): Promise<string[]> {
  if ((await files.info(folder))?.kind !== "directory") return [];
  const entries = (await files.list(folder)) ?? [];
  return entries.filter(({ kind }) => kind === "directory").map(({ name }) => `${folder}/${name}`);
}

/** A `.git` file can name any folder, so it is believed only if that folder names this one in return. */
async function linkedStore(files: Files, folder: string): Promise<string | undefined> {
  const named = /^gitdir: (.+?)\s*$/.exec(await readSettings(files, `${folder}/.git`))?.[1];
  const own = named && (await files.realPath(resolve(folder, named)));
  if (!own || isWithin(folder, own)) return undefined;
  const isWorktree = basename(dirname(own)) === "worktrees";
  const [back = ""] = isWorktree
    ? [dirname((await readSettings(files, `${own}/gitdir`)).trim())]
    : valuesOf(await readSettings(files, `${own}/config`), "worktree");
  const store = isWorktree ? dirname(dirname(own)) : own;
  const agrees = (await files.realPath(resolve(own, back))) === folder && (await files.info(`${store}/HEAD`));
  return agrees ? store : undefined;
}

async function submoduleStores(files: Files, folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const inner of await subfolders(files, folder)) {
    found.push(...((await files.info(`${inner}/HEAD`)) ? [inner] : await submoduleStores(files, inner)));
  }
  return found;
}

/** `folder` is the working tree, which a submodule's own config names. */
async function controlsOf(host: Host, store: string, folder?: string): Promise<string[]> {
  const { files } = host;
  const config = await readSettings(files, `${store}/config`);
  const tree = folder ?? resolve(store, valuesOf(config, "worktree")[0] ?? ".");
  const from =
    (base: string) =>
    (path: string): string =>
      absolutePath(path, base, host.system.homeDirectory);
  const included = valuesOf(config, "path").map(from(store));
  const others = await Promise.all([...included, ...userConfigs(host)].map((path) => readSettings(files, path)));
  const configs = [config, ...others];
  const controls = [
    ...CONTROLS.map((name) => `${store}/${name}`),
    ...(folder ? [] : [`${tree}/.git`]),
    ...valuesOf(configs.join("\n"), "hookspath").map(from(tree)),
    ...included,
  ];
  for (const worktree of await subfolders(files, `${store}/worktrees`)) {
    controls.push(`${worktree}/commondir`, `${worktree}/gitdir`, `${worktree}/config.worktree`);
  }
  for (const inner of await submoduleStores(files, `${store}/modules`)) {
    controls.push(...(await controlsOf(host, inner)));
  }
  return controls.filter((path) => path !== tree);
}

export async function repositoryAt(host: Host, folder: string): Promise<Repository> {
  const entry = `${folder}/.git`;
  const kind = (await host.files.info(entry))?.kind;
  if (kind === "directory") return { store: entry, controls: await controlsOf(host, entry, folder) };
  const target = kind === "link" ? await host.files.realPath(entry) : undefined;
  const inside = target !== undefined && target !== folder && isWithin(folder, target);
  const store = inside ? target : await linkedStore(host.files, folder);
  const pointer = inside ? [] : [entry];
  return { store, controls: [...pointer, ...(store ? await controlsOf(host, store, folder) : [])] };
}

/** Whether git, started in this folder, would take the folder itself for a repository. */
export async function isBare(files: Files, folder: string): Promise<boolean> {
  const kindOf = async (name: string): Promise<string | undefined> =>
    (await unlessUnreachable(files.info(`${folder}/${name}`)))?.kind;
  const head = await kindOf("HEAD");
  if (!head || !((await kindOf("commondir")) || ((await kindOf("objects")) && (await kindOf("refs"))))) return false;
  return head === "link" || /^(?:ref:\s*refs\/|[\da-f]{40})/i.test(await readSettings(files, `${folder}/HEAD`));
}

/** A bare repository is no closed store: tests and scripts push to one. */
export async function nestedAt(host: Host, folder: string): Promise<Repository> {
  const { store, controls } = await repositoryAt(host, folder);
  const ofBare = (await isBare(host.files, folder)) ? await controlsOf(host, folder, folder) : [];
  return { store, controls: [...controls, ...ofBare] };
}
