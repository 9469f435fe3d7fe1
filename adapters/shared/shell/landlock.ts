import { statSync } from "node:fs";
import { posix } from "node:path";
import type { Host } from "@tiller/runtime/ports/host";
import type { ShellOptions } from "@tiller/runtime/ports/shell";
import type { Backend } from "./backend.ts";
import type { Plan } from "./kernel/plan.ts";
import type { Rule } from "./layout.ts";
import { HOLD, holdLoopback } from "./loopback.ts";
import { ownProgram, requireProgram, startHelper } from "./programs.ts";

const NAMESPACES = "--user --map-current-user --keep-caps --mount --ipc --pid --fork --mount-proc".split(" ");
/** koffi, which makes the system calls, reads that variable as it loads. */
const PERMISSIONS = ["ffi", "read", "env=SKIP_DYNAMIC_LOAD"];

function confined(host: Host, plan: Plan, argv: readonly string[]): string[] {
  // An argument each, since one argument may hold only so much.
  const rules = plan.rules.map((rule) => JSON.stringify(rule));
  const program = ownProgram(host, "landlock", PERMISSIONS);
  return [...program, JSON.stringify({ ...plan, rules: rules.length }), ...rules, ...argv];
}

/** The command line that runs what follows it with no other restriction. */
export function withoutAbstractSockets(host: Host): string[] {
  return confined(host, { mode: "scope", rules: [], temp: "", network: true }, []);
}

/** Landlock and seccomp, with the same mounts and private loopback as bubblewrap. */
export async function openLandlock(host: Host, { untrusted }: ShellOptions): Promise<Backend> {
  const unshare = [requireProgram(host, "unshare", untrusted), ...NAMESPACES];
  const loopback = holdLoopback(
    host,
    requireProgram(host, "nsenter", untrusted),
    [...unshare, "--net", ...confined(host, { mode: "loopback", rules: [], temp: "", network: false }, HOLD)],
    ({ child }) => String(child.pid),
  );
  await loopback.enter();
  return {
    name: "landlock",
    mounts: true,
    enforcesReadOnly: true,
    privateLoopback: true,
    reachesHost: true,
    loopback,
    wrap: async (argv, rules, { temp, network }) => [
      ...(network ? [] : await loopback.enter()),
      ...unshare,
      ...confined(host, { mode: "namespaces", rules, temp, network }, argv),
    ],
    close: loopback.close,
  };
}

/** Entries beside a hidden path are granted one by one, so a launcher is stale once a folder above one changes. */
function listingTimes(rules: readonly Rule[]): number[] {
  const folders = new Set<string>();
  for (const { path } of rules.filter(({ kind }) => kind === "hidden")) {
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  return [...folders].map((folder) => statSync(folder).mtimeMs);
}

/** For machines that allow no namespaces. */
export async function openLandlockOnly(host: Host): Promise<Backend> {
  const trial = await startHelper(host, confined(host, { mode: "alone", rules: [], temp: "", network: false }, HOLD));
  trial.child.endInput();
  return {
    name: "landlock-only",
    mounts: false,
    enforcesReadOnly: false,
    privateLoopback: false,
    reachesHost: false,
    wrap: async (argv, rules, { temp, network }) =>
      confined(host, { mode: "alone", rules, temp, network }, [...argv, "reaper", listingTimes(rules).join()]),
    close: () => undefined,
  };
}
