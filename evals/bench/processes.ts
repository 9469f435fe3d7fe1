import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { codeOf } from "@tiller/runtime/support/errors";

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

interface Entry {
  pid: number;
  parent: number;
  cpuSeconds: number;
  megabytes: number;
}

const RUN_LIMIT_MS = 180_000;
const SAMPLE_MS = 5;
const TICKS_A_SECOND = 100;
const PAGE_BYTES = 4096;
/** PF_FORKNOEXEC. Until it starts its own program, a child reports its parent's memory. */
const NOT_YET_EXECUTED = 0x40;

function unlessGone<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return undefined;
    throw error;
  }
}

/** Gives the fields of a process's status, numbered as in proc(5). */
function statOf(pid: number): ((number: number) => number) | undefined {
  const stat = unlessGone(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return stat ? (number) => Number(fields?.[number - 3]) : undefined;
}

/** Children count once they have been waited for. */
export function cpuMsOf(pid: number): { own: number; children: number } {
  const field = statOf(pid) ?? (() => 0);
  const ms = (user: number): number => ((field(user) + field(user + 1)) * 1000) / TICKS_A_SECOND;
  return { own: ms(14), children: ms(16) };
}

/** The most megabytes that one process has held, or 0 once it has ended. */
export function peakOf(pid: number): number {
  const status = unlessGone(() => readFileSync(`/proc/${pid}/status`, "utf8")) ?? "";
  return (Number(/^VmHWM:\s+(\d+)/m.exec(status)?.[1] ?? 0) * 1024) / 1e6;
}

function entryOf(pid: number): Entry[] {
  const field = statOf(pid);
  if (!field) return [];
  const cpuSeconds = (field(14) + field(15) + field(16) + field(17)) / TICKS_A_SECOND;
  const megabytes = field(9) & NOT_YET_EXECUTED ? 0 : (field(24) * PAGE_BYTES) / 1e6;
  return [{ pid, parent: field(4), cpuSeconds, megabytes }];
}

/** In a namespace of the benchmark's own, a daemon that left its parent is a child of process 1, and counts too. */
function familyOf(root: number, spared: readonly number[]): Entry[] {
  const all = readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? entryOf(Number(name)) : []));
  const isDaemon = ({ pid, parent }: Entry): boolean =>
    process.ppid === 1 && parent === 1 && pid !== process.pid && !spared.includes(pid);
  const family = all.filter((entry) => entry.pid === root || isDaemon(entry));
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
  return family;
}

export function footprint(root: number, spared: readonly number[] = []): Pick<Entry, "cpuSeconds" | "megabytes"> {
  const family = familyOf(root, spared);
  const total = (key: "cpuSeconds" | "megabytes"): number => family.reduce((sum, entry) => sum + entry[key], 0);
  return { cpuSeconds: total("cpuSeconds"), megabytes: total("megabytes") };
}

export function endFamily(root: number, spared: readonly number[] = []): void {
  for (const { pid } of familyOf(root, spared)) unlessGone(() => process.kill(pid, "SIGKILL"));
}

export interface Timed {
  startedAt: number;
  ms: number;
  stdout: string;
  peakMegabytes: number;
}

/** Watching memory slows the run, so a run is either timed or watched. */
export async function timeRun(
  { argv: [program = "", ...args], cwd, env }: Launch,
  watchMemory = false,
): Promise<Timed> {
  const startedAt = performance.now();
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  await once(child, "spawn");
  const pid = Number(child.pid);
  let peakMegabytes = 0;
  const watch = (): void => {
    peakMegabytes = Math.max(peakMegabytes, footprint(pid).megabytes);
  };
  const timers = [setTimeout(endFamily, RUN_LIMIT_MS, pid), watchMemory ? setInterval(watch, SAMPLE_MS) : undefined];
  const [code, signal] = await once(child, "exit");
  const ms = performance.now() - startedAt;
  for (const timer of timers) clearTimeout(timer);
  endFamily(pid);
  const [stdout, stderr] = await output;
  if (code !== 0) throw new Error(`it ended with ${code ?? signal}: ${(stderr || stdout).slice(-500)}`);
  return { startedAt, ms, stdout, peakMegabytes };
}
