import type { Files } from "../../ports/files.ts";
import { unlessUnreachable } from "../../support/errors.ts";
import { isTable, parseJson } from "../../support/json.ts";
import { isWithin } from "../../support/paths.ts";
import { decode } from "../../support/text.ts";

const NEEDS = ["dependencies", "peerDependencies", "optionalDependencies"];

async function packagesIn(files: Files, modules: string, scope = ""): Promise<{ name: string; kind: string }[]> {
  const found = [];
  for (const { name, kind } of (await files.list(`${modules}/${scope}`)) ?? []) {
    if (!scope && name.startsWith("@")) found.push(...(await packagesIn(files, modules, `${name}/`)));
    else found.push({ name: scope + name, kind });
  }
  return found;
}

/** A package that has no usable manifest declares nothing. */
async function needsOf(files: Files, folder: string): Promise<string[]> {
  const bytes = await unlessUnreachable(files.read(`${folder}/package.json`));
  const manifest = bytes && parseJson(decode(bytes));
  return isTable(manifest) ? NEEDS.flatMap((field) => Object.keys(manifest[field] ?? {})) : [];
}

/**
 * The installed packages that need one of the project's own, directly or through others. Node resolves a package's
 * imports from its real place, so through a link these would look for the original's code.
 */
export async function dependentsOfProject(files: Files, root: string, modules: string): Promise<string[]> {
  const packages = await packagesIn(files, modules);
  const reached = new Set<string>();
  for (const { name, kind } of packages) {
    const target = kind === "link" && (await unlessUnreachable(files.realPath(`${modules}/${name}`)));
    if (target && isWithin(root, target) && !target.slice(root.length).includes("/node_modules/")) reached.add(name);
  }
  if (reached.size === 0) return [];

  const installed = new Map<string, string[]>();
  for (const { name, kind } of packages) {
    if (kind === "directory") installed.set(name, await needsOf(files, `${modules}/${name}`));
  }
  // A set's loop also visits what is added during it.
  for (const needed of reached) for (const [name, needs] of installed) if (needs.includes(needed)) reached.add(name);
  return [...reached].filter((name) => installed.has(name)).map((name) => `${modules}/${name}`);
}
