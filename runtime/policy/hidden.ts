import type { Session } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { childOf, isWithin } from "../support/paths.ts";
import type { PathPattern } from "./path-patterns.ts";
import { isOffered, isSecret, isTillersOwn } from "./places.ts";
import { READ_RULES } from "./rule-syntax.ts";
import { type CompiledRule, type Scope, scopeOf } from "./scope.ts";
import { resolveTarget } from "./targets.ts";

/** Neither is worth walking before every command, and a wildcard is not aimed at what they hold. */
const UNSEARCHED = [".git", "node_modules"];

function readPatterns(rules: CompiledRule[]): PathPattern[] {
  return rules.flatMap(({ name, path }) => (path && READ_RULES.includes(name) ? [path] : []));
}

/** Tells which real paths a search must leave out of its results. */
export async function hiddenFromModel(session: Session): Promise<(realPath: string) => boolean> {
  return hiddenUnder(await scopeOf(session));
}

export function hiddenUnder(scope: Scope): (realPath: string) => boolean {
  // A search cannot stop to ask about each file, so what would ask is left out too.
  const patterns = readPatterns([...scope.deny, ...scope.ask]);
  return (path) =>
    !scope.output.some((folder) => isWithin(folder, path)) &&
    (((isTillersOwn(scope, path) || isSecret(scope, path)) && !isOffered(scope, path)) ||
      patterns.some((pattern) => pattern.matches(path)));
}

async function findMatches(session: Session, pattern: PathPattern, folder: string, depth: number): Promise<string[]> {
  const found: string[] = [];
  for (const { name, kind } of (await unlessUnreachable(session.host.files.list(folder))) ?? []) {
    const path = childOf(folder, name);
    if (pattern.matches(path)) found.push((await resolveTarget(session.host.files, "read", path)).real);
    else if (kind === "directory" && depth > 1 && !UNSEARCHED.includes(name))
      found.push(...(await findMatches(session, pattern, path, depth - 1)));
  }
  return found;
}

/** The existing files and folders that deny rules keep from being read, for the sandbox to hide. */
export async function deniedReadPaths(session: Session): Promise<string[]> {
  const paths: string[] = [];
  for (const pattern of readPatterns((await scopeOf(session)).deny)) {
    const { base, glob } = pattern;
    if (!(await unlessUnreachable(session.host.files.info(base)))) continue;
    const depth = glob.includes("**") ? Infinity : glob.split("/").length;
    paths.push(...(glob === "" || glob === "**" ? [base] : await findMatches(session, pattern, base, depth)));
  }
  return [...new Set(paths)];
}
