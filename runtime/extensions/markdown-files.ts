import type { Files } from "../ports/files.ts";
import { unlessUnreachable } from "../support/errors.ts";

export const MARKDOWN = /\.md$/i;
const DEEPEST = 5;

/** The commands or roles beneath a folder, sorted. It stops soon after it has more than `most`. */
export async function markdownFilesIn(
  files: Files,
  folder: string,
  walk: { most: number; followsLinks: boolean },
  depth = 1,
): Promise<string[]> {
  const found: string[] = [];
  for (const { name, kind } of (await unlessUnreachable(files.list(folder))) ?? []) {
    if (name.startsWith(".") || /^readme\.md$/i.test(name) || found.length > walk.most) continue;
    if (kind !== "directory" && MARKDOWN.test(name)) found.push(`${folder}/${name}`);
    else if (depth < DEEPEST && (kind === "directory" || (kind === "link" && walk.followsLinks)))
      found.push(...(await markdownFilesIn(files, `${folder}/${name}`, walk, depth + 1)));
  }
  return found.sort();
}
