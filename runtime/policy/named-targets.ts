import { isAbsolute } from "pathe";
import type { Files } from "../ports/files.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { basename, dirname } from "../support/path-syntax.ts";
import type { NamedTarget } from "./judge-command.ts";
import { globMatcher } from "./path-patterns.ts";
import { type Analysis, UNKNOWN } from "./shell/model.ts";
import { resolveTarget } from "./targets.ts";

const WILDCARD = /[*?[]/;
/** Past this many, further matches of one pattern go unexamined; the sandbox and the checkpoint still cover them. */
const MOST_MATCHES = 2000;

async function expandGlob(files: Files, pattern: string): Promise<string[]> {
  let paths = [""];
  for (const segment of pattern.split("/").slice(1)) {
    // Matching time grows steeply with the number of stars.
    const matches =
      WILDCARD.test(segment) &&
      segment.split("*").length < 7 &&
      (await globMatcher(segment.slice(0, 255), { dot: false, nocase: false }));
    const next: string[] = [];
    for (const folder of paths) {
      const names = matches
        ? ((await unlessUnreachable(files.list(`${folder}/`))) ?? []).map(({ name }) => name).filter(matches)
        : [segment];
      for (const name of names.slice(0, MOST_MATCHES - next.length)) next.push(`${folder}/${name}`);
    }
    paths = next;
  }
  return paths;
}

/** Resolves the paths that a command names. `replaced` are those whose content it would destroy. */
export async function namedTargets(
  files: Files,
  { paths }: Analysis,
): Promise<{ targets: NamedTarget[]; replaced: string[] }> {
  const targets: NamedTarget[] = [];
  const replaced: string[] = [];
  for (const { kind, arg, cwd, into, destroys, redirect = false } of paths) {
    const path = isAbsolute(arg.text) ? arg.text : `${cwd}/${arg.text}`;
    if (path.includes(UNKNOWN) || arg.text === "") continue;
    if (arg.glob && kind === "replace" && /^\.?\*+$/.test(basename(path)))
      targets.push({ ...(await resolveTarget(files, kind, `${dirname(path)}/`)), redirect, emptied: true });
    const matches = arg.glob ? await expandGlob(files, path) : [];
    for (const match of matches.length > 0 ? matches : [path]) {
      const isFolder = into && (await resolveTarget(files, "write", match)).isFolder;
      for (const each of isFolder ? into.map((name) => `${match}/${name}`) : [match]) {
        const target = await resolveTarget(files, kind, each);
        // Copying into a folder adds to it.
        const merges = isFolder && target.isFolder;
        targets.push({ ...target, kind: merges ? "write" : kind, redirect });
        if (destroys && !merges) replaced.push(target.real);
      }
    }
  }
  return { targets, replaced };
}
