import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";

const PROJECTS = 10;

/** A throwaway home, and small repositories with one file for each session. */
export interface Stage {
  home: string;
  projects: string;
  env: Record<string, string>;
  files: string[];
  remove(): void;
}

export function buildStage(sessions: number): Stage {
  const base = realpathSync(mkdtempSync(`${tmpdir()}/tiller-load-`));
  const [home, projects, temp] = [`${base}/home`, `${base}/projects`, `${base}/tmp`];
  const env = { PATH: process.env.PATH ?? "", HOME: home, TMPDIR: temp };
  const files = Array.from({ length: sessions }, (_, index) => `${projects}/p${index % PROJECTS}/count-${index}.txt`);
  const folders = new Set(files.map((file) => dirname(file)));
  for (const folder of [home, temp, ...folders]) mkdirSync(folder, { recursive: true });
  for (const file of files) writeFileSync(file, "count = 0;\n");
  for (const cwd of folders) {
    for (const args of [
      "init -qb main",
      "add -A",
      "-c user.name=load -c user.email=load@example.invalid commit -qm start",
    ])
      execFileSync("git", args.split(" "), { cwd, env });
  }
  const remove = (): void => rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  process.once("exit", remove);
  return { home, projects, env, files, remove };
}

/** Steps alternate between reading the file and counting up in it. */
export function editAt(step: number): [old: string, text: string] | undefined {
  return step % 2 === 1 ? [`count = ${(step - 1) / 2};`, `count = ${(step + 1) / 2};`] : undefined;
}

/** `finished` gives each file the steps that its session has taken. The next may be under way. */
export function requireEdits(finished: ReadonlyMap<string, number>): void {
  const countIn = (file: string): number => Number(/\d+/.exec(readFileSync(file, "utf8")));
  const wrong = [...finished].filter(([file, steps]) => !(countIn(file) >= Math.floor(steps / 2)));
  if (wrong.length > 0) throw new Error(`${wrong.length} of ${finished.size} sessions did not make all their edits.`);
}

export interface Running {
  url: string;
  pid: number;
  /** Rejects with its last output when the server ends. */
  ended: Promise<never>;
  stop(): Promise<void>;
}

/** Resolves once the server says where it listens. */
export function launch(
  [program = "", ...args]: string[],
  { projects, env }: Stage,
  extra: Record<string, string>,
): Promise<Running> {
  const child = spawn(program, args, { cwd: projects, env: { ...env, ...extra }, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "exit");
  process.prependOnceListener("exit", () => child.kill("SIGKILL"));
  const stop = async (): Promise<void> => {
    child.kill("SIGKILL");
    await exited;
  };
  let output = "";
  return new Promise((resolve, reject) => {
    const ended = exited.then(([code, signal]) => {
      throw new Error(`${program} ended early (${signal ?? code}):\n${output}`);
    });
    ended.catch(reject);
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output = (output + text).slice(-2000);
        const url = /listening on (http:\S+)\s/.exec(output)?.[1];
        if (url) resolve({ url, pid: child.pid ?? 0, ended, stop });
      });
    }
  });
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES"].includes((error as NodeJS.ErrnoException).code ?? "")) return "";
    throw error;
  }
}

const megabytes = (path: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(readProc(path))?.[1] ?? 0) / 1024;

export const residentMb = (pid: number): number => megabytes(`${pid}/status`, "VmRSS");
export const peakMb = (pid: number): number => megabytes(`${pid}/status`, "VmHWM");

const statOf = (pid: number): number[] =>
  readProc(`${pid}/stat`)
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);

/** The process's own, and that of the children it has waited for. */
export function cpuSeconds(pid: number): number {
  return (
    statOf(pid)
      .slice(11, 15)
      .reduce((sum, ticks) => sum + ticks, 0) / 100
  );
}

/** What a process's descendants hold, with shared pages divided among them. */
export function descendantsMb(root: number): number {
  const parents = readdirSync("/proc")
    .map(Number)
    .filter(Boolean)
    .map((pid) => ({ pid, parent: statOf(pid)[1] }));
  const tree = new Set([root]);
  for (const member of tree) for (const { pid, parent } of parents) if (parent === member) tree.add(pid);
  return [...tree].slice(1).reduce((sum, pid) => sum + megabytes(`${pid}/smaps_rollup`, "Pss"), 0);
}
