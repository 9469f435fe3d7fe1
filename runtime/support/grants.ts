import type { Host } from "../ports/host.ts";
import { dirname } from "./path-syntax.ts";
import { isWithin } from "./paths.ts";

export const RUN_FLAGS = "--allow-run and --allow-read, neither with a list";

/** What Deno's flags have switched off in this project, a sentence each. Nothing under Node. */
export function whatIsOff({ grants }: Host, root: string): string[] {
  const off: string[] = [];
  if (!grants.run) off.push(`Commands and checkpoints are off: Deno needs ${RUN_FLAGS}.`);
  if (!grants.canWrite(root)) off.push(`The project is read-only: Deno was started without --allow-write=${root}.`);
  return off;
}

/** A URL's host and port, as --allow-net takes them. */
export function netAddress(url: string | URL): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

export interface DenoNeeds {
  home: string;
  /** The workspace's root and its linked folders. */
  folders: readonly string[];
  /** Of the providers in use. */
  baseUrls: readonly string[];
}

function flag(name: string, values: readonly string[]): string[] {
  // Deno 2.9 refuses its own escape for a comma, so the folder above stands in.
  const usable = values.map((value) => value.replace(/\/[^/]*,.*/s, "") || "/");
  const widest = [...new Set(usable)].filter(
    (value, _, all) => !all.some((other) => other !== value && isWithin(other, value)),
  );
  return widest.length > 0 ? [`--allow-${name}=${widest.join(",")}`] : [];
}

/** The narrowest flags for `deno run`: for everything Tiller does, and for an agent that only reads. */
export function denoFlags(
  { system, env }: Host,
  { home, folders, baseUrls }: DenoNeeds,
): Record<"full" | "readOnly", string[]> {
  const common = ["--no-prompt", "--allow-env", ...flag("net", baseUrls.map(netAddress))];
  const certificates = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap((path) => (path ? [path] : []));
  const program = dirname(system.assetDirectory);
  return {
    // The sandbox must look all over the machine for what to hide from commands.
    full: [...common, "--allow-read", ...flag("write", [...folders, home, system.tempDirectory]), "--allow-run"],
    readOnly: [...common, ...flag("read", [...folders, home, program, ...certificates]), ...flag("write", [home])],
  };
}
