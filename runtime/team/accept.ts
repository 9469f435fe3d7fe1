import { type Turn, TurnStopped } from "../agent/loop.ts";
import { tellModel } from "../session/tell.ts";
import { runCommand } from "../tools/user-command.ts";

const TIMEOUT_SECONDS = 600;

/** Sends a coder back to work until the command passes. A model chose it, so it needs the approval that any command would. */
export async function workUntilAccepted(turn: Turn, work: () => Promise<void>, command: string): Promise<void> {
  const { session, signal } = turn;
  for (let repairs = 0; ; repairs++) {
    await work();
    const { text, details, denial } = await runCommand(turn, "accept", { command, timeout: TIMEOUT_SECONDS });
    signal.throwIfAborted();
    if (details?.exitCode === 0) return;
    if (denial) throw new TurnStopped("checks_failed", `The acceptance command was not run. ${text}`);
    if (repairs >= session.config.repairs)
      throw new TurnStopped(
        "checks_failed",
        `The acceptance command still fails:\n${text.slice(-1500).toWellFormed()}`,
      );
    await tellModel(
      session,
      "check",
      `The acceptance command \`${command}\` fails. Fix the cause, not the check.\n${text}`,
    );
  }
}
