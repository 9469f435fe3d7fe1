import type { Host } from "../ports/host.ts";
import { runGit } from "../session/run-git.ts";
import { workspaceAt } from "../session/workspace.ts";
import { oneLine } from "../support/text.ts";

// Git fails on a tracked file that it cannot read, unless the index marks it "skip-worktree".

export interface Marked {
  root: string;
  /** As the index spells them. */
  paths: string[];
}

const LOCK_TRIES = 20;
const LOCK_WAIT_MS = 100;

/** The tracked files within `paths` that have the mark, or that lack it. */
export async function listTracked(host: Host, root: string, paths: string[], marked: boolean): Promise<string[]> {
  const args = ["--literal-pathspecs", "ls-files", "-tz", "--", ...paths];
  const { stdout } = await runGit(host, workspaceAt(root), { args });
  return stdout.split("\0").flatMap((row) => (row.startsWith(marked ? "S " : "H ") ? row.slice(2) : []));
}

export async function setMarks(host: Host, { root, paths }: Marked, on: boolean): Promise<void> {
  const request = {
    args: ["update-index", on ? "--skip-worktree" : "--no-skip-worktree", "-z", "--stdin"],
    input: paths.map((path) => `${path}\0`).join(""),
  };
  // An editor's git may hold the index for a moment.
  for (let tries = 1; ; tries++) {
    const { code, stderr } = await runGit(host, workspaceAt(root), request);
    if (code === 0) return;
    if (tries === LOCK_TRIES) throw new Error(`git update-index failed in ${root}: ${oneLine(stderr, 200)}`);
    await host.clock.sleep(LOCK_WAIT_MS);
  }
}

export async function unmark(host: Host, all: readonly Marked[]): Promise<void> {
  for (const { root, paths } of all) {
    if (!(await host.files.info(root))) continue;
    // The command may have taken some out of the index, and git would refuse them all for that.
    const ours = new Set(paths);
    const left = (await listTracked(host, root, [], true)).filter((path) => ours.has(path));
    if (left.length > 0) await setMarks(host, { root, paths: left }, false);
  }
}
