import type { Reversal } from "@tiller/runtime/protocol/changes";
import { TillerError } from "@tiller/runtime/support/errors";
import { firstFew, plural } from "@tiller/runtime/support/text";
import type { Command } from "commander";
import { print, printJson, warn } from "./print.ts";
import { confirm } from "./questions.ts";
import { addReviewOptions, type ReviewFlags } from "./review.ts";

export interface ReversalFlags extends ReviewFlags {
  yes?: boolean;
  dryRun?: boolean;
  skipConflicts?: boolean;
}

export function addReversalOptions(command: Command): Command {
  return addReviewOptions(command)
    .option("-y, --yes", "go ahead where Tiller would ask first")
    .option("--dry-run", "say what would happen and change nothing")
    .option("--skip-conflicts", "leave the files that conflict and do the rest");
}

const MOST_LINES = 100;

function indented(lines: readonly string[]): string[] {
  return firstFew(lines, MOST_LINES, (count) => `and ${count} more; --json lists them all`).map((line) => `  ${line}`);
}

function describe({ outcome, files, conflicts, notes }: Reversal, verb: string): string {
  const count = plural(files.length, "file");
  const clashes = indented(conflicts.map(({ path, reason }) => `${path}: ${reason}`));
  const left = clashes.length > 0 ? ["Left as they are:", ...clashes] : [];
  const lines = {
    applied: [
      files.length > 0 ? `Done. The ${verb} changed ${count}:` : `Done. The ${verb} changed no file.`,
      ...indented(files),
      ...left,
    ],
    previewed: [`The ${verb} would change ${count}.`, ...indented(files), ...left],
    needs_confirmation: [`The ${verb} would change ${count}:`, ...indented(files), ...left],
    conflict: [`Nothing was changed, because the ${verb} conflicts with later work:`, ...clashes],
    nothing: [`Nothing to ${verb}.`],
  };
  const remedy = outcome === "conflict" ? ["Settle those by hand, or pass --skip-conflicts to do the rest."] : [];
  return [...lines[outcome], ...notes, ...remedy].join("\n");
}

function exitCodeOf({ outcome, notes }: Reversal): number {
  if (outcome === "needs_confirmation") return 2;
  return outcome === "conflict" || (outcome === "nothing" && notes.length > 0) ? 1 : 0;
}

/** Sends a reversal, asks at the terminal if it needs confirming, and resolves to the exit code. */
export async function runReversal(
  verb: string,
  { yes, dryRun, skipConflicts, json }: ReversalFlags,
  send: (options: { confirm?: boolean; preview?: boolean; skipConflicts?: boolean }) => Promise<Reversal>,
): Promise<number> {
  let reversal = await send({ confirm: yes, preview: dryRun, skipConflicts });
  if (reversal.outcome === "needs_confirmation" && !json && process.stdin.isTTY) {
    warn(describe(reversal, verb));
    if (!(await confirm("Go ahead?"))) throw new TillerError("failed", "Cancelled; nothing was changed.");
    reversal = await send({ confirm: true, skipConflicts });
  }
  const code = exitCodeOf(reversal);
  if (json) printJson(reversal);
  else (code === 0 ? print : warn)(describe(reversal, verb));
  if (reversal.outcome === "needs_confirmation") warn("Nothing was changed. Pass --yes to go ahead.");
  return code;
}
