import { copyInstalled, type Roots } from "../../changes/dependencies.ts";
import type { FileInfo, Files } from "../../ports/files.ts";
import { movedPath, nameOf, parentOf } from "../../support/paths.ts";

const OUTPUT = /^(dist|build|out)$/;
const MOST_ENTRIES = 20_000;
const MOST_BYTES = 200 * 1024 * 1024;

/**
 * Copies a JavaScript package's build output, which other packages import and an incremental compiler takes to be there.
 * Other languages' output spells out its own place, so it is left to be built anew, as is what exceeds the limits.
 */
export async function copyBuilt(
  files: Files,
  roots: Roots,
  folders: readonly string[],
  denied: ReadonlySet<string>,
): Promise<void> {
  let [entries, bytes] = [0, 0];
  const isTooMuch = (): boolean => entries > MOST_ENTRIES || bytes > MOST_BYTES;
  const treat = (path: string, { size }: FileInfo): "copy" | "skip" => {
    entries++;
    bytes += size;
    return isTooMuch() || denied.has(path) || nameOf(path) === "node_modules" ? "skip" : "copy";
  };
  for (const folder of folders) {
    if (!OUTPUT.test(nameOf(folder)) || !(await files.info(`${parentOf(folder)}/package.json`))) continue;
    await copyInstalled(files, { ...roots, python: false, treat }, folder);
    // Half an output would pass for a whole one.
    if (isTooMuch()) return files.remove(movedPath(roots, folder), { recursive: true });
  }
}
