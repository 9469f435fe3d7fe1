import { Buffer } from "node:buffer";
import { posix } from "node:path";
import type { Rule } from "../layout.ts";
import { AT_FDCWD, call, exists, words } from "./calls.ts";
import { DEVICES } from "./ruleset.ts";

const AT_EMPTY_PATH = 0x1000;
const AT_RECURSIVE = 0x8000;
const OPEN_TREE_CLONE = 1;
const O_CLOEXEC = 0x80000;
const O_CREAT_EXCL = 0x40 | 0x80;
const MOVE_FROM_DESCRIPTOR = 0x4;
const MOVE_FOLLOW_TARGET = 0x10;
const READ_ONLY = 0x1;
const NO_DEVICES = 0x4;
const NO_SETUID_OR_DEVICES = 0x2 | NO_DEVICES;

const detached = (path: string): number =>
  call("open_tree", AT_FDCWD, path, OPEN_TREE_CLONE | AT_RECURSIVE | O_CLOEXEC);

function attach(tree: number, path: string): void {
  call("move_mount", tree, "", AT_FDCWD, path, MOVE_FROM_DESCRIPTOR | MOVE_FOLLOW_TARGET);
}

/** A detached copy of what is at `path` now, to be attached once other mounts may have covered it. */
function copyOf(path: string, attributes: number): number {
  const tree = detached(path);
  call("mount_setattr", tree, "", AT_EMPTY_PATH | AT_RECURSIVE, words(attributes | NO_SETUID_OR_DEVICES, 0, 0, 0), 32);
  return tree;
}

function sourceOf({ kind, path, directory }: Rule, temp: string): number | undefined {
  if (kind === "temp") return copyOf(temp, 0);
  if (kind === "writable" || kind === "pinned") return copyOf(path, 0);
  if (kind === "readable" || kind === "readOnly") return copyOf(path, READ_ONLY);
  return directory ? undefined : copyOf("/dev/null", READ_ONLY);
}

function makeReadOnly(path: string): void {
  call("mount_setattr", AT_FDCWD, path, 0, words(READ_ONLY, 0, 0, 0), 32);
}

function mountEmpty(path: string, locked = false): void {
  call("mount", "tmpfs", path, "tmpfs", NO_SETUID_OR_DEVICES, locked ? "mode=0444" : "mode=0755");
}

function makeMountPoint(path: string, directory: boolean): void {
  if (exists(path)) return;
  makeMountPoint(posix.dirname(path), true);
  if (directory) call("mkdirat", AT_FDCWD, path, 0o777);
  else call("close", call("openat", AT_FDCWD, path, O_CREAT_EXCL | O_CLOEXEC, 0o666));
}

const DEVICE_LINKS = {
  ptmx: "pts/ptmx",
  fd: "/proc/self/fd",
  stdin: "fd/0",
  stdout: "fd/1",
  stderr: "fd/2",
};

/** A read-only mount does not shut a disk, a terminal or a socket, so /dev holds only the harmless devices. */
function replaceDevices(devices: readonly { path: string; tree: number }[]): void {
  mountEmpty("/dev");
  for (const { path, tree } of devices) {
    makeMountPoint(path, false);
    attach(tree, path);
    makeReadOnly(path);
  }
  for (const [name, target] of Object.entries(DEVICE_LINKS)) call("symlinkat", target, AT_FDCWD, `/dev/${name}`);
  for (const folder of ["/dev/pts", "/dev/shm"]) makeMountPoint(folder, true);
  call("mount", "devpts", "/dev/pts", "devpts", 0, "newinstance,ptmxmode=0666,mode=0620");
  mountEmpty("/dev/shm");
}

/** Needs a mount namespace of its own, and to be the first process of its own process namespace. */
export function applyMounts(rules: readonly Rule[], temp: string): void {
  const sources = rules.map((rule) => sourceOf(rule, temp));
  const devices = DEVICES.filter(exists).map((path) => ({ path, tree: detached(path) }));
  call("mount_setattr", AT_FDCWD, "/", AT_RECURSIVE, words(READ_ONLY | NO_DEVICES, 0, 0, 0), 32);
  replaceDevices(devices);
  rules.forEach(({ path, directory, locked }, index) => {
    // A missing mount point lies in the temp folder or in an empty cover, never in the project.
    makeMountPoint(path, directory);
    const source = sources[index];
    if (source === undefined) mountEmpty(path, locked);
    else attach(source, path);
  });
  // Covering /proc/1 keeps commands out of the launcher's memory and files.
  mountEmpty("/proc/1");
  makeReadOnly("/proc/1");
  makeReadOnly("/dev");
  for (const { kind, path, directory } of rules) if (kind === "hidden" && directory) makeReadOnly(path);
}

const AF_INET = 2;
const SOCK_DGRAM = 2;
const SIOCSIFFLAGS = 0x8914;
const IFF_UP = 1;

export function raiseLoopback(): void {
  const request = Buffer.alloc(40);
  request.write("lo");
  request.writeUInt16LE(IFF_UP, 16);
  call("ioctl", call("socket", AF_INET, SOCK_DGRAM | O_CLOEXEC), SIOCSIFFLAGS, request);
}
