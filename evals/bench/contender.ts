import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent, Endpoint } from "./agents.ts";
import type { Launch } from "./processes.ts";

export const FILE_SETS = 10;

export function layFiles(folder: string, files: Record<string, string | object>): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** An agent with a throwaway home folder, which lasts for the whole benchmark so that its caches warm up. */
export class Contender {
  readonly name: string;
  readonly agent: Agent;
  readonly modules: string;
  readonly arena: string;

  constructor(name: string, agent: Agent, peers: string, arena: string) {
    this.name = name;
    this.agent = agent;
    this.modules = join(peers, name, "node_modules");
    this.arena = arena;
  }

  get command(): string[] {
    const entry = this.agent.entry(this.modules);
    return entry.endsWith(".js") ? ["node", entry] : [entry];
  }

  /** Nothing of the caller's environment is passed on. */
  launch(argv: string[], endpoint: Endpoint): Launch {
    const [HOME, TMPDIR] = [join(this.arena, this.name, "home"), join(this.arena, this.name, "tmp")];
    for (const folder of [HOME, TMPDIR]) mkdirSync(folder, { recursive: true });
    layFiles(HOME, this.agent.files(endpoint));
    const PATH = `${this.arena}/bin:/usr/local/bin:/usr/bin:/bin`;
    const terminal = { SHELL: "/bin/bash", TERM: "xterm-256color", LANG: "C.UTF-8" };
    const env = { PATH, HOME, TMPDIR, PWD: endpoint.cwd, DO_NOT_TRACK: "1", ...terminal, ...this.agent.env(endpoint) };
    return { argv, cwd: endpoint.cwd, env };
  }
}

function workedOnFiles(): Record<string, string> {
  const body = Array.from({ length: 40 }, (_, n) => `export const scale${n} = (amount) => amount * ${n} + 1;\n`).join(
    "",
  );
  const sets = Array.from({ length: FILE_SETS }, (_, n) => [
    [`src/part${n}.js`, `// read-${n}-ok\nconst edited = false;\n${body}`],
    [`src/output${n}.txt`, "old\n"],
    [`notes/${n}.md`, `sought${n}word grep-${n}-ok\n`],
  ]);
  return Object.fromEntries(sets.flat());
}

/** A repository with `bulk` further files. It is built once, and put back as it was for each run. */
export function freshRepository(arena: string, bulk = 0): string {
  const cwd = join(arena, `repository-${bulk}`);
  layFiles(cwd, workedOnFiles());
  if (existsSync(join(cwd, ".git"))) return cwd;
  for (let n = 0; n < bulk; n++) layFiles(cwd, { [`bulk/${Math.floor(n / 100)}/${n}.js`]: `export default ${n};\n` });
  commitAll(cwd);
  return cwd;
}

/** Makes the folder a repository of one commit. */
export function commitAll(cwd: string): void {
  const git = "git -c gc.auto=0 -c core.bigFileThreshold=1 -c user.name=b -c user.email=b@example.invalid";
  // Files above that threshold go straight into one pack.
  const script = `git init -q -b main && ${git} add -A && ${git} commit -q --allow-empty -m Start && git repack -adq`;
  execFileSync("sh", ["-c", script], { cwd, env: { PATH: process.env.PATH } });
}
