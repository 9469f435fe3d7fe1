import type { Host } from "@tiller/runtime/ports/host";
import type { Client } from "@tiller/runtime/protocol/client";
import type { Command } from "@tiller/runtime/protocol/commands";
import { turnEnding } from "@tiller/runtime/protocol/ending";
import type { Result, SessionEvent } from "@tiller/runtime/protocol/events";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import type { Installation } from "@tiller/runtime/session/session";
import { stopOnAbort } from "@tiller/runtime/support/abort";
import { TillerError } from "@tiller/runtime/support/errors";
import { decode, lineSplitter } from "@tiller/runtime/support/text";
import { resolve } from "pathe";

/** Runs one turn to its end. An abort interrupts it, and it still ends with a result. */
export async function takeTurn(
  client: Client,
  session: string,
  command: Command<"prompt" | "compact" | "run">,
  signal: AbortSignal,
  onEvent?: (event: SessionEvent) => void,
): Promise<Result> {
  signal.throwIfAborted();
  const ending = turnEnding();
  const interrupt = (): void => void client.send(session, { type: "interrupt" }).catch(ending.fail);
  const unsubscribe = await client.subscribe(session, {
    after: (await client.send(session, { type: "status" })).lastSeq,
    onEvent(event) {
      onEvent?.(event);
      ending.hear(event);
    },
  });
  try {
    await client.send(session, command);
    return await stopOnAbort(ending.result(), signal, interrupt);
  } finally {
    unsubscribe();
  }
}

const programOf = ({ system }: Host): string => resolve(system.assetDirectory, "../tiller.js");

/** The options that a stored session does not keep. */
function flagsOf(options: RunOptions): string[] {
  const { permissionMode, allow, appendSystemPrompt, verify, repairs, workerFirst, maxSteps, maxCost } = options;
  const valued = Object.entries({
    permissionMode,
    allow,
    appendSystemPrompt,
    verify,
    repairs,
    workerFirst,
    maxSteps,
    maxCost,
  });
  const flags = valued.flatMap(([name, values = []]) =>
    [values].flat().map((value) => `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}=${value}`),
  );
  return [...flags, ...(options.sandbox === false ? ["--no-sandbox"] : []), ...(options.trust ? ["--trust"] : [])];
}

interface KilledTurn {
  session: string;
  cwd: string;
  prompt: string;
  attachments: string[];
  options: RunOptions;
}

/** Starts the turn in a process of its own, and kills that with no warning once it has changed a file. */
export async function takeKilledTurn(
  { host, home }: Installation,
  { session, cwd, prompt, attachments, options }: KilledTurn,
  signal: AbortSignal,
  onEvent: (event: SessionEvent) => void,
): Promise<void> {
  const attached = attachments.map((path) => `--attach=${path}`);
  const linesIn = lineSplitter();
  let complaint = "";
  const child = await host.processes.spawn({
    program: "node",
    args: [programOf(host), "-p", "--json", "-r", session, ...flagsOf(options), ...attached, "--", prompt],
    cwd,
    env: { ...host.env, TILLER_HOME: home },
    onStdout(bytes) {
      for (const event of linesIn(bytes).map((line) => JSON.parse(line) as SessionEvent)) {
        onEvent(event);
        if (event.type === "changes_recorded") child.kill();
      }
    },
    onStderr(bytes) {
      complaint = decode(bytes);
    },
  });
  const { code } = await stopOnAbort(child.exited, signal, child.kill);
  if (code === 1 || code === 2) throw new TillerError("failed", `The first process failed: ${complaint.trim()}`);
}
