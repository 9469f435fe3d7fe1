import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { codeOf, messageOf } from "@tiller/runtime/support/errors";
import { call, exists, openPath, words } from "./calls.ts";
import type { Plan } from "./plan.ts";

// From linux/landlock.h.
const EXECUTE = 1 << 0;
const WRITE_FILE = 1 << 1;
const READ_FILE = 1 << 2;
const READ_DIR = 1 << 3;
const MAKE_DEVICE = (1 << 6) | (1 << 11);
const REFER = 1 << 13;
const TRUNCATE = 1 << 14;
const RESOLVE_UNIX = 1 << 16;
const SCOPE_ABSTRACT_SOCKETS = 1 << 0;
const SCOPE_SIGNALS = 1 << 1;
const RULE_PATH_BENEATH = 1;

const FIRST_VERSION = (1 << 13) - 1;
const READ = EXECUTE | READ_FILE | READ_DIR;
const WRITE = (FIRST_VERSION | REFER | TRUNCATE | RESOLVE_UNIX) & ~MAKE_DEVICE;
const OF_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | RESOLVE_UNIX;

export const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"].map((name) => `/dev/${name}`);
/** Without a namespace, these would be the user's own terminals. */
const TERMINALS = ["/dev/ptmx", "/dev/pts"];

/** From this version on, Landlock itself keeps commands from the host's Unix sockets. */
export const SOCKETS_VERSION = 9;

export function landlockVersion(): number {
  try {
    return call("landlock_create_ruleset", 0, 0, 1);
  } catch (error) {
    throw new Error(`this kernel does not offer Landlock (${codeOf(error) ?? messageOf(error)})`);
  }
}

/** What cannot be reached now is simply not granted. */
function ifReachable(grant: () => void): void {
  try {
    grant();
  } catch (error) {
    if (!["ENOENT", "EACCES", "EPERM", "ENOTCONN", "EBADFD"].includes(codeOf(error) ?? "")) throw error;
  }
}

/** Landlock can only grant, and a grant covers all beneath it. So a folder with a hole is granted entry by entry. */
function grantAround(holes: readonly string[], path: string, grant: (path: string) => void, list: typeof grant): void {
  const inner = holes.filter((hole) => hole !== path && hole.startsWith(posix.join(path, "/")));
  if (inner.length === 0) {
    grant(path);
    return;
  }
  list(path);
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    const inside = posix.join(path, entry.name);
    if (!inner.includes(inside) && !entry.isSymbolicLink()) ifReachable(() => grantAround(inner, inside, grant, list));
  }
}

export function restrictFiles({ mode, rules, temp }: Plan, version: number): void {
  const since = (first: number, rights: number): number => (version >= first ? rights : 0);
  const handled = FIRST_VERSION | since(2, REFER) | since(3, TRUNCATE) | since(SOCKETS_VERSION, RESOLVE_UNIX);
  const ruleset = call(
    "landlock_create_ruleset",
    words(handled, 0, since(6, SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS)),
    24,
  );
  const allow = (path: string, rights: number): void =>
    ifReachable(() => {
      const fitting = rights & handled & (exists(`${path}/`) ? ~0 : OF_FILES);
      const descriptor = openPath(path);
      call("landlock_add_rule", ruleset, RULE_PATH_BENEATH, words(fitting, descriptor));
      call("close", descriptor);
    });

  const alone = mode === "alone";
  // In a namespace the mounts do the hiding.
  const holes = ["/dev", ...rules.filter(({ kind }) => alone && kind === "hidden").map(({ path }) => path)];
  const allowTree = (top: string, rights: number): void =>
    grantAround(
      holes,
      top,
      (path) => allow(path, rights),
      (path) => allow(path, READ_DIR),
    );
  allowTree("/", READ);
  for (const device of [...DEVICES, "/dev/shm", ...(alone ? [] : TERMINALS)]) allow(device, WRITE);
  for (const { kind, path } of rules) {
    // A command reaches its own sockets anyway. With no covers, only the temp folder is sure to hold none of the host's.
    if (kind === "writable") allowTree(path, alone && path !== temp ? WRITE & ~RESOLVE_UNIX : WRITE);
    if (!alone && (kind === "temp" || kind === "scratch")) allowTree(path, WRITE);
    if (kind === "readable") allowTree(path, alone ? READ : READ | RESOLVE_UNIX);
  }
  call("landlock_restrict_self", ruleset);
  call("close", ruleset);
}

export function shutAbstractSockets(): void {
  const ruleset = call("landlock_create_ruleset", words(0, 0, SCOPE_ABSTRACT_SOCKETS), 24);
  call("landlock_restrict_self", ruleset);
  call("close", ruleset);
}
