import type { Host } from "@tiller/runtime/ports/host";
import type { Child } from "@tiller/runtime/ports/processes";
import type {
  Decoy,
  PipedRequest,
  RunningCommand,
  Shell,
  ShellOptions,
  ShellRequest,
  Surroundings,
} from "@tiller/runtime/ports/shell";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { encode } from "@tiller/runtime/support/text";
import type { Backend } from "./backend.ts";
import { chooseBackend } from "./choose.ts";
import type { Launcher } from "./launcher.ts";
import { commandLine, environmentLine, LAUNCHER, ONE_COMMAND } from "./launcher-script.ts";
import { layOut } from "./layout.ts";
import { Pool, type Recipe } from "./pool.ts";
import { ownProgram, spawnClean } from "./programs.ts";
import type { Relay } from "./relay/relay.ts";

class PosixShell implements Shell {
  readonly #host: Host;
  readonly #options: ShellOptions;
  readonly #pool: Pool;
  readonly #running = new Set<Pick<Child, "exited" | "kill">>();
  #choice: ReturnType<typeof chooseBackend> | undefined;
  #relay: Promise<Relay | undefined> | undefined;

  constructor(host: Host, options: ShellOptions) {
    this.#host = host;
    this.#options = options;
    this.#pool = new Pool(host);
  }

  sandbox(): ReturnType<typeof chooseBackend> {
    this.#choice ??= chooseBackend(this.#host, this.#options);
    return this.#choice;
  }

  async prepare(surroundings: Surroundings): Promise<void> {
    await this.#pool.prepare(await this.#recipe(surroundings));
  }

  async start(request: ShellRequest): Promise<RunningCommand> {
    const { containment } = request;
    const isolated = containment !== undefined && !containment.network;
    if (isolated && (this.#relay || containment.hostPorts.length > 0))
      await (await this.#openRelay())?.admit(containment.hostPorts);
    const { recipe, launcher } = await this.#take(request);
    let ended = false;
    let stopForwarding: (() => void) | undefined;
    const running: RunningCommand = {
      exited: launcher.run(this.#options.program, request).then((exit) => {
        ended = true;
        stopForwarding?.();
        this.#running.delete(running);
        this.#pool.giveBack(recipe, launcher);
        return exit;
      }),
      kill() {
        // By now the launcher may be serving another command.
        if (!ended) launcher.kill();
      },
      forwardPorts: async (onListening) => {
        const relay = isolated ? await this.#openRelay() : undefined;
        if (!ended) stopForwarding = relay?.forward(launcher.pid, onListening);
      },
    };
    this.#running.add(running);
    return running;
  }

  async startPiped(request: PipedRequest): Promise<Child> {
    const { argv, env } = await this.#recipe(request, ONE_COMMAND);
    const child = await spawnClean(this.#host, argv, request);
    child.write(encode(environmentLine(env) + commandLine(this.#options.program, request.command, request.cwd)));
    this.#running.add(child);
    void child.exited.then(() => this.#running.delete(child));
    return child;
  }

  putBackAfterDeath(prefix: string): void {
    this.#host.processes.afterDeath(prefix, ownProgram(this.#host, "put-back", ["env", "read", "write", "sys"]));
  }

  async decoy(socket?: string): Promise<Decoy> {
    return (await import("./decoy.ts")).openDecoy(this.#host, socket);
  }

  async close(): Promise<void> {
    await this.#pool.close();
    for (const running of this.#running) running.kill();
    await Promise.all([...this.#running].map(({ exited }) => exited));
    (await this.#relay)?.close();
    const backend = await this.#choice;
    if (backend && "name" in backend) backend.close();
  }

  async #backend(): Promise<Backend> {
    const choice = await this.sandbox();
    if ("reason" in choice) throw new TillerError("failed", `There is no sandbox to run in (${choice.reason}).`);
    return choice;
  }

  async #recipe({ env, containment }: Surroundings, script = LAUNCHER): Promise<Recipe> {
    if (!containment) return { argv: script, env, key: JSON.stringify(env) };
    const backend = await this.#backend();
    const rules = await layOut(this.#host, containment, backend.mounts);
    const argv = await backend.wrap(script, rules, containment);
    const { PATH: _, ...withoutPath } = env;
    return {
      argv,
      env: backend.ownPrograms ? withoutPath : env,
      key: JSON.stringify([argv, env, rules.map(({ identity }) => identity)]),
    };
  }

  async #take(surroundings: Surroundings, triesLeft = 1): Promise<{ recipe: Recipe; launcher: Launcher }> {
    const recipe = await this.#recipe(surroundings);
    try {
      return { recipe, launcher: await this.#pool.take(recipe) };
    } catch (error) {
      // A path can vanish between being listed and being mounted.
      if (triesLeft > 0) return this.#take(surroundings, triesLeft - 1);
      const message = `The command did not start: ${messageOf(error)}. \`tiller doctor\` examines the sandbox.`;
      throw new TillerError("failed", message, { cause: error });
    }
  }

  #openRelay(): Promise<Relay | undefined> {
    const { onWarning } = this.#options;
    this.#relay ??= Promise.all([this.#backend(), import("./relay/relay.ts")])
      .then(([{ loopback }, { Relay }]) => loopback && Relay.start(this.#host, loopback, onWarning))
      .catch((error: unknown) => {
        onWarning(`Ports cannot be forwarded to or from the sandbox: ${messageOf(error)}`);
        return undefined;
      });
    return this.#relay;
  }
}

export async function openShell(host: Host, options: ShellOptions): Promise<Shell> {
  if (host.system.platform === "windows") return (await import("./powershell.ts")).openWindowsShell(host, options);
  return new PosixShell(host, options);
}
