import type { Host } from "../ports/host.ts";
import { ignoring, TillerError } from "../support/errors.ts";
import { dirname } from "../support/path-syntax.ts";
import { absolutePath, isWithin } from "../support/paths.ts";
import { decode } from "../support/text.ts";
import type { Installation, Workspace } from "./session.ts";

/** The enclosing git root, or else the folder itself. */
export async function findRoot({ files }: Host, cwd: string): Promise<string> {
  for (let folder = cwd; ; folder = dirname(folder)) {
    // Deno is usually not allowed to look above the project.
    if (await files.info(`${folder}/.git`).catch(ignoring("EACCES"))) return folder;
    if (dirname(folder) === folder) return cwd;
  }
}

/** The repository that a path in one of Tiller's worktrees came from, for as long as the worktree exists. */
export async function worktreeOrigin({ host, home }: Installation, path: string): Promise<string | undefined> {
  const worktree = isWithin(home, path) && /^\/worktrees\/\w+/.exec(path.slice(home.length));
  const pointer = worktree && `${home}${worktree[0]}/.git`;
  const bytes = pointer && (await host.files.info(pointer))?.kind === "file" && (await host.files.read(pointer));
  return bytes ? /^gitdir: (.+)\/\.git\/worktrees\//.exec(decode(bytes))?.[1] : undefined;
}

/** The real path of a folder that the user named. */
export async function existingFolder({ files, system }: Host, path: string, base: string): Promise<string> {
  const folder = await files.realPath(absolutePath(path, base, system.homeDirectory));
  if ((await files.info(folder))?.kind === "directory") return folder;
  throw new TillerError("not_found", `${path} is not a folder. Check the path, or create the folder first.`);
}

export async function requireFolder({ files }: Host, folder: string): Promise<void> {
  if (await files.info(folder)) return;
  throw new TillerError("conflict", `This session's folder, ${folder}, is gone. Put it back, or start a new session.`);
}

/** The workspace of a project for which no session is open. */
export function workspaceAt(root: string, cwd = root): Workspace {
  return { root, cwd, linked: [] };
}

export function rootsOf({ root, linked }: Workspace): string[] {
  return [root, ...linked];
}

/** With those of the workspace that it is a copy of: all that any of its commands can write. */
export function writableRoots(workspace: Workspace): string[] {
  return [...rootsOf(workspace), ...(workspace.copy ? rootsOf(workspace.copy.original) : [])];
}

/** The root or linked folder that holds a real path. */
export function rootHolding(workspace: Workspace, path: string): string | undefined {
  return rootsOf(workspace).find((folder) => isWithin(folder, path));
}
