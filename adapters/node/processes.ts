import { lstatSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import type { Processes, SpawnRequest } from "@tiller/runtime/ports/processes";
import { codeOf } from "@tiller/runtime/support/errors";
import { identifier } from "../shared/supervisor/identify.ts";
import type { Launched } from "../shared/supervisor/launcher.ts";
import { supervise } from "../shared/supervisor/supervise.ts";

export const platform = process.platform === "win32" ? "windows" : process.platform === "darwin" ? "darwin" : "linux";

/** An app's alias, as the Store installs, cannot be followed like a link. */
function isPresent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false;
  } catch {
    // A PATH may name a drive that is gone, or a folder that is shut.
    return false;
  }
}

async function launch(request: SpawnRequest): Promise<Launched> {
  const { cwd, env, input, onStdout, onStderr } = request;
  const { program, args, verbatim } =
    platform === "windows"
      ? (await import("./windows-command.ts")).windowsCommand(request, isPresent)
      : { ...request, verbatim: false };
  const child = process.getBuiltinModule("node:child_process").spawn(program, args, {
    cwd,
    env,
    stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
    detached: platform !== "windows",
    windowsHide: true,
    windowsVerbatimArguments: verbatim,
  });
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined) return new Promise((_, reject) => child.once("error", reject));
  stdout?.on("data", onStdout);
  stderr?.on("data", onStderr);
  // The only failure is a child that stopped reading, and its exit code tells the rest.
  stdin?.on("error", () => stdin.destroy());
  return {
    pid,
    ended: new Promise((resolve) =>
      child.once("exit", (code, signal) =>
        resolve(signal ? 128 + process.getBuiltinModule("node:os").constants.signals[signal] : (code ?? 1)),
      ),
    ),
    drained: new Promise((resolve) => child.once("close", () => resolve())),
    write: (bytes) => void stdin?.write(bytes),
    endInput: () => void stdin?.end(),
    closeOutput() {
      stdout?.destroy();
      stderr?.destroy();
    },
    setIdle(idle) {
      const pipes = [stdin, stdout, stderr].filter((pipe) => pipe && !pipe.destroyed) as Socket[];
      for (const handle of [child, ...pipes]) handle[idle ? "unref" : "ref"]();
    },
  };
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    // macOS answers EPERM for a group of zombies.
    if (codeOf(error) !== "ESRCH" && codeOf(error) !== "EPERM") throw error;
  }
}

async function readStat(pid: number): Promise<string | undefined> {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return undefined;
    throw error;
  }
}

const { spawn, afterDeath } = supervise({ platform, launch, kill });

export const nodeProcesses: Processes = {
  spawn,
  afterDeath,
  identify: identifier({ platform, ownPid: process.pid, readStat, spawn }),
};
