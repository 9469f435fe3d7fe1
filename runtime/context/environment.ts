import { gitDirectory, readHead } from "../session/git.ts";
import { runGit } from "../session/run-git.ts";
import type { Session } from "../session/session.ts";
import { messageOf } from "../support/errors.ts";
import { formatDay } from "../support/format.ts";
import { whatIsOff } from "../support/grants.ts";
import { displayPath } from "../support/paths.ts";

const MOST_DIRTY_FILES = 20;
const GIT_PATIENCE_MS = 10_000;
/** About 5,000 files. Beyond it `git status` takes long enough to be felt. */
const LARGE_INDEX_BYTES = 500_000;
const SYSTEM_NAMES = { linux: "Linux", darwin: "macOS", windows: "Windows" };

async function describeDirtyFiles({ host, workspace }: Session, signal: AbortSignal): Promise<string> {
  try {
    const { code, stdout, stderr } = await runGit(host, workspace, {
      args: ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"],
      signal: AbortSignal.any([signal, AbortSignal.timeout(GIT_PATIENCE_MS)]),
    });
    if (code !== 0) return `Uncommitted files: unknown (${stderr.split("\n")[0]})`;
    const lines = stdout.split("\0").filter(Boolean);
    const rest = lines.length > MOST_DIRTY_FILES ? [`and ${lines.length - MOST_DIRTY_FILES} more`] : [];
    if (lines.length === 0) return "Uncommitted files before this task: none";
    const shown = lines.slice(0, MOST_DIRTY_FILES).map((line) => {
      const path = displayPath(`${workspace.root}/${line.slice(3)}`, workspace) + (line.endsWith("/") ? "/" : "");
      return line.slice(0, 3) + JSON.stringify(path).slice(1, -1);
    });
    return ["Uncommitted files before this task:", ...shown, ...rest].join("\n");
  } catch (error) {
    return `Uncommitted files: unknown (${messageOf(error)})`;
  }
}

/** `slow` marks a repository where the first request should not wait for the answer. */
export async function lookForDirtyFiles(
  session: Session,
  signal: AbortSignal,
): Promise<{ text: Promise<string>; slow: boolean } | undefined> {
  const { files, grants } = session.host;
  const git = grants.run && (await gitDirectory(files, session.workspace.root));
  if (!git) return undefined;
  const slow = ((await files.info(`${git}/index`))?.size ?? 0) > LARGE_INDEX_BYTES;
  return { text: describeDirtyFiles(session, signal), slow };
}

export async function describeEnvironment({ host, workspace, config }: Session): Promise<string> {
  const { cwd, root, linked } = workspace;
  const { branch, head } = await readHead(host, root);
  const inGit = (await host.files.info(`${root}/.git`)) !== undefined;
  const shell =
    config.shell.program ?? (host.system.platform === "windows" ? "PowerShell 5.1, which has no && or ||" : "bash");
  const lines = [
    `OS: ${SYSTEM_NAMES[host.system.platform]}. Shell: ${shell}. Date: ${formatDay(host.clock.now())}.`,
    // Given the full path first, small models copy it into every call.
    `Folder: . (that is, ${cwd}${cwd === root ? "" : `, in ${root}`})`,
    linked.length > 0 && `Also in the workspace: ${linked.join(", ")}`,
    inGit
      ? `Git branch: ${branch ?? `none, at ${head?.slice(0, 12) ?? "an unknown commit"}`}`
      : "Not a git repository.",
    ...whatIsOff(host, root),
  ];
  return lines.filter(Boolean).join("\n");
}
