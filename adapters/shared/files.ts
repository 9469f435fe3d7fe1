import { posix } from "node:path";
import type { DirectoryEntry, FileInfo, Files } from "@tiller/runtime/ports/files";
import { codeOf } from "@tiller/runtime/support/errors";
import { uniqueName } from "@tiller/runtime/support/ids";
import * as pathe from "pathe";

/** Outside Windows a backslash is part of a name, where pathe would take it for a separator. */
const pathsLike = (path: string): Pick<typeof posix, "basename" | "dirname" | "join" | "normalize" | "resolve"> =>
  path.startsWith("/") && !path.startsWith("//") ? posix : pathe;

export interface Stat extends FileInfo {
  links: number;
  uid: number;
  gid: number;
}

export interface OpenFile {
  /** Like `writeAt`, gives the count of bytes, which may fall short. */
  readAt(into: Uint8Array, start: number): number;
  writeAt(bytes: Uint8Array, start: number): number;
  truncate(size: number): void;
  takeOwnerAndMode(from: Stat): void;
  close(): void;
}

/**
 * A runtime's own calls. They are synchronous: each takes microseconds, far less than a trip through
 * the thread pool. A failure, an absent path included, throws an error with a POSIX `code`.
 */
export interface FileCalls {
  /** `create` fails on an existing path. */
  open(path: string, how: "read" | "write" | "create", mode?: number): OpenFile;
  read(path: string): Uint8Array<ArrayBuffer>;
  append(path: string, bytes: Uint8Array, mode: number): void;
  stat(path: string): Stat;
  checkWritable(path: string): void;
  /** May give undefined for an absent path, which is cheaper than throwing. */
  lstat(path: string): Stat | undefined;
  list(path: string): DirectoryEntry[];
  realPath(path: string): string;
  /** Where the runtime may not look, a link cannot be seen, and nothing can be read through it either. */
  isUnseen?(path: string): boolean;
  readLink(path: string): string;
  makeLink(path: string, target: string): void;
  makeDirectory(path: string, mode?: number): void;
  setMode(path: string, mode: number): void;
  rename(from: string, to: string): void;
  remove(path: string, recursive: boolean): void;
}

function unlessAbsent<T>(lookUp: () => T): T | undefined {
  try {
    return lookUp();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** A writable file cannot be swapped when its folder is read-only, its owner is another user, or it is a mount. */
const CANNOT_REPLACE = ["EACCES", "EPERM", "EROFS", "EBUSY", "EINVAL", "ENOTSUP"];

/** A pipe or a device could hold a call up for ever. */
function checkRegular(path: string, stat: Stat): Stat {
  if (stat.kind === "file") return stat;
  const code = stat.kind === "directory" ? "EISDIR" : "EINVAL";
  throw Object.assign(new Error(`${code}: not a regular file, '${path}'`), { code });
}

function closing<T>(file: OpenFile, use: (file: OpenFile) => T): T {
  try {
    return use(file);
  } finally {
    file.close();
  }
}

function put(file: OpenFile, bytes: Uint8Array, from: number, to: number): void {
  for (let at = from; at < to; ) at += file.writeAt(bytes.subarray(at, to), at);
}

function overwrite(file: OpenFile, bytes: Uint8Array, oldSize: number): void {
  // Growing comes first, so that a full disk leaves the old content whole.
  try {
    put(file, bytes, oldSize, bytes.length);
  } catch (error) {
    file.truncate(oldSize);
    throw error;
  }
  put(file, bytes, 0, Math.min(oldSize, bytes.length));
  file.truncate(bytes.length);
}

export function filesFrom(calls: FileCalls): Files {
  const lstat = (path: string): Stat | undefined => unlessAbsent(() => calls.lstat(path));

  function realPath(path: string): string {
    const { basename, dirname, join, normalize, resolve } = pathsLike(path);
    if (calls.isUnseen?.(path)) return normalize(path);
    const existing = unlessAbsent(() => calls.realPath(path));
    if (existing !== undefined) return normalize(existing);
    const folder = realPath(dirname(path));
    return lstat(path)?.kind === "link"
      ? realPath(resolve(folder, calls.readLink(path)))
      : join(folder, basename(path));
  }

  function replace(path: string, bytes: Uint8Array, mode: number | undefined, old: Stat | undefined): void {
    const draft = `${pathsLike(path).dirname(path)}/.tiller-${uniqueName(6)}.tmp`;
    const file = calls.open(draft, "create", old ? 0o600 : mode);
    try {
      closing(file, () => {
        put(file, bytes, 0, bytes.length);
        if (old) file.takeOwnerAndMode(old);
      });
      calls.rename(draft, path);
    } catch (error) {
      unlessAbsent(() => calls.remove(draft, false));
      throw error;
    }
  }

  function write(path: string, bytes: Uint8Array, mode?: number): void {
    const target = realPath(path);
    const old = lstat(target);
    if (!old) {
      replace(target, bytes, mode, undefined);
      return;
    }
    checkRegular(path, old);
    calls.checkWritable(target);
    const inPlace = (): void => closing(calls.open(target, "write"), (file) => overwrite(file, bytes, old.size));
    try {
      if (old.links > 1) inPlace();
      else replace(target, bytes, mode, old);
    } catch (error) {
      if (old.links > 1 || !CANNOT_REPLACE.includes(codeOf(error) ?? "")) throw error;
      inPlace();
    }
  }

  return {
    read: async (path) =>
      unlessAbsent(() => {
        checkRegular(path, calls.stat(path));
        return calls.read(path);
      }),
    readRange: async (path, start, length) =>
      unlessAbsent(() => {
        const { size } = checkRegular(path, calls.stat(path));
        // Files under /proc have content but report no size.
        const bytes = new Uint8Array(size > 0 ? Math.max(0, Math.min(length, size - start)) : length);
        return closing(calls.open(path, "read"), (file) => bytes.subarray(0, file.readAt(bytes, start)));
      }),
    write: async (path, bytes, mode) => write(path, bytes, mode),
    append: async (path, bytes) => calls.append(path, bytes, 0o600),
    info: async (path) => lstat(path),
    async infos(paths) {
      try {
        return paths.map(calls.lstat);
      } catch {
        // Tells an absent path from a failure, which is thrown again.
        return paths.map(lstat);
      }
    },
    list: async (path) => unlessAbsent(() => calls.list(path)),
    realPath: async (path) => realPath(path),
    readLink: async (path) => calls.readLink(path),
    makeLink: async (path, target) => calls.makeLink(path, target),
    makeDirectory: async (path, mode) => calls.makeDirectory(path, mode),
    setMode: async (path, mode) => calls.setMode(path, mode),
    rename: async (from, to) => calls.rename(from, to),
    remove: async (path, options) => unlessAbsent(() => calls.remove(path, options?.recursive ?? false)),
  };
}
