import type { Files } from "../ports/files.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { basename, dirname, join, resolve } from "../support/path-syntax.ts";
import type { Target } from "./judge-path.ts";

/** `path` may still hold `..` or end in a slash, and both act after the link before them is followed. */
export async function resolveTarget(files: Files, kind: Target["kind"], path: string): Promise<Target> {
  const written = resolve(path);
  const keepsLink = kind === "replace" && !/\/\.{0,2}$/.test(path);
  const followed = await unlessUnreachable(files.realPath(keepsLink ? dirname(path) : path));
  const real = followed && keepsLink ? join(followed, basename(path)) : (followed ?? written);
  const info = await unlessUnreachable(files.info(real));
  return { kind, written, real, isFolder: info?.kind === "directory", size: info?.size };
}
