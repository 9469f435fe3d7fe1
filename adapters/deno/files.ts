import type { FileInfo, Files } from "@tiller/runtime/ports/files";
import { RUN_FLAGS } from "@tiller/runtime/support/grants";
import { decode } from "@tiller/runtime/support/text";
import { type FileCalls, filesFrom, type OpenFile, type Stat } from "../shared/files.ts";
import { SYSTEM_PATH } from "../shared/supervisor/launcher.ts";
import { grants, holds, mayUse, missingFlag, pathRefusal, permitPath, readsAll } from "./permissions.ts";

function attempt<T>(name: "read" | "write", path: string, call: () => T): T {
  if (name === "write" || !readsAll) permitPath(name, path);
  try {
    return call();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotCapable)) throw error;
    const cause = "No named permission opens /dev, /proc or /sys, so use a path elsewhere.";
    throw pathRefusal(`Deno does not allow Tiller to ${name} ${path}. ${cause}`);
  }
}

/** For calls that follow a link, which may lead out of the grant. */
function following<T>(path: string, call: () => T): T {
  return attempt("read", path, () => {
    if (!readsAll) permitPath("read", Deno.realPathSync(path));
    return call();
  });
}

function kindOf(entry: Deno.FileInfo | Deno.DirEntry): FileInfo["kind"] {
  if (entry.isFile) return "file";
  if (entry.isDirectory) return "directory";
  return entry.isSymlink ? "link" : "other";
}

function makeLink(path: string, target: string): void {
  if (readsAll && holds({ name: "write" })) {
    Deno.symlinkSync(target, path);
    return;
  }
  // Deno's own call wants leave to write everywhere. The link's place is within the grant, and ln needs --allow-run.
  if (!grants.run) throw missingFlag(`make the link ${path}`, RUN_FLAGS);
  const options = {
    args: [Deno.build.os === "linux" ? "-sT" : "-sh", "--", target, path],
    clearEnv: true,
    env: { PATH: SYSTEM_PATH },
  };
  const { success, stderr } = new Deno.Command("ln", options).outputSync();
  if (!success) throw new Error(decode(stderr).trim());
}

function statOf(info: Deno.FileInfo): Stat {
  return {
    kind: kindOf(info),
    size: info.size,
    mode: (info.mode ?? 0o666) & 0o7777,
    modifiedMs: info.mtime?.getTime() ?? 0,
    changedMs: info.ctime?.getTime() ?? 0,
    inode: info.ino ?? 0,
    links: info.nlink ?? 1,
    uid: info.uid ?? 0,
    gid: info.gid ?? 0,
  };
}

function open(path: string, how: "read" | "write" | "create", mode?: number): OpenFile {
  const file =
    how === "read"
      ? following(path, () => Deno.openSync(path))
      : attempt("write", path, () => Deno.openSync(path, { write: true, createNew: how === "create", mode }));
  const at = (start: number): Deno.FsFile => {
    file.seekSync(start, Deno.SeekMode.Start);
    return file;
  };
  return {
    readAt: (into, start) => at(start).readSync(into) ?? 0,
    writeAt: (bytes, start) => at(start).writeSync(bytes),
    truncate: (size) => file.truncateSync(size),
    takeOwnerAndMode({ uid, gid, mode }) {
      if (Deno.build.os === "windows") return;
      Deno.chownSync(path, uid, gid);
      Deno.chmodSync(path, mode);
    },
    close: () => file.close(),
  };
}

const calls: FileCalls = {
  open,
  read: (path) => following(path, () => Deno.readFileSync(path)),
  append(path, bytes, mode) {
    const file = attempt("write", path, () => Deno.openSync(path, { append: true, create: true, mode }));
    try {
      for (let written = 0; written < bytes.length; ) written += file.writeSync(bytes.subarray(written));
    } finally {
      file.close();
    }
  },
  stat: (path) => statOf(following(path, () => Deno.statSync(path))),
  checkWritable(path) {
    try {
      attempt("write", path, () => Deno.openSync(path, { write: true }).close());
    } catch (error) {
      // A running program cannot be opened for writing, but it can be replaced.
      if (!(error instanceof Error && error.message.includes("(os error 26)"))) throw error;
    }
  },
  lstat: (path) => statOf(attempt("read", path, () => Deno.lstatSync(path))),
  list: (path) =>
    following(path, () => Array.from(Deno.readDirSync(path), (entry) => ({ name: entry.name, kind: kindOf(entry) }))),
  realPath: (path) => attempt("read", path, () => Deno.realPathSync(path)),
  isUnseen: (path) => !readsAll && !mayUse("read", path),
  readLink: (path) => attempt("read", path, () => Deno.readLinkSync(path)),
  makeLink: (path, target) => attempt("write", path, () => makeLink(path, target)),
  makeDirectory: (path, mode) => attempt("write", path, () => Deno.mkdirSync(path, { recursive: true, mode })),
  setMode: (path, mode) => attempt("write", path, () => Deno.chmodSync(path, mode)),
  rename(from, to) {
    permitPath("read", from);
    permitPath("write", from);
    attempt("write", to, () => Deno.renameSync(from, to));
  },
  remove: (path, recursive) => attempt("write", path, () => Deno.removeSync(path, { recursive })),
};

export const denoFiles: Files = filesFrom(calls);
