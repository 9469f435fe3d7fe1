import { readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type CliRun, startTiller } from "../cli.ts";
import type { Project } from "../project.ts";

export const KILLS = ["kill", "kill in a write", "kill from outside"] as const;
export const FULL_DISKS = ["full disk", "full for one write"] as const;

export interface Fault {
  kind: (typeof KILLS)[number] | (typeof FULL_DISKS)[number];
  /** Which of the phase's writes it strikes at, from 1. With 0 they are only counted. */
  nth: number;
  /** From 0 to 1: how much of that write gets through, or how late a kill from outside comes. */
  share: number;
}

/** Patterns for a write's "CALL PATH DATA". The phase lies strictly between the first two that match. */
export interface Bounds {
  from: string;
  until: string;
}

interface Injection extends Fault, Bounds {
  /** A file that gets a line for each of the phase's writes. */
  report: string;
}

const INJECT = fileURLToPath(new URL("inject.cjs", import.meta.url));
const LATEST_KILL_MS = 20;

export interface FaultyRun extends CliRun {
  /** Those that the phase reached. */
  writes: string[];
}

/** Runs the built program into a fault. Resolves once it and everything that it started are gone. */
export async function runInto(
  project: Project,
  args: string[],
  env: Record<string, string>,
  fault: Fault & Bounds,
): Promise<FaultyRun> {
  const injection: Injection = { ...fault, report: `${project.base}/writes` };
  const { child, output, done } = startTiller(project, args, {
    env: { ...env, INJECTION: JSON.stringify(injection) },
    launcher: [process.execPath, "--require", INJECT],
  });
  child.stderr?.on("data", () => {
    if (output.stderr.includes("<armed>")) setTimeout(() => child.kill("SIGKILL"), fault.share * LATEST_KILL_MS);
  });
  const run = await done;
  const writes = readFileSync(injection.report, "utf8").split("\n").slice(0, -1);
  rmSync(injection.report);
  return { ...run, writes };
}
