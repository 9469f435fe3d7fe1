import type { Files } from "../ports/files.ts";
import { resolve } from "../support/path-syntax.ts";
import { isWithin } from "../support/paths.ts";
import { encode } from "../support/text.ts";
import type { Original } from "./original.ts";
import { readSettings } from "./read.ts";
import { CONTROLS, isBare } from "./repository.ts";

/** What `git init`, `git clone` and a first commit need. None of it names a program. */
const PLAIN_KEYS = new Map([
  ["core", "repositoryformatversion filemode bare logallrefupdates ignorecase precomposeunicode symlinks autocrlf"],
  ["extensions", "objectformat refstorage relativeworktrees"],
  ["user", "name email"],
  ["remote", "url fetch mirror tagopt promisor partialclonefilter"],
  ["branch", "remote merge"],
]);

export function plainConfig(config: string): string {
  let keys: string[] | undefined;
  const isPlain = (line: string): boolean => {
    if (line.trimStart().startsWith("[")) {
      keys = PLAIN_KEYS.get(/^\[(\w+)(?: "[^"\\]*")?\]$/.exec(line.trim())?.[1] ?? "")?.split(" ");
      return keys !== undefined;
    }
    const key = /^\s*(\w+)\s*=[^\\]*$/.exec(line)?.[1]?.toLowerCase();
    return line === "" || (key !== undefined && keys?.includes(key) === true);
  };
  return config.split("\n").filter(isPlain).join("\n");
}

export interface Suspicion {
  /** Removes a path and keeps a copy. */
  displace(path: string): Promise<void>;
  /** Whether a path is known to be no command's work. */
  isCleared?(path: string): Promise<boolean>;
}

async function displaceUnlessCleared({ displace, isCleared }: Suspicion, path: string): Promise<void> {
  if (!(await isCleared?.(path))) await displace(path);
}

/** A command may start a repository, but not one that runs programs. */
export async function disarm(files: Files, store: string, suspicion: Suspicion): Promise<void> {
  const displace = (path: string): Promise<void> => displaceUnlessCleared(suspicion, path);
  for (const name of CONTROLS) {
    const path = `${store}/${name}`;
    const kind = (await files.info(path))?.kind;
    if (name === "hooks" && kind === "directory") {
      const hooks = ((await files.list(path)) ?? []).filter((hook) => !hook.name.endsWith(".sample"));
      for (const hook of hooks) await displace(`${path}/${hook.name}`);
    } else if (name === "config" && kind === "file") {
      if (await suspicion.isCleared?.(path)) continue;
      const config = await readSettings(files, path);
      const plain = plainConfig(config);
      if (plain !== config) await displace(path);
      // Always written anew: the file may be longer than what was read, or have a second name in the project.
      await files.remove(path);
      await files.write(path, encode(plain));
    } else if (kind) {
      await displace(path);
    }
  }
}

/** For a folder that `RepositoryFinder` gave. */
export async function disarmNested(
  files: Files,
  tree: string,
  original: Original,
  suspicion: Suspicion,
): Promise<void> {
  if (await isBare(files, tree)) await disarm(files, tree, suspicion);
  if (!original.folders.includes(tree)) await disarmTree(files, tree, original, suspicion);
}

/** Its `.git` may be a file or a link that sends git elsewhere, as a worktree's or a submodule's does. */
async function disarmTree(
  files: Files,
  tree: string,
  { folders, controls }: Original,
  suspicion: Suspicion,
): Promise<void> {
  const displace = (path: string): Promise<void> => displaceUnlessCleared(suspicion, path);
  const entry = `${tree}/.git`;
  const kind = (await files.info(entry))?.kind;
  if (!kind) return;
  if (kind === "directory") return disarm(files, entry, suspicion);
  const named = /^gitdir: ([^\r\n]+)[\r\n]*$/.exec(await readSettings(files, entry))?.[1];
  // Git follows a link before it goes up, so a path that does both may not lead where it seems to.
  const follow = async (from: string, path: string): Promise<string | undefined> =>
    /(?:^|\/)(?!\.\.\/)[^/]+\/+\.\.(?:\/|$)/.test(path) ? undefined : files.realPath(resolve(from, path));
  const own = kind === "file" && named ? await follow(tree, named) : undefined;
  const common = own && (await follow(own, (await readSettings(files, `${own}/commondir`)).replace(/[\r\n]+$/, "")));
  if (!own || !common) return displace(entry);
  const isInside = folders.some((folder) => folder !== own && isWithin(folder, own));
  if (controls.includes(`${common}/config`)) {
    const extra = `${own}/config.worktree`;
    if (!controls.includes(extra) && (await files.info(extra))) await displace(isInside ? extra : entry);
  } else if (own === common && isInside && own.includes("/.git/modules/")) {
    await disarm(files, own, suspicion);
  } else {
    await displace(entry);
  }
}
