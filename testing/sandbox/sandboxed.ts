import { readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import type { Host } from "@tiller/runtime/ports/host";
import type { RunningCommand } from "@tiller/runtime/ports/shell";
import { explainBlock } from "@tiller/runtime/sandbox/explain";
import { startCommand } from "@tiller/runtime/sandbox/start";
import { SessionRegistry } from "@tiller/runtime/session/registry";
import type { Fold, Session } from "@tiller/runtime/session/session";
import { decode } from "@tiller/runtime/support/text";
import type { CommandAccess } from "@tiller/runtime/tools/tool";
import { onTestFinished } from "vitest";
import { hostFor } from "../agent.ts";
import { makeProject, type Project } from "../project.ts";

export interface Setup {
  project?: Project;
  /** Follows the `backend` key in the user's config.toml. */
  config?: string;
  env?: Record<string, string>;
  cwd?: string;
  grants?: Partial<Host["grants"]>;
}

interface Ran {
  code: number;
  output: string;
  explanation: string | undefined;
}

export interface Sandboxed {
  project: Project;
  session: Session;
  notices(): string[];
  start(command: string, access?: Partial<CommandAccess>): Promise<RunningCommand & { output(): string }>;
  run(command: string, access?: Partial<CommandAccess>): Promise<Ran>;
  close(): Promise<void>;
}

const WRITING: CommandAccess = { writes: true, git: false, network: false, unsandboxed: false };

const noticeTexts: Fold<string[]> = {
  initial: () => [],
  apply(texts, event) {
    if (event.type === "notice") texts.push(event.text);
  },
};

/** A real session whose commands skip policy, so that only the sandbox stands in their way. */
export async function sandboxed(backend: string, setup: Setup = {}): Promise<Sandboxed> {
  const { project = makeProject({ "a.txt": "a\n" }, { git: true }) } = setup;
  project.write({ [`${project.tillerHome}/config.toml`]: `[sandbox]\nbackend = "${backend}"\n${setup.config ?? ""}` });
  const host = hostFor(project, setup.env);
  Object.assign(host.grants, setup.grants);
  const sessions = new SessionRegistry({ host, home: project.tillerHome });
  const close = (): Promise<void> => sessions.releaseAll();
  onTestFinished(close);
  const session = await sessions.create({ cwd: setup.cwd ?? project.root });
  if (session.loaded.problem) throw session.loaded.problem;

  const start: Sandboxed["start"] = async (command, access) => {
    let output = "";
    const onOutput = (bytes: Uint8Array): void => {
      output += decode(bytes);
    };
    const running = await startCommand(session, { command, access: { ...WRITING, ...access }, onOutput });
    return { ...running, output: () => output };
  };
  return {
    project,
    session,
    close,
    start,
    notices: () => session.view(noticeTexts),
    async run(command, access) {
      const running = await start(command, access);
      const { code } = await running.exited;
      const output = running.output();
      const explanation = code === 0 ? undefined : await explainBlock(session, { ...WRITING, ...access }, output);
      return { code, output, explanation };
    },
  };
}

/** A server on the host that answers "host". Resolves to its port, or its path. */
export async function hostServer(path?: string): Promise<string> {
  const server = createServer((socket) => socket.end("host"));
  await new Promise<void>((resolve) => server.listen(path ? { path } : { host: "127.0.0.1", port: 0 }, resolve));
  onTestFinished(() => void server.close());
  return path ?? String((server.address() as AddressInfo).port);
}

/** A command that prints what answers at a port or a socket. */
export function dial(target: string | number): string {
  const address = /^\d+$/.test(`${target}`) ? `${target}, "127.0.0.1"` : `"${target}"`;
  return `node -e 'net.connect(${address}).pipe(process.stdout)'`;
}

/** A `sleep` that no other test runs, and how many of it are alive. */
export function uniqueSleep(): { command: string; count(): number } {
  const seconds = `300.${Math.floor(Math.random() * 1e9)}`;
  const isOurs = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { command: `sleep ${seconds}`, count: () => readdirSync("/proc").filter(isOurs).length };
}

export const PATIENTLY = { timeout: 30_000, interval: 20 };
