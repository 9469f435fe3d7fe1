import type { Files } from "../ports/files.ts";
import type { Host } from "../ports/host.ts";
import { resolve } from "../support/path-syntax.ts";
import { decode } from "../support/text.ts";

// Read from files because this is on the way to every turn's first request, where a spawn would show.

export interface GitHead {
  branch?: string;
  head?: string;
}

/** These aim git at another repository, or change how it reads paths. A hook that starts Tiller sets some. */
export const GIT_OVERRIDES =
  /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|(?:ALTERNATE_)?OBJECT_DIRECTOR(?:Y|IES)|\w+_PATHSPECS)$/;

/** The config files that apply to all the user's repositories. */
export function userConfigs({ env, system }: Host): string[] {
  return [
    env.GIT_CONFIG_GLOBAL || `${system.homeDirectory}/.gitconfig`,
    `${env.XDG_CONFIG_HOME || `${system.homeDirectory}/.config`}/git/config`,
  ];
}

async function readText(files: Files, path: string): Promise<string | undefined> {
  const bytes = await files.read(path);
  return bytes && decode(bytes).trim();
}

/** In a linked worktree or a submodule, `.git` is a file that names the real folder. */
export async function gitDirectory(files: Files, root: string): Promise<string | undefined> {
  const path = await files.realPath(`${root}/.git`);
  const kind = (await files.info(path))?.kind;
  if (kind !== "file") return kind === "directory" ? path : undefined;
  const named = (await readText(files, path))?.match(/^gitdir: (.+)/)?.[1];
  return named && resolve(root, named);
}

export async function readHead(host: Host, root: string): Promise<GitHead> {
  const { files } = host;
  const directory = await gitDirectory(files, root);
  const head = directory && (await readText(files, `${directory}/HEAD`));
  if (!directory || !head) return {};
  const commit = (text: string | undefined): string | undefined => text?.match(/^[0-9a-f]{40,64}\b/)?.[0];
  const branch = head.match(/^ref: refs\/heads\/(.+)/)?.[1];
  if (!branch) return { head: commit(head) };
  const common = resolve(directory, (await readText(files, `${directory}/commondir`)) ?? ".");
  // A repository that keeps its references in a reftable leaves this placeholder in HEAD.
  if (branch === ".invalid") return (await import("./reftable.ts")).askForHead(host, root, [directory, common]);
  const packed = async (): Promise<string | undefined> =>
    (await readText(files, `${common}/packed-refs`))
      ?.split("\n")
      .find((line) => line.endsWith(` refs/heads/${branch}`));
  return { branch, head: commit((await readText(files, `${common}/refs/heads/${branch}`)) ?? (await packed())) };
}
