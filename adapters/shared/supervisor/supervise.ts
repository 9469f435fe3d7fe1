import type { Child, Processes, SpawnRequest } from "@tiller/runtime/ports/processes";
import { uniqueName } from "@tiller/runtime/support/ids";
import type { Launched, Launcher } from "./launcher.ts";
import { Watchdog } from "./watchdog.ts";

type Supervisor = Pick<Processes, "spawn" | "afterDeath">;

/** A brief child that runs longer than this is watched like any other. */
const LINGER_MS = 250;
/** Process ids cannot wrap around in this time, so a child's descendants have the ids just above its own. */
const RECENT_MS = 1000;
const DRAIN_MS = 100;

/** A process that got away may hold the output open for good. Two waits let pending reads run between them. */
async function drain(launched: Launched): Promise<void> {
  let timer = setTimeout(() => {
    timer = setTimeout(launched.closeOutput, DRAIN_MS);
  }, DRAIN_MS);
  await launched.drained;
  clearTimeout(timer);
}

function childOf(launched: Launched, endTree: () => Promise<void>, tidy: () => Promise<void>): Child {
  let ending: Promise<void> | undefined;
  return {
    pid: launched.pid,
    write: launched.write,
    endInput: launched.endInput,
    setIdle: (idle) => launched.setIdle(idle && !ending),
    kill() {
      if (ending) return;
      launched.setIdle(false);
      ending = endTree();
    },
    exited: launched.ended.then(async (code) => {
      ending ??= tidy();
      await ending;
      await drain(launched);
      return { code };
    }),
  };
}

/** Both runtimes put children in a job object that Windows ends with Tiller. */
function windowsSpawner(launcher: Launcher): Processes["spawn"] {
  return async (request) => {
    const launched = await launcher.launch(request);
    const endTree = (): Promise<void> =>
      launcher
        .launch({
          program: `${request.env.SystemRoot ?? "C:/Windows"}/System32/taskkill.exe`,
          args: ["/pid", String(launched.pid), "/t", "/f"],
          cwd: "/",
          env: request.env,
          onStdout: () => undefined,
          onStderr: () => undefined,
        })
        .then(
          async ({ ended }) => void (await ended),
          () => launcher.kill(launched.pid),
        );
    return childOf(launched, endTree, async () => undefined);
  };
}

function posixSupervisor(launcher: Launcher): Supervisor {
  // The name is this supervisor's alone, so the marks of a Tiller run by Tiller do not replace it.
  const variable = `TILLER_TREE_${uniqueName(6).toUpperCase()}`;
  const watchdog = new Watchdog(launcher, variable);
  let count = 0;

  const spawn = async (request: SpawnRequest): Promise<Child> => {
    const mark = `${++count}.`;
    const launch = (): Promise<Launched> => launcher.launch({ ...request, env: { ...request.env, [variable]: mark } });
    const launched = await (request.brief ? launch() : watchdog.guard(mark, launch));
    const { pid } = launched;
    const startedAt = Date.now();
    const killGroup = (): void => launcher.kill(-pid);
    // Where no watchdog can start, as when processes run out, the group is all that can be reached.
    const sweep = (verb: "end" | "check"): Promise<void> => watchdog.sweep(verb, pid, mark).then(killGroup, killGroup);
    const linger = request.brief ? setTimeout(() => watchdog.watch(pid), LINGER_MS) : undefined;
    const setIdle = (idle: boolean): void => {
      if (idle) clearTimeout(linger);
      launched.setIdle(idle);
    };

    const child = childOf(
      { ...launched, setIdle },
      () => sweep("end"),
      async () => (request.brief ? killGroup() : sweep(Date.now() - startedAt < RECENT_MS ? "check" : "end")),
    );
    void launched.ended.then(() => clearTimeout(linger));
    void child.exited.then(() => watchdog.forget(pid));
    return child;
  };
  return { spawn, afterDeath: (prefix, argv) => watchdog.afterDeath(prefix, argv) };
}

/** Gives a runtime's bare processes the guarantees of the port. */
export function supervise(launcher: Launcher): Supervisor {
  if (launcher.platform !== "windows") return posixSupervisor(launcher);
  return { spawn: windowsSpawner(launcher), afterDeath: () => undefined };
}
