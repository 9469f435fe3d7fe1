import { dirname, relative } from "../support/path-syntax.ts";
import { displayPath, isWithin, nameOf } from "../support/paths.ts";
import { type Column, type Concern, refused, restrictionsWhere } from "./concerns.ts";
import { floorForWrite } from "./floor.ts";
import { foldersHolding, isOffered, isSecret, isTillersOwn, spellsOut } from "./places.ts";
import { EDIT_RULES, literalPattern, READ_RULES } from "./rule-syntax.ts";
import type { CompiledRule, Scope } from "./scope.ts";

/** A path that a call uses. */
export interface Target {
  kind: "read" | "write" | "replace";
  written: string;
  /** With links resolved; for `replace`, all but a final one. */
  real: string;
  isFolder: boolean;
  /** Undefined when nothing is there. */
  size: number | undefined;
}

const shown = (scope: Scope, path: string): string => displayPath(path, scope.workspace);

export function exactRule(name: "read" | "edit", { workspace }: Scope, path: string): string {
  return `${name}(${literalPattern(isWithin(workspace.root, path) ? `./${relative(workspace.root, path)}` : path)})`;
}

function governs({ name }: CompiledRule, { kind }: Target): boolean {
  return (kind === "read" ? READ_RULES : EDIT_RULES).includes(name);
}

/** The deny and ask rules that bear on a path. */
export function restrictions(scope: Scope, target: Target): Concern[] {
  const { kind, written, real, isFolder } = target;
  const reaches = ({ path, name }: CompiledRule): boolean => {
    if (!path) return name === (kind === "read" ? "read" : "edit");
    return path.matches(real) || path.matches(written) || (kind === "replace" && isFolder && isWithin(real, path.base));
  };
  // Editing a file shows its lines, and moving it would take it out from under the rule.
  const applies = (rule: CompiledRule): boolean => governs(rule, target) || (rule.name === "read" && !!rule.path);
  return restrictionsWhere(scope, (rule) => applies(rule) && reaches(rule));
}

function allowing(scope: Scope, target: Target): CompiledRule[] {
  return scope.allow.filter((rule) => governs(rule, target) && rule.path?.matches(target.real));
}

/** `onSecret` is what a secret file calls for: a file tool is refused, while a program may read it. */
export function judgeRead(scope: Scope, target: Target, onSecret: Column): Concern[] {
  const { real, written, isFolder } = target;
  if (isOffered(scope, real)) return [];
  if (isTillersOwn(scope, real)) return [refused(`${real} is among Tiller's own files, which are private.`)];
  const secret =
    isSecret(scope, real) || (isSecret(scope, written) && isSecret(scope, `${dirname(real)}/${nameOf(written)}`));
  if (secret && !(isFolder && nameOf(real).includes(".env"))) {
    const reason = `${shown(scope, written)} holds secrets, which are kept from the model. Programs can still use it.`;
    return [{ column: onSecret, reason, rule: exactRule("read", scope, real) }];
  }
  const anywhere = scope.allow.some(({ name, path }) => name === "read" && !path);
  if (foldersHolding(scope, real).length > 0 || anywhere || allowing(scope, target).length > 0) return [];
  const original = scope.workspace.copy?.original;
  if (original && foldersHolding({ ...scope, workspace: original }, real).length > 0) return [];
  const folder = isFolder ? real : dirname(real);
  const rule = exactRule("read", scope, isWithin(folder, scope.userHome) || folder === scope.temp ? real : folder);
  return [{ column: "reach", reason: `It reads ${real}, outside the workspace.`, rule }];
}

/** What a write needs beyond the tier's leave to change the workspace. */
export function guardWrite(scope: Scope, target: Target): Concern[] {
  const { real } = target;
  const floor = floorForWrite(scope, target);
  if (floor) return [floor];
  const { root, copy } = scope.workspace;
  if (copy && !isWithin(root, real))
    return [refused(`${real} is outside your copy, ${root}, which is all that you may change.`)];
  const needsPerson = (reason: string): Concern[] => [
    { column: "person", reason, rule: exactRule("edit", scope, real) },
  ];
  const rules = allowing(scope, target);
  const folders = foldersHolding(scope, real);
  const inner = /\/(\.git|\.mcp\.json|\.tiller)(?:\/|$)/i.exec(real.slice(folders[0]?.length ?? 0))?.[1];
  if (inner && !rules.some((rule) => spellsOut(rule, inner)))
    return needsPerson(`It changes ${shown(scope, real)}. What ${inner} holds decides what runs outside the sandbox.`);
  if (rules.length > 0) return [];
  if (folders.length === 0) return needsPerson(`It changes ${real}, outside the workspace.`);
  if (folders.every((folder) => isWithin(folder, scope.userHome)))
    return needsPerson(`It changes ${real}. The workspace holds your whole home folder, so every write asks.`);
  return [];
}

export function isEditAllowed(scope: Scope, target: Target, tool: string): boolean {
  return (
    allowing(scope, target).length > 0 ||
    scope.allow.some(({ name, pattern }) => !pattern && (name === "edit" || name === tool))
  );
}

/** For a path that a file tool uses. */
export function judgePath(scope: Scope, target: Target, tool: string): Concern[] {
  const concerns = restrictions(scope, target);
  if (target.kind === "read") return [...concerns, ...judgeRead(scope, target, "refused")];
  const guards = guardWrite(scope, target);
  if (guards.length > 0 || isEditAllowed(scope, target, tool)) return [...concerns, ...guards];
  return [...concerns, { column: "edit", reason: `It changes ${shown(scope, target.real)}.`, rule: "edit" }];
}

/** For paths that a checkpoint does not hold and that nothing can rebuild. */
export function judgeLosses(scope: Scope, paths: string[]): Concern[] {
  const isNamed = (path: string): boolean =>
    scope.allow.some(
      (rule) => EDIT_RULES.includes(rule.name) && spellsOut(rule, nameOf(path)) && rule.path?.matches(path),
    );
  return paths
    .filter((path) => !isNamed(path))
    .map((path) => ({
      column: "person",
      reason: `It removes or overwrites ${shown(scope, path)}, which undo could not bring back.`,
      rule: exactRule("edit", scope, path),
    }));
}
