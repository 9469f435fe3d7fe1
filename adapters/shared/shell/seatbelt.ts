import { existsSync, realpathSync } from "node:fs";
import type { Host } from "@tiller/runtime/ports/host";
import type { Containment } from "@tiller/runtime/ports/shell";
import { nameOf } from "@tiller/runtime/support/paths";
import type { Backend } from "./backend.ts";
import type { Rule } from "./layout.ts";
import { HOLD } from "./loopback.ts";
import { startHelper } from "./programs.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

const services = (...names: string[]): string =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`;

/** The pasteboard, Launch Services and Apple events are left out: each is a way out. */
const BASE = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork sysctl-read file-read* pseudo-tty ipc-posix-sem ipc-posix-shm)",
  // These give away the environment of any of the user's processes, Tiller's included.
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  "(allow signal process-info* (target same-sandbox))",
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))',
  '(deny file-read* (regex #"^/dev/ttys"))',
  '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  "(allow system-socket (socket-domain AF_UNIX))",
  "(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))",
  // Java reads the processor's type by writing here.
  '(allow sysctl-write (sysctl-name "kern.grade_cputype"))',
  // The system's bash keeps here-documents in /var/tmp whatever TMPDIR says, if it finds that folder writable.
  '(allow file-write-data (literal "/private/var/tmp"))',
  '(allow file-write* (regex #"^/private/var/tmp/sh-thd[^/]*$"))',
  // F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file that is open only for reading, and the default lets them.
  "(deny system-fcntl (fcntl-command 80 110))",
  '(deny mach-lookup (xpc-service-name-prefix ""))',
  services("system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "bsd.dirhelper", "FSEvents"),
  services("logd", "system.logger", "system.notification_center", "PowerManagement.control"),
  // HTTP clients ask it for the proxy as they start, even offline.
  services("SystemConfiguration.configd"),
];

const NETWORK = [
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  "(allow system-socket)",
  // The security server checks certificates. The keychain's files stay hidden.
  services("SystemConfiguration.DNSConfiguration", "networkd", "ocspd", "trustd.agent", "SecurityServer"),
];

const quoted = (path: string): string => `"${path.replace(/["\\]/g, "\\$&")}"`;

function clauses({ kind, path }: Rule): string[] {
  const beneath = `(subpath ${quoted(path)})`;
  const stay = `(deny file-write-unlink (literal ${quoted(path)}))`;
  if (kind === "writable") return [`(allow file-read* file-write* ${beneath})`, stay];
  if (kind === "pinned") return [stay];
  if (kind === "readable") return [`(allow file-read* ${beneath})`];
  // Metadata stays, or no path through a hidden folder could be resolved.
  if (kind === "hidden") return [`(deny file-read* file-write* ${beneath})`, `(allow file-read-metadata ${beneath})`];
  return [`(deny file-write* ${beneath})`];
}

/** Of the clauses for one operation the last that matches wins, so inner rules override outer ones. */
export function seatbeltProfile(
  rules: readonly Rule[],
  { temp, network, hostPorts, hostSockets }: Containment,
): string {
  // Seatbelt matches real paths, and /tmp and /var are links.
  const sockets = hostSockets.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
  return [
    ...BASE,
    // The temp, cache and data folders that the system gives out under DIRHELPER_USER_DIR_SUFFIX.
    `(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/[TC0]/${nameOf(temp)}(/|$)"))`,
    ...rules.flatMap(clauses),
    ...(network ? NETWORK : []),
    `(allow network-bind network-inbound (local unix-socket (subpath ${quoted(temp)})))`,
    `(allow network-outbound (remote unix-socket (subpath ${quoted(temp)})))`,
    ...sockets.map((path) => `(allow network-outbound (remote unix-socket (subpath ${quoted(path)})))`),
    ...hostPorts.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
  ].join("\n");
}

export async function openSeatbelt(host: Host): Promise<Backend> {
  const trial = await startHelper(host, [SANDBOX_EXEC, "-p", BASE.join("\n"), ...HOLD]);
  trial.child.endInput();
  return {
    name: "seatbelt",
    mounts: false,
    enforcesReadOnly: true,
    privateLoopback: false,
    reachesHost: true,
    wrap: async (argv, rules, containment) => [SANDBOX_EXEC, "-p", seatbeltProfile(rules, containment), ...argv],
    close: () => undefined,
  };
}
