import type { Host } from "@tiller/runtime/ports/host";
import type { ShellOptions } from "@tiller/runtime/ports/shell";
import { messageOf } from "@tiller/runtime/support/errors";
import type { Backend } from "./backend.ts";
import type { Rule } from "./layout.ts";
import { HOLD, holdLoopback } from "./loopback.ts";
import { requireProgram, startHelper } from "./programs.ts";
import { FAMILY, seccompFilter } from "./seccomp.ts";

const ISOLATION = [
  "--unshare-user --unshare-pid --unshare-ipc --as-pid-1 --new-session --cap-drop ALL --seccomp 3",
  "--ro-bind / / --dev /dev --tmpfs /dev/shm",
  // Covering /proc/1 keeps commands out of the launcher's memory and files.
  "--proc /proc --tmpfs /proc/1",
].flatMap((options) => options.split(" "));

const LOCKED = ["--perms", "0444"];

function mount({ kind, path, directory, locked }: Rule, temp: string, canLock: boolean): string[] {
  switch (kind) {
    case "temp":
      return ["--bind", temp, path];
    case "writable":
    case "pinned":
      return ["--bind", path, path];
    case "readable":
    case "readOnly":
      return ["--ro-bind", path, path];
    case "scratch":
      return ["--tmpfs", path];
    case "hidden":
      return directory ? [...(locked && canLock ? LOCKED : []), "--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  }
}

/** bwrap reads its filter from a descriptor, and a child is handed only the standard three. */
function withFilter(): string[] {
  const bytes = Array.from(seccompFilter(Object.values(FAMILY), 1), (byte) => `\\${byte.toString(8)}`).join("");
  return ["/bin/sh", "-c", `trap : TERM; exec 4<&0; printf '${bytes}' | "$@" 3<&0 <&4 4<&-`, "tiller"];
}

export async function openBubblewrap(host: Host, { untrusted }: ShellOptions): Promise<Backend> {
  const bwrap = requireProgram(host, "bwrap", untrusted);
  const isolated = [...withFilter(), bwrap, ...ISOLATION];
  const loopback = holdLoopback(
    host,
    requireProgram(host, "nsenter", untrusted),
    [bwrap, "--unshare-user", "--unshare-net", "--dev-bind", "/", "/", ...HOLD],
    ({ greeting }) => greeting,
  );
  const attempt = async (argv: readonly string[]): Promise<void> => {
    (await startHelper(host, [...argv, ...HOLD])).child.endInput();
  };
  let canLock = true;
  try {
    const entered = [...(await loopback.enter()), ...isolated];
    await attempt([...entered, ...LOCKED, "--tmpfs", "/dev/shm"]).catch((error: unknown) => {
      // The option came with bubblewrap 0.5. Without it, a locked folder seems empty.
      if (!messageOf(error).includes("--perms")) throw error;
      canLock = false;
      return attempt(entered);
    });
  } catch (error) {
    loopback.close();
    throw error;
  }
  // The host's network comes with its abstract sockets, such as an X server's. From Linux 6.12, Landlock can shut those.
  let scope: Promise<string[]> | undefined;
  const scoped = async (): Promise<string[]> => {
    const prefix = (await import("./landlock.ts")).withoutAbstractSockets(host);
    return attempt([...prefix, ...isolated]).then(
      () => prefix,
      () => [],
    );
  };
  return {
    name: "bubblewrap",
    mounts: true,
    enforcesReadOnly: true,
    privateLoopback: true,
    reachesHost: true,
    loopback,
    async wrap(argv, rules, { temp, network }) {
      const covers = rules.filter(({ kind, directory }) => kind === "hidden" && directory).map(({ path }) => path);
      if (network) scope ??= scoped();
      return [
        ...((await (network ? scope : loopback.enter())) ?? []),
        ...isolated,
        ...rules.flatMap((rule) => mount(rule, temp, canLock)),
        ...["/dev", "/proc/1", ...covers].flatMap((path) => ["--remount-ro", path]),
        ...argv,
      ];
    },
    close: loopback.close,
  };
}
