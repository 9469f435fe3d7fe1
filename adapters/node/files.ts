import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import type { FileInfo, Files } from "@tiller/runtime/ports/files";
import { codeOf } from "@tiller/runtime/support/errors";
import { filesFrom, type OpenFile, type Stat } from "../shared/files.ts";

function kindOf(entry: fs.Stats | fs.Dirent): FileInfo["kind"] {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "directory";
  return entry.isSymbolicLink() ? "link" : "other";
}

function statOf(stats: fs.Stats): Stat {
  const { size, mode, mtimeMs: modifiedMs, ctimeMs: changedMs, ino: inode, nlink: links, uid, gid } = stats;
  return { kind: kindOf(stats), size, mode: mode & 0o7777, modifiedMs, changedMs, inode, links, uid, gid };
}

const FLAGS = { read: "r", write: fs.constants.O_WRONLY, create: "wx" };

function open(path: string, how: keyof typeof FLAGS, mode?: number): OpenFile {
  const file = fs.openSync(path, FLAGS[how], mode);
  return {
    readAt: (into, start) => fs.readSync(file, into, 0, into.length, start),
    writeAt: (bytes, start) => fs.writeSync(file, bytes, 0, bytes.length, start),
    truncate: (size) => fs.ftruncateSync(file, size),
    takeOwnerAndMode(from) {
      fs.fchownSync(file, from.uid, from.gid);
      fs.fchmodSync(file, from.mode);
    },
    close: () => fs.closeSync(file),
  };
}

function makeDirectory(path: string, mode?: number): void {
  try {
    fs.mkdirSync(path, { recursive: true, mode });
  } catch (error) {
    // Node reports a read-only or full disk as ENOENT here. One level at a time gives the real cause.
    if (codeOf(error) !== "ENOENT" || dirname(path) === path) throw error;
    makeDirectory(dirname(path), mode);
    fs.mkdirSync(path, { mode });
  }
}

const IS_WINDOWS = process.platform === "win32";
const HELD_OPEN = ["EPERM", "EACCES", "EBUSY"];
const LONGEST_WAIT_MS = 160;

/** On Windows a virus scanner or an indexer holds a new file for a moment, and nothing can be moved meanwhile. */
function rename(from: string, to: string, waitMs = 10): void {
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (!IS_WINDOWS || !HELD_OPEN.includes(codeOf(error) ?? "") || waitMs > LONGEST_WAIT_MS) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waitMs);
    rename(from, to, waitMs * 2);
  }
}

/** Outside its developer mode, Windows allows no symbolic link. A junction does the same for a folder. */
function makeLink(path: string, target: string): void {
  try {
    fs.symlinkSync(target, path);
  } catch (error) {
    const mayJoin = IS_WINDOWS && codeOf(error) === "EPERM";
    if (!mayJoin || fs.statSync(resolve(path, "..", target), { throwIfNoEntry: false })?.isFile()) throw error;
    fs.symlinkSync(target, path, "junction");
  }
}

export const nodeFiles: Files = filesFrom({
  open,
  read: (path) => fs.readFileSync(path),
  append: (path, bytes, mode) => fs.appendFileSync(path, bytes, { mode }),
  checkWritable: (path) => fs.accessSync(path, fs.constants.W_OK),
  stat: (path) => statOf(fs.statSync(path)),
  lstat(path) {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    return stats && statOf(stats);
  },
  list: (path) =>
    fs.readdirSync(path, { withFileTypes: true }).map((entry) => ({ name: entry.name, kind: kindOf(entry) })),
  realPath: (path) => fs.realpathSync.native(path),
  readLink: (path) => fs.readlinkSync(path),
  makeLink,
  makeDirectory,
  setMode: (path, mode) => fs.chmodSync(path, mode),
  rename,
  remove(path, recursive) {
    if (recursive) fs.rmSync(path, { recursive: true, force: true, maxRetries: IS_WINDOWS ? 3 : 0 });
    else if (fs.lstatSync(path).isDirectory()) fs.rmdirSync(path);
    else fs.unlinkSync(path);
  },
});
