import { createWorktree } from "@tiller/runtime/changes/worktree";
import { OWNER_ONLY_FOLDER } from "@tiller/runtime/session/locations";
import type { Installation } from "@tiller/runtime/session/session";
import { findRoot } from "@tiller/runtime/session/workspace";
import { TillerError } from "@tiller/runtime/support/errors";
import { randomId } from "@tiller/runtime/support/ids";
import { type Release, tryLock } from "@tiller/runtime/support/lock";
import { relative, resolve } from "pathe";
import { writeTree } from "./files.ts";
import { askGit, docker, git, type Place } from "./programs.ts";
import { digest, type Source } from "./task.ts";

type Repository = Extract<Source, { kind: "repo" }>;

/** Where the official SWE-bench images keep the repository. */
export const TESTBED = "/testbed";

const HISTORY_DEPTH = 100;
const AUTHOR = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Tiller"],
    [`GIT_${role}_EMAIL`, "tiller@example.invalid"],
  ]),
);

/** As git reads it: a colon before any slash makes an address, unless it follows a drive letter. */
export const isAddress = (repo: string): boolean => /^[^/\\]{2,}:/.test(repo);

async function awaitLock({ host, signal }: Place, folder: string): Promise<Release> {
  while (true) {
    signal.throwIfAborted();
    const release = await tryLock(host, folder, 1000);
    if (release) return release;
  }
}

async function worktreeOf(place: Place, home: string, earlier?: string): Promise<{ cwd: string; root: string }> {
  const { host } = place;
  if (earlier && (await host.files.info(`${earlier}/.git`)))
    return { cwd: resolve(earlier, relative(await findRoot(host, place.cwd), place.cwd)), root: earlier };
  // One at a time, since git fails on meeting another worktree that is half made.
  const release = await awaitLock(place, `${home}/worktrees/.lock`);
  try {
    const { cwd } = await createWorktree({ host, home }, place.cwd, randomId(6));
    return { cwd, root: await findRoot(host, cwd) };
  } finally {
    await release();
  }
}

/** The clone lies in Tiller's home folder, which the agent cannot read. */
async function cachedCommit(place: Place, home: string, { repo, ref }: Repository): Promise<[string, string]> {
  const { host } = place;
  const clone = `${home}/cache/repositories/${await digest(repo)}`;
  const cache = { ...place, cwd: clone, env: { GIT_DIR: clone } };
  const find = (name: string): Promise<string | undefined> =>
    askGit(cache, "rev-parse", "-q", "--verify", `${name}^{commit}`);
  await host.files.makeDirectory(clone, OWNER_ONLY_FOLDER);
  const release = await awaitLock(place, `${clone}.lock`);
  try {
    const pinned = /^[0-9a-f]{40}$/.test(ref);
    let commit = pinned ? await find(`refs/pinned/${ref}`) : undefined;
    if (commit) return [clone, commit];
    if (!(await host.files.info(`${clone}/HEAD`))) await git(cache, "init", "-q", "--bare", "--template=");
    const fetch = ["fetch", "-q", "--force", "--update-shallow", "--no-tags", "--", repo];
    if ((await askGit(cache, ...fetch, `${ref}:refs/wanted`)) !== undefined) commit = await find("refs/wanted");
    else {
      // A short id cannot be asked for by name, and some servers refuse a whole one.
      await git(cache, ...fetch, "refs/heads/*:refs/seen/heads/*", "refs/tags/*:refs/seen/tags/*");
      if (/^[0-9a-f]{4,}$/i.test(ref)) commit = await find(ref);
    }
    if (!commit) throw new TillerError("failed", `The repository has no branch, tag or commit "${ref}".`);
    await git(cache, "update-ref", `refs/pinned/${commit}`, commit);
    return [clone, commit];
  } finally {
    await release();
  }
}

/** The image's copy holds what was compiled for it, which git does not. */
async function copyTestbed(place: Place, image: string): Promise<void> {
  const container = await docker(place, "create", image);
  try {
    await docker(place, "cp", `${container}:${TESTBED}/.`, place.cwd);
  } finally {
    await docker({ ...place, signal: AbortSignal.timeout(60_000) }, "rm", container);
  }
  await place.host.files.remove(`${place.cwd}/.git`, { recursive: true });
}

/** The folder to work in: the task's own, a worktree of it, or a new repository in `scratch` that holds nothing later than its commit. */
export async function checkOut(
  { host, home }: Installation,
  source: Source,
  scratch: string,
  signal: AbortSignal,
  earlierWorktree?: string,
): Promise<{ cwd: string; root: string }> {
  if (source.kind === "folder") return source;
  if (source.kind === "worktree") return worktreeOf({ host, signal, cwd: source.cwd }, home, earlierWorktree);
  const place = { host, signal, cwd: `${scratch}/project` };
  await host.files.makeDirectory(place.cwd);
  if (source.kind === "repo" && source.image) await copyTestbed(place, source.image);
  await git(place, "init", "-q", "--template=", "-b", "main");
  if (source.kind === "files") {
    await writeTree(host, place.cwd, source.files);
    await git(place, "add", "-A");
    await git({ ...place, env: AUTHOR }, "commit", "-q", "--no-gpg-sign", "--allow-empty", "-m", "Start");
  } else {
    const [clone, commit] = await cachedCommit(place, home, source);
    await git(place, "fetch", "-q", "--no-tags", `--depth=${HISTORY_DEPTH}`, clone, `refs/pinned/${commit}`);
    await git(place, "reset", "-q", "--hard", commit);
  }
  return { cwd: place.cwd, root: place.cwd };
}
