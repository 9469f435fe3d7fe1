import { Buffer } from "node:buffer";
import type { Host } from "@tiller/runtime/ports/host";
import { capture } from "@tiller/runtime/support/capture";
import { SYSTEM_PATH } from "../../supervisor/launcher.ts";
import { readTable } from "../proc.ts";
import type { Listener } from "./messages.ts";

const LISTENING = "0A";

/** Where to call a socket whose address the kernel prints as little-endian words. */
function dialAddress(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();
  if (bytes.length === 16 && bytes[11] === 0) return "::1";
  return bytes.at(-4) === 0 ? "127.0.0.1" : bytes.subarray(-4).join(".");
}

/** The TCP sockets that listen in the network namespace of `pid`. */
export async function listeningSockets(host: Host, pid: number): Promise<Listener[]> {
  const tables = await Promise.all(["tcp", "tcp6"].map((name) => readTable(host, `/proc/${pid}/net/${name}`)));
  return tables
    .flatMap((table) => table?.split("\n") ?? [])
    .flatMap((line) => {
      const [, local = "", , state, , , , , , id = ""] = line.trim().split(/\s+/);
      const [address = "", port = ""] = local.split(":");
      return state === LISTENING ? [{ id, address: dialAddress(address), port: Number.parseInt(port, 16) }] : [];
    });
}

/** Prints a process that holds the socket `$1`, then its ancestors. `-q` keeps a file's name from forging a line. */
const LINEAGE = `pid=$(ls -nq /proc/self/fd /proc/[0-9]*/fd | awk -v socket="socket:[$1]" '
  /^\\/proc\\// { split($0, path, "/") }
  $11 == socket { print path[3]; exit }')
while [ "$pid" -gt 1 ]; do echo "$pid"; pid=$(awk '$1 == "PPid:" { print $2 }' "/proc/$pid/status"); done`;

/** Empty when no process that can be seen holds the socket. */
export async function lineageOfSocket(host: Host, id: string): Promise<number[]> {
  const env = { PATH: SYSTEM_PATH, LC_ALL: "C" };
  const { stdout } = await capture(host, { program: "/bin/sh", args: ["-c", LINEAGE, "tiller", id], cwd: "/", env });
  return stdout.split("\n").filter(Boolean).map(Number);
}
