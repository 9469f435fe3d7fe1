import { startCommand } from "../sandbox/start.ts";
import type { Session } from "../session/session.ts";
import { stopOnAbort } from "../support/abort.ts";
import { firstFew, quote, textSink } from "../support/text.ts";
import { type Invocation, UNKNOWN } from "./shell/model.ts";

const MOST_LINES = 20;
const PATIENCE_MS = 10_000;

/** Lists what a destructive git command would discard. Git runs in the sandbox, since a repository's config can start programs. */
export async function describeStake(session: Session, { cwd, danger }: Invocation): Promise<string> {
  const previews = danger?.previews ?? [];
  if ([cwd, ...previews.flat()].some((word) => word.includes(UNKNOWN))) return "";
  const git = [
    "git",
    "--no-optional-locks",
    "-c",
    "core.fsmonitor=",
    "-c",
    "core.quotepath=false",
    "-c",
    "color.ui=never",
    "-C",
    cwd,
  ];
  const command = previews.map((args) => `${[...git, ...args].map(quote).join(" ")} 2>/dev/null`).join(" && ");
  const output = textSink();
  const running = await startCommand(session, {
    command,
    access: { writes: false, git: false, network: false, unsandboxed: false, readsIndex: true },
    onOutput: output.add,
  });
  const { code } = await stopOnAbort(running.exited, AbortSignal.timeout(PATIENCE_MS), () => running.kill());
  const lines = output.finish().split("\n").filter(Boolean);
  if (lines.length === 0)
    return code === 0 ? " As things stand, nothing would go." : " Git could not list what would go.";
  const listed = firstFew(lines, MOST_LINES).map((line) => line.replace(/^Would remove /, "").trim());
  return ` This would go:\n  ${listed.join("\n  ")}\n`;
}
