import { relative, resolve } from "./path-syntax.ts";

/** Whether `path` is `folder` or lies beneath it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Its counterpart beneath `to`, if it lies within `from`. */
export function movedPath({ from, to }: { from: string; to: string }, path: string): string {
  return isWithin(from, path) ? to + path.slice(from.length) : path;
}

/** A path as a person or model typed it, made absolute. Links are not resolved. */
export function absolutePath(path: string, cwd: string, homeDirectory: string): string {
  return path === "~" || path.startsWith("~/") ? resolve(homeDirectory, `.${path.slice(1)}`) : resolve(cwd, path);
}

/** Relative to the starting folder inside the workspace, absolute elsewhere. */
export function displayPath(path: string, { cwd, root }: { cwd: string; root: string }): string {
  return isWithin(root, path) ? relative(cwd, path) || "." : path;
}

// For paths that are normalised already, where cutting text is much quicker than parsing.
export function parentOf(path: string): string {
  const parent = path.slice(0, path.lastIndexOf("/"));
  // Without its slash, `C:` would mean the current folder of that drive.
  return parent === "" || (parent.length === 2 && parent[1] === ":" && parent[0] !== "/") ? `${parent}/` : parent;
}
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const childOf = (folder: string, name: string): string =>
  folder.endsWith("/") ? folder + name : `${folder}/${name}`;

/** Nearest first. */
export function* ancestorsOf(path: string): Generator<string> {
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) yield path.slice(0, end);
}

/** A project's path as one beneath a folder of Tiller's, so that finding it before a first request takes no hashing. */
export function mirroredPath(root: string): string {
  return root.replace(/^\/|(?<=^[a-z]):/i, "");
}
