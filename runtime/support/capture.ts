import type { Environment, Processes } from "../ports/processes.ts";
import { stopOnAbort } from "./abort.ts";
import { encode, textSink } from "./text.ts";

export interface CaptureRequest {
  program: string;
  args: readonly string[];
  cwd: string;
  /** Tiller's own by default. */
  env?: Environment;
  input?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface Captured {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a trusted program to its end, outside the sandbox. An abort kills it and rejects with the signal's reason. */
export async function capture(
  host: { processes: Pick<Processes, "spawn">; env: Environment },
  { program, args, cwd, env = host.env, input, signal }: CaptureRequest,
): Promise<Captured> {
  signal?.throwIfAborted();
  const stdout = textSink();
  const stderr = textSink();
  const child = await host.processes.spawn({
    program,
    args,
    cwd,
    env,
    input: input !== undefined,
    brief: true,
    onStdout: stdout.add,
    onStderr: stderr.add,
  });
  if (input !== undefined) {
    child.write(typeof input === "string" ? encode(input) : input);
    child.endInput();
  }
  const { code } = await stopOnAbort(child.exited, signal, child.kill);
  signal?.throwIfAborted();
  return { code, stdout: stdout.finish(), stderr: stderr.finish() };
}
