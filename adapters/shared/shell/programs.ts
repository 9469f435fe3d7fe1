import { existsSync, realpathSync } from "node:fs";
import type { Host } from "@tiller/runtime/ports/host";
import type { Child, Environment, SpawnRequest } from "@tiller/runtime/ports/processes";
import { isWithin } from "@tiller/runtime/support/paths";
import { decode } from "@tiller/runtime/support/text";
import { SYSTEM_PATH } from "../supervisor/launcher.ts";

/** For programs that run before the sandbox closes, which NODE_OPTIONS or LD_PRELOAD could otherwise take over. */
function helperEnvironment({ env }: Host): Environment {
  const kept = Object.entries(env).filter(([name]) => /^(HOME$|DOCKER_)/.test(name));
  // Deno would hold its cache open for writing, and no mount can turn read-only then. Without one it uses memory.
  return { ...Object.fromEntries(kept), PATH: SYSTEM_PATH, DENO_DIR: "/dev/null/none", NO_COLOR: "1" };
}

/** Passes over folders that commands can write, such as node_modules/.bin and a virtualenv. */
function findProgram(host: Host, name: string, untrusted: readonly string[]): string | undefined {
  const trusted = (path: string): boolean => !untrusted.some((folder) => isWithin(folder, path));
  const candidates = (path: string): string[] =>
    path.split(":").flatMap((folder) => (folder.startsWith("/") ? [`${folder}/${name}`] : []));
  return (
    candidates(host.env.PATH ?? "").find((path) => trusted(path) && existsSync(path) && trusted(realpathSync(path))) ??
    candidates(SYSTEM_PATH).find((path) => existsSync(path))
  );
}

export function requireProgram(host: Host, name: string, untrusted: readonly string[]): string {
  const path = findProgram(host, name, untrusted);
  if (!path) throw new Error(`${name} is not installed`);
  return path;
}

const DENO_RUN = ["run", "--no-prompt", "--no-config", "--no-lock", "--unstable-detect-cjs", "--quiet"];

/** The command line for one of Tiller's own `*.program.ts` files. `permissions` are named as in Deno's `--allow-` flags. */
export function ownProgram({ system }: Host, name: string, permissions: readonly string[]): string[] {
  const flags = system.runtime === "deno" ? [...DENO_RUN, ...permissions.map((grant) => `--allow-${grant}`)] : [];
  return [process.execPath, ...flags, `${system.assetDirectory}/${name}.program.js`];
}

/** Tiller may have inherited open files and sockets, which no sandbox covers. Only bash can close those above 9. */
const CLOSE_DESCRIPTORS = `for path in /dev/fd/*; do fd=\${path##*/}; [ "$fd" -gt 2 ] && eval "exec $fd>&-"; done; exec "$@"`;

/** Starts a command line with its input open, and with nothing of Tiller's but the standard three descriptors. */
export function spawnClean(
  host: Host,
  argv: readonly string[],
  { onStdout, onStderr }: Pick<SpawnRequest, "onStdout" | "onStderr">,
): Promise<Child> {
  const bash = findProgram(host, "bash", ["/"]);
  const [program = "", ...args] = bash ? [bash, "--norc", "-c", CLOSE_DESCRIPTORS, "tiller", ...argv] : argv;
  return host.processes.spawn({
    program,
    args,
    cwd: "/",
    env: helperEnvironment(host),
    input: true,
    onStdout,
    onStderr,
  });
}

export interface Helper {
  child: Child;
  /** The first line that it printed. */
  greeting: string;
}

const START_MS = 30_000;

/**
 * Starts a long-lived program that prints a line when it is ready and ends when its input does.
 * Rejects with its error output if it ends first. Later output goes to `onOutput`.
 */
export async function startHelper(
  host: Host,
  argv: readonly string[],
  onOutput?: (bytes: Uint8Array) => void,
): Promise<Helper> {
  let greet: ((line: string) => void) | undefined;
  const greeted = new Promise<string>((resolve) => {
    greet = resolve;
  });
  let errors = "";
  const child = await spawnClean(host, argv, {
    onStdout(bytes) {
      if (!greet) return onOutput?.(bytes);
      greet(decode(bytes).trim());
      greet = undefined;
    },
    onStderr(bytes) {
      errors = (errors + decode(bytes)).slice(-1000);
    },
  });
  const timer = setTimeout(child.kill, START_MS);
  const outcome = await Promise.race([greeted, child.exited]);
  clearTimeout(timer);
  if (typeof outcome !== "string") throw new Error(errors.trim() || "it ended without saying why");
  child.setIdle(true);
  return { child, greeting: outcome };
}
