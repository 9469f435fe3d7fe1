import type { FileInfo, Files } from "../ports/files.ts";
import { ignoring } from "../support/errors.ts";

/** For `catch`: like a search, the index passes over what it cannot open. */
export const passOver = ignoring("EACCES", "EPERM", "ELOOP", "ENAMETOOLONG", "EISDIR", "EINVAL");

export function lookAt(files: Files, path: string): Promise<FileInfo | undefined> {
  return files.info(path).catch(passOver);
}

export function lookAtAll(files: Files, paths: readonly string[]): Promise<(FileInfo | undefined)[]> {
  return files.infos(paths).catch(() => Promise.all(paths.map((path) => lookAt(files, path))));
}
