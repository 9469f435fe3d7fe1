import { copyInstalled, type Roots } from "../../changes/dependencies.ts";
import type { FileInfo, Files } from "../../ports/files.ts";
import type { Host } from "../../ports/host.ts";
import { gitDirectory, readHead } from "../../session/git.ts";
import { dirname, resolve } from "../../support/path-syntax.ts";
import { isWithin, movedPath, nameOf, parentOf } from "../../support/paths.ts";
import { decode, encode } from "../../support/text.ts";
import { dependentsOfProject } from "./dependents.ts";

const INSTALLED = /^(node_modules|vendor|Pods)$/;
/** Tools write these, so each copy makes its own. */
const CACHE = /^(\.cache|\.vite.*|\.tmp|__pycache__)$/;
/** Folders whose entries are packages or programs. Composer's autoloader finds the project from its own real path. */
const OPENED = /\/node_modules\/(@[^/]+|\.bin)$|\/vendor\/(composer|bin)$/;
const COPIED = /\/vendor\/(autoload\.php|composer\/[^/]+\.php|bin\/[^/]+)$/;
const OPENED_IN_PYTHON = /^\/(bin|lib(64)?(\/[^/]+(\/site-packages)?)?)$/;
const LARGEST_SCRIPT = 256 * 1024;
const PYTHON_PROJECT = /^([^/]+\/){0,2}(pyproject\.toml|setup\.py)$/;
const HOLDS_PLACES = /^(\w*PATH|VIRTUAL_ENV|CONDA_PREFIX|UV_PROJECT_ENVIRONMENT)$/;
const SHA256_LENGTH = 64;

/**
 * Gives the copy one link for each installed package, whatever its size. What points back at the project, such as an npm
 * workspace or an editable install, is made anew and points at the copy. Resolves to its kind, unless it is build output.
 */
export async function borrowInstalled(
  files: Files,
  roots: Roots,
  folder: string,
): Promise<"python" | "other" | undefined> {
  const python = (await files.info(`${folder}/pyvenv.cfg`)) !== undefined;
  if (python ? /^\.(tox|nox)$/.test(nameOf(folder)) : !INSTALLED.test(nameOf(folder))) return undefined;
  const dependents = nameOf(folder) === "node_modules" ? await dependentsOfProject(files, roots.from, folder) : [];
  const treat = (path: string, { kind, size }: FileInfo): "copy" | "link" | "skip" => {
    if (path === folder || kind === "link") return "copy";
    if (dependents.some((dependent) => isWithin(dependent, path))) return "copy";
    if (CACHE.test(nameOf(path))) return "skip";
    if (!python) return (kind === "directory" ? OPENED : COPIED).test(path) ? "copy" : "link";
    if (kind === "directory") return OPENED_IN_PYTHON.test(path.slice(folder.length)) ? "copy" : "link";
    return size > LARGEST_SCRIPT ? "link" : "copy";
  };
  await copyInstalled(files, { ...roots, python, treat }, folder);
  return python ? "python" : "other";
}

/** A repository of the copy's own, so that `git status` and `git diff` work. Resolves to the objects that it reads. */
export async function borrowHistory(host: Host, { from, to }: Roots): Promise<string[]> {
  const { files } = host;
  const own = await gitDirectory(files, from);
  if (!own || !(await files.info(`${own}/HEAD`))) return [];
  const pointer = await files.read(`${own}/commondir`);
  const common = pointer ? resolve(own, decode(pointer).trim()) : own;
  const { head } = await readHead(host, from);
  const put = async (name: string, content: Uint8Array | string | undefined): Promise<void> => {
    if (content === undefined) return;
    await files.makeDirectory(dirname(`${to}/.git/${name}`));
    await files.write(`${to}/.git/${name}`, typeof content === "string" ? encode(content) : content);
  };
  const sha256 = head?.length === SHA256_LENGTH;
  await files.makeDirectory(`${to}/.git/refs`);
  await put("HEAD", head ? `${head}\n` : "ref: refs/heads/main\n");
  await put("config", `[core]\nrepositoryformatversion = ${sha256 ? "1\n[extensions]\nobjectformat = sha256" : "0"}\n`);
  await put("objects/info/alternates", `${common}/objects\n`);
  for (const name of ["info/exclude", "shallow"]) await put(name, await files.read(`${common}/${name}`));
  for (const { name } of (await files.list(own)) ?? [])
    if (/^(index$|sharedindex\.)/.test(name)) await put(name, await files.read(`${own}/${name}`));
  return [`${common}/objects`];
}

/** Where the copy's Python packages are. An environment outside the project would import the original's. */
export function pythonRoots(to: string, paths: ReadonlySet<string>): string[] {
  return [...paths]
    .filter((path) => PYTHON_PROJECT.test(path))
    .map((path) => parentOf(`${to}/${path}`))
    .map((folder) => (paths.has(`${folder}/src`.slice(to.length + 1)) ? `${folder}/src` : folder));
}

/** The variables that must name the copy in place of the original. */
export function environmentFor(
  { env, system }: Host,
  roots: Roots,
  importRoots: readonly string[],
): Record<string, string> {
  const changed: Record<string, string> = {};
  const [separator, spelled] =
    system.platform === "windows" ? [";", (text: string) => text.replaceAll("\\", "/")] : [":", String];
  for (const [name, value = ""] of Object.entries(env)) {
    if (!HOLDS_PLACES.test(name) || !spelled(value).includes(roots.from)) continue;
    changed[name] = value
      .split(separator)
      .map((path) => (isWithin(roots.from, spelled(path)) ? movedPath(roots, spelled(path)) : path))
      .join(separator);
  }
  if (importRoots.length > 0)
    changed.PYTHONPATH = [...importRoots, changed.PYTHONPATH ?? env.PYTHONPATH].filter(Boolean).join(separator);
  return changed;
}
