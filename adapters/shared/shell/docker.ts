import type { Host } from "@tiller/runtime/ports/host";
import type { DockerOptions, ShellOptions } from "@tiller/runtime/ports/shell";
import { capture } from "@tiller/runtime/support/capture";
import { randomId } from "@tiller/runtime/support/ids";
import { isWithin, movedPath } from "@tiller/runtime/support/paths";
import { SYSTEM_PATH } from "../supervisor/launcher.ts";
import type { Backend } from "./backend.ts";
import { piped } from "./launcher-script.ts";
import { type Rule, ruleAt } from "./layout.ts";
import { HOLD, Holder } from "./loopback.ts";
import { requireProgram, startHelper } from "./programs.ts";

const ENGINE_PATIENCE_MS = 30_000;

/** Killing the docker client leaves its container running, but does end its input. This ends the container then. */
const UNTIL_INPUT_ENDS = ["/bin/sh", "-c", '{ cat; kill -9 -1; } | { "$@"; kill -9 -1; }', "tiller"];

/** The value of --mount is a line of CSV. */
function mount(...fields: string[]): string[] {
  return ["--mount", fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(",")];
}

const bind = (source: string, target: string, ...options: string[]): string[] =>
  mount("type=bind", `source=${source}`, `target=${target}`, ...options);

/** A container sees nothing of the host but its mounts, so only what lies in those needs hiding. */
export function dockerMounts(
  rules: readonly Rule[],
  readable: readonly string[],
  temp: string,
  alias?: { from: string; to: string },
): string[] {
  const shared = new Map<string, Rule>();
  const wanted = readable.map((path): Rule => ({ kind: "readable", path, directory: true, identity: "" }));
  const all = [...wanted, ...rules].sort((a, b) => a.path.length - b.path.length);
  for (const rule of all) {
    if (rule.kind !== "hidden" || ruleAt(shared, rule.path)) shared.set(rule.path, rule);
  }
  const placed = [...shared.values()].flatMap((rule) => [
    { ...rule, target: rule.path },
    ...(alias && isWithin(alias.from, rule.path) ? [{ ...rule, target: movedPath(alias, rule.path) }] : []),
  ]);
  const mounts = placed.flatMap(({ kind, path, target, directory, locked }) => {
    if (kind === "temp") return [];
    if (kind === "writable" || kind === "pinned") return bind(path, target);
    if (kind === "readable" || kind === "readOnly") return bind(path, target, "readonly");
    // Unlike --mount, this can lift the engine's "noexec".
    if (kind === "scratch") return ["--tmpfs", `${target}:exec`];
    return directory
      ? mount("type=tmpfs", `target=${target}`, "readonly", ...(locked ? ["tmpfs-mode=0444"] : []))
      : bind("/dev/null", target, "readonly");
  });
  return [...bind(temp, "/tmp"), ...mounts];
}

/** To an engine that runs without root, the user is root, and any other id is a stranger to the workspace. */
async function containerUser(host: Host, docker: string): Promise<string> {
  const args = ["info", "--format", "{{.SecurityOptions}}"];
  const signal = AbortSignal.timeout(ENGINE_PATIENCE_MS);
  // If there is no engine, starting the first container says why.
  const { stdout } = await capture(host, { program: docker, args, cwd: "/", signal });
  if (stdout.includes("rootless")) return "0:0";
  // Deno would want --allow-sys for process.getuid.
  const ids = { program: "/bin/sh", args: ["-c", "echo $(id -u):$(id -g)"], cwd: "/", env: { PATH: SYSTEM_PATH } };
  return (await capture(host, ids)).stdout.trim();
}

function dockerRun({ memory, cpus, processes }: DockerOptions, user: string): string[] {
  return [
    ..."run --rm --interactive --pull never --read-only --cap-drop ALL --security-opt no-new-privileges".split(" "),
    // The engine would store output before it is redacted.
    "--log-driver=none",
    `--memory=${memory}`,
    `--memory-swap=${memory}`,
    `--cpus=${cpus}`,
    `--pids-limit=${processes}`,
    `--user=${user}`,
    "--entrypoint=",
  ];
}

export async function openDocker(host: Host, { docker, untrusted }: ShellOptions): Promise<Backend> {
  const client = requireProgram(host, "docker", untrusted);
  const run = [client, ...dockerRun(docker, await containerUser(host, client))];
  const [root] = untrusted;
  const alias = root && docker.workspace_at ? { from: root, to: docker.workspace_at } : undefined;
  let name = "";
  const loopback = new Holder(() => {
    name = `tiller-${randomId(6)}`;
    return startHelper(host, [...run, `--name=${name}`, "--network=none", docker.image, ...HOLD]);
  });
  await loopback.get();
  return {
    name: "docker",
    mounts: true,
    ownPrograms: true,
    enforcesReadOnly: true,
    privateLoopback: true,
    reachesHost: false,
    async wrap(argv, rules, { readable, temp, network }) {
      await loopback.get();
      const present = await Promise.all(readable.map(async (path) => ((await host.files.info(path)) ? [path] : [])));
      return [
        ...run,
        `--network=${network ? "host" : `container:${name}`}`,
        ...dockerMounts(rules, present.flat(), temp, alias),
        docker.image,
        ...UNTIL_INPUT_ENDS,
        ...piped(argv),
      ];
    },
    close: () => loopback.close(),
  };
}
