import type { Turn } from "../../agent/loop.ts";
import { changesFiles } from "../../modes/rules.ts";
import { authorize } from "../../policy/authorize.ts";
import { startPiped } from "../../sandbox/start.ts";
import { sandboxStatus } from "../../sandbox/status.ts";
import { topOf } from "../../session/lineage.ts";
import type { Session } from "../../session/session.ts";
import { stopOnAbort } from "../../support/abort.ts";
import { randomId } from "../../support/ids.ts";
import { encode, textSink } from "../../support/text.ts";
import { bashTool } from "../../tools/shell/bash.ts";
import type { CommandAccess, PreparedCall } from "../../tools/tool.ts";
import type { Hook } from "../settings.ts";

const DEFAULT_SECONDS = 60;
const MOST_OUTPUT_BYTES = 256 * 1024;

export interface Ran {
  code: number;
  stdout: string;
  stderr: string;
}

export function hookAccess({ config }: Session): CommandAccess {
  return { writes: changesFiles(config.mode), git: false, network: false, unsandboxed: false };
}

/** A hook as policy and change tracking see it. */
export function hookCall(command: string): PreparedCall {
  return {
    id: `hook_${randomId(6)}`,
    tool: { ...bashTool, name: "hook" } as PreparedCall["tool"],
    input: { command },
    title: command,
    effects: [{ kind: "command", command, background: false, network: false, unsandboxed: false }],
    byUser: false,
  };
}

/** The sandbox hides `~/.claude`, which holds credentials too. A hook sees its scripts there and nothing else. */
function claudeScripts(home: string, command: string): string[] {
  const named = command.match(/(?<=\/\.claude\/)(?:\w[\w.-]*\/)*\w[\w.-]*\.(?:sh|py|[cm]?[jt]s|rb)\b/g) ?? [];
  const elsewhere = named.filter((path) => !/^(hooks|scripts)\//.test(path));
  return ["hooks", "scripts", ...elsewhere].map((path) => `${home}/.claude/${path}`);
}

const createApproved = (): Set<string> => new Set();

/** Setting a hook up is consent to run it in the sandbox. Where none can start, a person is asked, once a session. */
async function requireConsent({ session, signal }: Turn, command: string): Promise<void> {
  const approved = topOf(session).service(createApproved);
  if (approved.has(command) || (await sandboxStatus(session)).backend !== "none") return;
  if ("denial" in (await authorize(topOf(session), hookCall(command), signal)))
    throw new Error("there is no sandbox, and running it without one was not approved");
  approved.add(command);
}

/** Rejects when the hook cannot start or runs out of time. */
export async function runProcess(
  turn: Turn,
  { command, timeout = DEFAULT_SECONDS }: Hook,
  input: string,
): Promise<Ran> {
  const { session, signal } = turn;
  const { host, home, workspace } = session;
  await requireConsent(turn, command);
  signal.throwIfAborted();
  const [stdout, stderr] = [textSink(MOST_OUTPUT_BYTES), textSink(MOST_OUTPUT_BYTES)];
  const child = await startPiped(session, {
    command,
    access: hookAccess(session),
    env: { TILLER_PROJECT_DIR: workspace.root, CLAUDE_PROJECT_DIR: workspace.root },
    shown: [`${home}/hooks`, ...claudeScripts(host.system.homeDirectory, command)],
    onStdout: stdout.add,
    onStderr: stderr.add,
  });
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    child.kill();
  }, timeout * 1000);
  child.write(encode(`${input}\n`));
  child.endInput();
  const { code } = await stopOnAbort(child.exited, signal, () => child.kill()).finally(() => clearTimeout(timer));
  signal.throwIfAborted();
  if (late) throw new Error(`it was stopped at its time limit of ${timeout} s`);
  return { code, stdout: stdout.finish().trim(), stderr: stderr.finish().trim() };
}
