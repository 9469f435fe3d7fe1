import type { Turn } from "../agent/loop.ts";
import { randomId } from "../support/ids.ts";
import { admit, DEFAULT_BUDGET, type Finished } from "./pipeline.ts";
import { prepare } from "./prepare.ts";
import { type BashInput, bashTool } from "./shell/bash.ts";

/** The user can interrupt their own command or limit the task, so the model's short default does not apply. */
const TIMEOUT_SECONDS = 3600;

/** Runs a command that no reply asked for through the pipeline. `source` begins its call's id. */
export async function runCommand(
  turn: Turn,
  source: "user" | "inline" | "accept",
  input: BashInput,
): Promise<Finished> {
  const call = prepare(turn.session, `${source}_${randomId(6)}`, bashTool, input, source === "user");
  return (await admit(turn, call, DEFAULT_BUDGET))();
}

/** Runs a `!` command or a check: contained and tracked like the model's, but needing no approval. */
export function runUserCommand(turn: Turn, command: string): Promise<Finished> {
  return runCommand(turn, "user", { command, timeout: TIMEOUT_SECONDS });
}
