import type { Files } from "@tiller/runtime/ports/files";
import { ignoring } from "@tiller/runtime/support/errors";
import { decode } from "@tiller/runtime/support/text";
import type { Ignore } from "ignore";

/** Like ripgrep, a search passes over what it cannot open. */
export function unlessUnreadable<T>(lookUp: Promise<T>): Promise<T | undefined> {
  return lookUp.catch(ignoring("EACCES", "EPERM", "EISDIR", "EINVAL", "ELOOP"));
}

export async function compileRules(rules: (string | Ignore)[]): Promise<Ignore> {
  const { default: ignore } = await import("ignore");
  return rules.reduce<Ignore>((all, rule) => all.add(rule), ignore({ ignorecase: false, allowRelativePaths: true }));
}

export async function readRules(files: Files, path: string): Promise<Ignore | undefined> {
  const bytes = (await files.info(path)) && (await unlessUnreadable(files.read(path)));
  return bytes && compileRules([decode(bytes)]);
}

/** Tells whether a path relative to `root` is clear of `.git` and of every `.tillerignore` above it. */
export function searchable(files: Files, root: string): (path: string) => Promise<boolean> {
  type Layers = { prefix: string; rules: Ignore }[];
  const known = new Map<string, Layers>();
  const folderOf = (path: string): string => path.slice(0, path.slice(0, -1).lastIndexOf("/") + 1);
  async function load(prefix: string): Promise<Layers> {
    const above = prefix ? (known.get(folderOf(prefix)) ?? (await load(folderOf(prefix)))) : [];
    const rules = await readRules(files, `${root}/${prefix}.tillerignore`);
    const layers = rules ? [...above, { prefix, rules }] : above;
    known.set(prefix, layers);
    return layers;
  }
  return async (path) => {
    if (/(^|\/)\.git(\/|$)/.test(path)) return false;
    const layers = known.get(folderOf(path)) ?? (await load(folderOf(path)));
    return !layers.some(({ prefix, rules }) => rules.ignores(path.slice(prefix.length)));
  };
}
