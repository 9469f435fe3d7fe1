import { Buffer } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import type { Host } from "@tiller/runtime/ports/host";
import { encode } from "@tiller/runtime/support/text";
import { startHelper } from "./programs.ts";

/**
 * Answers each path with the file's text, a NUL, which no table holds, and the status. bash reads it without starting
 * a program, and ends lines with a unit separator, since it would make one write for each newline.
 */
const READER = `echo ready; while read -r path; do
  if [ "$BASH" ]; then mapfile -t lines <"$path" && printf '%s\\37' "\${lines[@]}"; else cat "$path"; fi
  printf '\\0%.1s' $?
done`;

type Read = (path: string) => Promise<string | undefined>;

/** Deno opens /proc only with every permission, and starting a program for each command would double a step's cost. */
async function startReader(host: Host): Promise<Read> {
  const waiting: ((text: string | undefined) => void)[] = [];
  const shell = existsSync("/bin/bash") ? ["/bin/bash", "--norc"] : ["/bin/sh"];
  let received = Buffer.alloc(0);
  const { child } = await startHelper(host, [...shell, "-c", READER], (bytes) => {
    received = Buffer.concat([received, bytes]);
    for (let end = received.indexOf(0); end >= 0 && end + 1 < received.length; end = received.indexOf(0)) {
      waiting.shift()?.(
        received.toString("latin1", end + 1, end + 2) === "0"
          ? received.toString("utf8", 0, end).replaceAll("\x1f", "\n")
          : undefined,
      );
      received = received.subarray(end + 2);
    }
    child.setIdle(waiting.length === 0);
  }).catch((error: unknown) => {
    readers.delete(host);
    throw error;
  });
  void child.exited.then(() => {
    readers.delete(host);
    for (const answer of waiting) answer(undefined);
  });
  return (path) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      child.setIdle(false);
      child.write(encode(`${path}\n`));
    });
}

const readers = new WeakMap<Host, Promise<Read>>();

/** One of the kernel's tables in /proc, or undefined if it cannot be had. */
export async function readTable(host: Host, path: string): Promise<string | undefined> {
  if (host.system.runtime !== "deno") return existsSync(path) ? readFileSync(path, "utf8") : undefined;
  const reader = readers.get(host) ?? startReader(host);
  readers.set(host, reader);
  return (await reader)(path);
}
