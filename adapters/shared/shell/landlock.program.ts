// Confines itself by the plan in its arguments, then becomes the program that follows them.
import { Buffer } from "node:buffer";
import { writeSync } from "node:fs";
import { messageOf } from "@tiller/runtime/support/errors";
import { addressOf, become, call, words } from "./kernel/calls.ts";
import { applyMounts, raiseLoopback } from "./kernel/mounts.ts";
import type { Plan } from "./kernel/plan.ts";
import { landlockVersion, restrictFiles, SOCKETS_VERSION, shutAbstractSockets } from "./kernel/ruleset.ts";
import { FAMILY, seccompFilter } from "./seccomp.ts";

const PR_SET_SECCOMP = 22;
const SECCOMP_MODE_FILTER = 2;
const PR_SET_CHILD_SUBREAPER = 36;
const PR_SET_NO_NEW_PRIVS = 38;
const CAPABILITY_VERSION = 0x20080522;
/** CAP_DAC_OVERRIDE, without which root in a container cannot write a project that another user owns. */
const OVERRIDE_MODES = 1 << 1;

/** With no new privileges, not even root gets them back by starting a program. */
function dropCapabilities(keep: number): void {
  const header = words(CAPABILITY_VERSION);
  const held = Buffer.alloc(24);
  call("capget", header, held);
  const kept = held.readUInt32LE(4) & keep;
  call("capset", header, Buffer.from(Uint32Array.of(kept, kept, 0, 0, 0, 0).buffer));
}

/** Without a network namespace, the only way to keep a command off the host's network is to give it no socket. */
function socketFamilies({ mode, network }: Plan, version: number): number[] {
  if (mode !== "alone") return Object.values(FAMILY);
  return [
    FAMILY.netlink,
    ...(network ? [FAMILY.inet, FAMILY.inet6] : []),
    ...(version >= SOCKETS_VERSION ? [FAMILY.unix] : []),
  ];
}

function confine(plan: Plan): void {
  const version = landlockVersion();
  call("prctl", PR_SET_NO_NEW_PRIVS, 1);
  if (plan.mode === "scope") {
    shutAbstractSockets();
    return;
  }
  const filter = seccompFilter(socketFamilies(plan, version), process.pid);
  if (plan.mode === "alone") {
    call("prctl", PR_SET_CHILD_SUBREAPER, 1);
  } else {
    call("setsid");
    if (plan.mode === "loopback") raiseLoopback();
    applyMounts(plan.rules, plan.temp);
  }
  // The first version refuses every move to another folder, which compilers need. The mounts hold without it.
  if (version > 1 || plan.mode === "alone") restrictFiles(plan, version);
  dropCapabilities(plan.mode === "alone" ? OVERRIDE_MODES : 0);
  call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, words(filter.length / 8, addressOf(filter)));
}

try {
  const [header = "", ...rest] = process.argv.slice(2);
  const plan = JSON.parse(header) as Omit<Plan, "rules"> & { rules: number };
  confine({ ...plan, rules: rest.splice(0, plan.rules).map((rule) => JSON.parse(rule)) });
  become(rest);
} catch (error) {
  writeSync(2, `${messageOf(error)}\n`);
  process.exit(1);
}
