import { rootsOf } from "../session/workspace.ts";
import { isWithin, nameOf } from "../support/paths.ts";
import type { CompiledRule, Scope } from "./scope.ts";
import { isSecretFile } from "./secret-names.ts";

/** The workspace folders that hold a path. */
export function foldersHolding({ workspace }: Scope, path: string): string[] {
  return rootsOf(workspace).filter((folder) => isWithin(folder, path));
}

/** Worktrees and sub-agents' copies are the only workspaces that live among Tiller's own files. */
export function isTillersOwn({ tillerHome, workspace }: Scope, path: string): boolean {
  const inWorktree = [workspace.root, workspace.copy?.original.root ?? ""].some(
    (root) => root.startsWith(`${tillerHome}/worktrees/`) && isWithin(root, path),
  );
  return isWithin(tillerHome.toLowerCase(), path.toLowerCase()) && !inWorktree;
}

/** What may be read though it lies outside the workspace or in a private folder: stored output, and a skill's files. */
export function isOffered({ output, skills }: Scope, path: string): boolean {
  const holds = (folder: string): boolean => isWithin(folder, path);
  return output.some(holds) || (skills.some(holds) && !isSecretFile(nameOf(path)));
}

/** Whether a path holds secrets, and no allow rule asks for it by name. */
export function isSecret({ credentials, allow }: Scope, path: string): boolean {
  const lower = path.toLowerCase();
  const store = credentials.find((folder) => isWithin(folder, lower));
  if (!store && !isSecretFile(nameOf(path)) && !/^\/proc\/.*\/environ$/.test(path)) return false;
  const name = nameOf(store ? path.slice(0, store.length) : path);
  return !allow.some((rule) => rule.name === "read" && spellsOut(rule, name) && rule.path?.matches(path));
}

/** Some things are allowed only by a rule that names them; `**` does not. */
export function spellsOut(rule: CompiledRule, name: string): boolean {
  return rule.path?.plain.includes(name) ?? false;
}
