import type { Host } from "../ports/host.ts";
import { type Captured, type CaptureRequest, capture } from "../support/capture.ts";
import { resolve } from "../support/path-syntax.ts";
import { decode } from "../support/text.ts";
import { GIT_OVERRIDES, gitDirectory, userConfigs } from "./git.ts";
import type { Workspace } from "./session.ts";
import { trustedPath, unlessForbidden } from "./trusted-path.ts";

// Tiller's own git runs outside the sandbox, so it must start nothing that a sandboxed command could have written:
// not a program in the workspace, and not one that a repository's config names.

export interface GitRequest extends Pick<CaptureRequest, "args" | "input" | "signal"> {
  /** A checkout may have to download content: a partial clone's, or that of Git LFS. */
  checkout?: boolean;
}

/** Before git 2.36, a file monitor of "false" would be a program to run. */
const SAFE_OPTIONS = ["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"];
const MAY_NAME_FILTER = /\[\s*(?:filter|include)/i;
const STOCK_LFS = /^filter\.lfs\.\w+\ngit-lfs (?:clean|smudge|filter-process)(?: --skip)?(?: -- %f)?$/;

/** Saves asking git, which would show on the way to a turn's first request. */
async function mayHaveFilters(host: Host, root: string): Promise<boolean> {
  const { files } = host;
  const read = async (path: string): Promise<string> =>
    decode((await unlessForbidden(files.read(path))) ?? new Uint8Array());
  const own = (await gitDirectory(files, root)) ?? `${root}/.git`;
  const common = resolve(own, (await read(`${own}/commondir`)).trim());
  const configs = [`${common}/config`, `${own}/config.worktree`, ...userConfigs(host)];
  return (await Promise.all(configs.map(read))).some((text) => MAY_NAME_FILTER.test(text));
}

/** Every git knows `-c`. Only `--config-env`, which git refuses before 2.31, can carry a key with "=" in it. */
function emptying(key: string): string[] {
  return key.includes("=") ? [`--config-env=${key}=TILLER_EMPTY`] : ["-c", `${key}=`];
}

/** `listing` is from `git config -z`. */
function filtersOff(listing: string, checkout: boolean | undefined): string[] {
  return listing
    .split("\0")
    .filter((entry) => entry && !(checkout && STOCK_LFS.test(entry)))
    .flatMap((entry) => {
      const [key = ""] = entry.split("\n");
      return [key, key.replace(/\w+$/, "required")].flatMap(emptying);
    });
}

/** Runs git in the root, since a command may have started a repository of its own in the starting folder. */
export async function runGit(
  host: Host,
  workspace: Workspace,
  { args, checkout, input, signal }: GitRequest,
): Promise<Captured> {
  const { root } = workspace;
  const env = {
    ...Object.fromEntries(Object.entries(host.env).filter(([name]) => !GIT_OVERRIDES.test(name))),
    TILLER_EMPTY: "",
    PATH: await trustedPath(host, workspace),
    ...(checkout ? {} : { GIT_ALLOW_PROTOCOL: "none" }),
  };
  const git = (args: readonly string[], input?: GitRequest["input"]): Promise<Captured> =>
    capture(host, {
      program: "git",
      args: [...SAFE_OPTIONS, ...args],
      cwd: root,
      env,
      input,
      signal,
    });
  const listFilters = ["config", "-z", "--get-regexp", "^filter\\..*\\.(clean|smudge|process)$"];
  const listing = (await mayHaveFilters(host, root)) ? (await git(listFilters)).stdout : "";
  return git([...filtersOff(listing, checkout), ...args], input);
}
