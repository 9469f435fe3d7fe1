import type { Config } from "../config/schema.ts";
import type { Host } from "../ports/host.ts";
import { ignoring } from "../support/errors.ts";
import { absolutePath, isWithin } from "../support/paths.ts";
import type { Workspace } from "./session.ts";
import { findRoot, writableRoots } from "./workspace.ts";

/** Deno is usually not allowed to look outside the project. */
export function unlessForbidden<T>(lookUp: Promise<T>): Promise<T | undefined> {
  return lookUp.catch(ignoring("EACCES", "ELOOP", "EINVAL"));
}

async function pathWithout({ env, files, system }: Host, writable: readonly string[]): Promise<string> {
  const path = env.PATH ?? env.Path ?? "";
  // There is no sandbox to get out of.
  if (system.platform === "windows") return path;
  const isTrusted = (folder: string): boolean => !writable.some((place) => isWithin(place, folder));
  const kept: string[] = [];
  for (const folder of path.split(":").filter((entry) => entry.startsWith("/") && isTrusted(entry))) {
    if (isTrusted((await unlessForbidden(files.realPath(folder))) ?? folder)) kept.push(folder);
  }
  // An empty PATH would mean the current folder.
  return kept.join(":") || "/usr/bin:/bin";
}

/** The PATH without the folders that commands can write, such as a virtualenv's or node_modules/.bin. */
export function trustedPath(host: Host, workspace: Workspace): Promise<string> {
  return pathWithout(host, writableRoots(workspace));
}

/**
 * The host as it is for a program that the user's settings start outside the sandbox: with no PATH folder that
 * commands can write. Where no workspace is open, the project that Tiller was started in counts.
 */
export async function withTrustedPath(host: Host, config: Config, workspace: Workspace | undefined): Promise<Host> {
  const { env, files, system } = host;
  if (system.platform === "windows") return host;
  const root = workspace?.root ?? (await findRoot(host, env.PWD?.startsWith("/") ? env.PWD : system.homeDirectory));
  const real = async (path: string): Promise<string> => (await unlessForbidden(files.realPath(path))) ?? path;
  const named = [root, ...config.add_dirs, ...config.sandbox.writable].map((path) =>
    absolutePath(path, root, system.homeDirectory),
  );
  const home = await real(system.homeDirectory);
  // Commands that can write the home folder can change the shell's start-up files, so nothing would be gained.
  const writable = [...(workspace ? writableRoots(workspace) : []), ...(await Promise.all(named.map(real)))].filter(
    (folder) => !isWithin(folder, home),
  );
  return { ...host, env: { ...env, PATH: await pathWithout(host, writable) } };
}
