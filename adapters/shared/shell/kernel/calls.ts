import { Buffer } from "node:buffer";
import { createRequire } from "node:module";
import { getSystemErrorName } from "node:util";
import { codeOf } from "@tiller/runtime/support/errors";

// A native module, so it stays outside the bundle.
const koffi = createRequire(import.meta.url)("koffi") as typeof import("koffi");
const libc = koffi.load(null);

/** Numbers on x86-64 and on arm64. Going through `syscall` works with every C library, however old. */
const NUMBERS = {
  close: [3, 57],
  ioctl: [16, 29],
  socket: [41, 198],
  fcntl: [72, 25],
  setsid: [112, 157],
  capget: [125, 90],
  capset: [126, 91],
  prctl: [157, 167],
  mount: [165, 40],
  openat: [257, 56],
  mkdirat: [258, 34],
  symlinkat: [266, 36],
  open_tree: [428, 428],
  move_mount: [429, 429],
  mount_setattr: [442, 442],
  landlock_create_ruleset: [444, 444],
  landlock_add_rule: [445, 445],
  landlock_restrict_self: [446, 446],
} as const;

export const AT_FDCWD = -100;

const syscall = libc.func("long syscall(long number, ...)");
const execv = libc.func("int execv(const char *path, const char **argv)");

type Argument = number | string | Buffer;

function failure(name: string, args: readonly Argument[]): Error {
  const code = getSystemErrorName(-koffi.errno());
  const subject = args.filter((value) => typeof value === "string").join(" ");
  return Object.assign(new Error(`${name} ${subject} failed with ${code}`), { code });
}

/** Makes a system call on this thread, and throws if it fails. */
export function call(name: keyof typeof NUMBERS, ...args: Argument[]): number {
  // Several calls insist that unused arguments be zero.
  const typed = [...args, 0, 0, 0, 0, 0, 0]
    .slice(0, 6)
    .flatMap((value) => [typeof value === "number" ? "long" : typeof value === "string" ? "str" : "void *", value]);
  const result = Number(syscall(NUMBERS[name][process.arch === "x64" ? 0 : 1], ...typed));
  if (result < 0) throw failure(name, args);
  return result;
}

/** A structure of 64-bit fields. */
export function words(...values: (number | bigint)[]): Buffer {
  return Buffer.from(BigUint64Array.from(values, BigInt).buffer);
}

export function addressOf(bytes: Buffer): bigint {
  return koffi.address(bytes);
}

const O_PATH_CLOEXEC = 0x200000 | 0x80000;

/** A descriptor that only names `path`. Unlike node:fs, it reaches /dev and /proc under Deno's named permissions. */
export function openPath(path: string): number {
  return call("openat", AT_FDCWD, path, O_PATH_CLOEXEC);
}

/** With a slash at its end, `path` exists only as a folder. */
export function exists(path: string): boolean {
  try {
    call("close", openPath(path));
    return true;
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}

const F_SETFD = 2;
const F_SETFL = 4;

/** Replaces this process. Its other threads, which no restriction reached, end here. */
export function become(argv: readonly string[]): never {
  for (const descriptor of [0, 1, 2]) {
    call("fcntl", descriptor, F_SETFD, 0);
    call("fcntl", descriptor, F_SETFL, 0);
  }
  // JavaScript runtimes ignore SIGPIPE and SIGXFSZ, which commands would inherit.
  for (const ignored of [13, 25]) libc.func("void *signal(int number, void *handler)")(ignored, null);
  execv(argv[0], [...argv, null]);
  throw failure("execv", argv.slice(0, 1));
}
