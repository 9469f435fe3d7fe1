import { isTable, type Table } from "../support/json.ts";

/** One value, and where it came from. */
export interface Setting {
  path: readonly string[];
  value: unknown;
  source: string;
}

export const userConfigPath = (home: string): string => `${home}/config.toml`;
export const projectConfigPath = (root: string): string => `${root}/.tiller/config.toml`;
export const projectsPath = (home: string): string => `${home}/projects.json`;

/** A path as TOML spells it. */
export function keyOf(path: readonly string[]): string {
  return path.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join(".");
}

export function flatten(table: Table, source: string, parent: readonly string[] = []): Setting[] {
  return Object.entries(table).flatMap(([name, value]) => {
    const path = [...parent, name];
    return isTable(value) && Object.keys(value).length > 0 ? flatten(value, source, path) : [{ path, value, source }];
  });
}

export function valueAt(table: unknown, path: readonly string[]): unknown {
  return path.reduce((at, name) => (isTable(at) && Object.hasOwn(at, name) ? at[name] : undefined), table);
}

/** Lists of rules, grants and hooks add up across layers; every other value replaces the one beneath it. */
export function accumulates({ path, value }: Setting): boolean {
  return Array.isArray(value) && ["permissions", "sandbox", "add_dirs", "hooks"].includes(path[0] ?? "");
}

/** Settings come lowest first. */
export function merge(settings: readonly Setting[]): Table {
  const merged: Table = {};
  for (const setting of settings) {
    const { path, value } = setting;
    let table = merged;
    for (const [depth, name] of path.entries()) {
      const present = valueAt(table, [name]);
      if (depth < path.length - 1 || isTable(value)) {
        const inner = isTable(present) ? present : {};
        table[name] = inner;
        table = inner;
      } else {
        table[name] = accumulates(setting) ? [...new Set([present ?? [], value].flat())] : value;
      }
    }
  }
  return merged;
}
