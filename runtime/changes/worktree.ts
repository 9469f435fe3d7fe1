import { OWNER_ONLY_FOLDER } from "../session/locations.ts";
import { runGit } from "../session/run-git.ts";
import type { Installation } from "../session/session.ts";
import { findRoot, workspaceAt } from "../session/workspace.ts";
import { codeOf, TillerError } from "../support/errors.ts";
import { dirname, relative } from "../support/path-syntax.ts";
import { quote } from "../support/text.ts";
import { copyDependencies } from "./dependencies.ts";

/** Checks out HEAD on a new branch, in a folder of its own. `cwd` is the starting folder's counterpart there. */
export async function createWorktree(
  { host, home }: Installation,
  cwd: string,
  sessionId: string,
): Promise<{ cwd: string; note: string }> {
  if (!host.grants.run) throw new TillerError("forbidden", "--worktree has to run git. Start Deno with --allow-run.");
  const root = await findRoot(host, cwd);
  const git = async (args: string[], failure: string): Promise<string> => {
    const request = { args, checkout: args[0] === "worktree" };
    const { code, stdout, stderr } = await runGit(host, workspaceAt(root, cwd), request).catch((error) => {
      if (codeOf(error) !== "ENOENT") throw error;
      throw new TillerError("usage", "--worktree needs git, which is not on the PATH. Install it.");
    });
    if (code !== 0) throw new TillerError("usage", `${failure} ${stderr}`.trim());
    return stdout;
  };

  await git(["rev-parse", "--show-toplevel"], "--worktree works only in a git repository.");
  await git(["rev-parse", "--verify", "--quiet", "HEAD"], "--worktree needs a commit to start from. Commit first.");

  const branch = `tiller/${sessionId}`;
  const folder = `${home}/worktrees/${sessionId}`;
  await host.files.makeDirectory(dirname(folder), OWNER_ONLY_FOLDER);
  await git(["worktree", "add", "--quiet", "-b", branch, folder, "HEAD"], "Git could not make the worktree.");

  const listIgnored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const ignored = await git(listIgnored, "Git could not list the ignored files.");
  const copied = await copyDependencies(host, root, folder, ignored.split("\0"));
  const dirty = await git(["status", "--porcelain", "--ignore-submodules=dirty"], "Git could not read the status.");

  const start = `${folder}/${relative(root, cwd)}`.replace(/\/$/, "");
  await host.files.makeDirectory(start);
  const note = [
    `Working on branch ${branch} in ${folder}.`,
    copied.length > 0 && `Copied there: ${copied.join(", ")}.`,
    dirty !== "" && `Uncommitted changes in ${root} stay there and are not part of it.`,
    `Continue with \`tiller -r ${sessionId}\`; review with \`tiller changes --session ${sessionId}\`.`,
    `To merge, commit in the worktree, then run in ${root}: git merge ${branch}`,
    `To clean up: git worktree remove ${quote(folder)} && git branch -d ${branch}`,
  ];
  return { cwd: start, note: note.filter(Boolean).join("\n") };
}
