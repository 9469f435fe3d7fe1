import { realpathSync, statSync } from "node:fs";
import { posix } from "node:path";
import type { Host } from "@tiller/runtime/ports/host";
import type { Containment } from "@tiller/runtime/ports/shell";
import { codeOf } from "@tiller/runtime/support/errors";
import { isWithin } from "@tiller/runtime/support/paths";
import { readTable } from "./proc.ts";

/** In order of strength, for two rules on one path. A "pinned" folder stays writable but cannot be renamed. */
const KINDS = ["temp", "readable", "writable", "pinned", "scratch", "readOnly", "hidden"] as const;

/** One change of access at a path that exists. */
export interface Rule {
  kind: (typeof KINDS)[number];
  path: string;
  directory: boolean;
  /** For a hidden folder that must refuse look-ups. */
  locked?: boolean;
  /** Differs once the path names another file, which a mount made earlier would not cover. */
  identity: string;
}

const UNREACHABLE = new Set(["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG"]);

/** A path can vanish between two looks, as other programs' sockets do. macOS says EPERM of private folders. */
function reached<Found>(lookUp: () => Found): Found | undefined {
  try {
    return lookUp();
  } catch (error) {
    if (UNREACHABLE.has(codeOf(error) ?? "")) return undefined;
    // Deno refuses to look in /dev and /proc, and each sandbox has its own of those.
    if (error instanceof Error && error.name === "NotCapable") return undefined;
    throw error;
  }
}

const realPath = (path: string): string | undefined => reached(() => realpathSync.native(path));

function rulesFor(kind: Rule["kind"], paths: readonly string[], resolve = true): Rule[] {
  return paths.flatMap((given) => {
    const stats = reached(() => statSync(given, { throwIfNoEntry: false }));
    // A file may be a link to /dev/null, and covering that would take it from every command.
    if (!stats || stats.isCharacterDevice()) return [];
    const path = (resolve && realPath(given)) || given;
    return [{ kind, path, directory: stats.isDirectory(), identity: `${stats.ino}.${stats.birthtimeMs}` }];
  });
}

/** A read-only mount does not stop `connect`, so each socket that the host listens on must be covered. */
async function hostSockets(host: Host): Promise<string[]> {
  if (host.system.platform !== "linux") return [];
  const table = await readTable(host, "/proc/net/unix");
  if (table === undefined) throw new Error("/proc/net/unix could not be read");
  return [...new Set(table.match(/(?<=\d )\/.*/g))];
}

/** The rule that decides `path`. */
export function ruleAt(rules: ReadonlyMap<string, Rule>, path: string): Rule | undefined {
  return rules.get(path) ?? (path === "/" ? undefined : ruleAt(rules, posix.dirname(path)));
}

/** Showing a link shows its target a second time, without the covers that the target has in its own place. */
function bypasses(path: string, hidden: readonly Rule[]): boolean {
  const target = realPath(path) ?? path;
  return target !== path && hidden.some((rule) => isWithin(target, rule.path));
}

function changesAccess({ kind }: Rule, outer: Rule["kind"] | undefined): boolean {
  const outOfView = outer === "hidden" || outer === "temp" || outer === "scratch";
  if (kind === "readable") return outOfView;
  if (kind === "readOnly") return outer === "writable" || outer === "pinned";
  return kind === "hidden" || kind === "scratch" ? !outOfView : true;
}

/** Renaming a folder would carry a protected path out from under its rule. */
function pinsFor(rule: Rule, outer: Rule | undefined): Rule[] {
  if (rule.kind !== "readOnly" && rule.kind !== "hidden") return [];
  if (outer?.kind !== "writable" && outer?.kind !== "pinned") return [];
  const between: string[] = [];
  for (let path = posix.dirname(rule.path); path.length > outer.path.length; path = posix.dirname(path)) {
    between.unshift(path);
  }
  return rulesFor("pinned", between, false);
}

/** The containment as it applies to the files that exist now: outer rules first, and none that changes nothing. */
export async function layOut(host: Host, containment: Containment, mounts: boolean): Promise<Rule[]> {
  const granted = rulesFor("readable", containment.hostSockets);
  const sockets = rulesFor("hidden", mounts ? await hostSockets(host) : []).filter(
    ({ path, directory }) =>
      !directory && !isWithin(containment.temp, path) && !granted.some((grant) => isWithin(grant.path, path)),
  );
  const hidden = [
    ...rulesFor("hidden", containment.hidden),
    ...rulesFor("hidden", containment.locked).map((rule) => ({ ...rule, locked: true })),
  ];
  const wanted = [
    ...rulesFor("temp", mounts ? ["/tmp"] : [], false),
    ...rulesFor("readable", containment.readable, false).filter(({ path }) => !bypasses(path, hidden)),
    ...rulesFor("writable", [...containment.writable, containment.temp]),
    ...rulesFor("scratch", containment.scratch),
    ...rulesFor("readOnly", containment.readOnly),
    ...hidden,
    ...granted,
    ...sockets,
  ].sort((a, b) => (a.path === b.path ? KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) : a.path < b.path ? -1 : 1));

  const rules = new Map<string, Rule>();
  for (const rule of wanted) {
    const outer = ruleAt(rules, rule.path);
    if (!changesAccess(rule, outer?.kind)) continue;
    for (const kept of [...pinsFor(rule, outer), rule]) rules.set(kept.path, kept);
  }
  return [...rules.values()];
}
