import type { Files } from "../ports/files.ts";
import { OWNER_ONLY_FOLDER } from "../session/locations.ts";
import { fromByteText, toByteText } from "../support/byte-text.ts";
import { writePrivate } from "../support/files.ts";
import { dirname } from "../support/path-syntax.ts";

/** What was at a path, in a form that JSON keeps. Null stands for nothing. */
export type Saved =
  | { kind: "file"; bytes: string; mode: number }
  | { kind: "link"; target: string }
  | { kind: "directory"; entries: [name: string, Saved][] }
  | { kind: "other" }
  | null;

const MAX_KEPT_BYTES = 16_000_000;

/** One character a byte. */
async function bytesOf(files: Files, path: string): Promise<string> {
  return toByteText((await files.read(path)) ?? new Uint8Array());
}

export async function save(files: Files, path: string): Promise<Saved> {
  const info = await files.info(path);
  if (!info) return null;
  if (info.kind === "link") return { kind: "link", target: await files.readLink(path) };
  if (info.kind === "other") return { kind: "other" };
  if (info.kind === "file") return { kind: "file", bytes: await bytesOf(files, path), mode: info.mode };
  const entries = new Map<string, Saved>();
  for (const { name } of (await files.list(path)) ?? []) entries.set(name, await save(files, `${path}/${name}`));
  return { kind: "directory", entries: [...entries] };
}

/** Removes a path, keeping a copy of its files at `copy` in case they were the user's. No copy can be run. */
export async function setAside(files: Files, path: string, copy: string): Promise<void> {
  const info = await files.info(path);
  if (info?.kind === "directory") {
    await files.setMode(path, OWNER_ONLY_FOLDER);
    for (const { name } of (await files.list(path)) ?? []) await setAside(files, `${path}/${name}`, `${copy}/${name}`);
  } else if (info?.kind === "file" && info.size <= MAX_KEPT_BYTES && info.mode & 0o400) {
    await writePrivate(files, copy, (await files.read(path)) ?? "");
  }
  await files.remove(path);
}

async function isUnchanged(files: Files, path: string, saved: Saved): Promise<boolean> {
  const info = await files.info(path);
  if (info?.kind !== saved?.kind) return false;
  if (saved?.kind === "link") return (await files.readLink(path)) === saved.target;
  if (saved?.kind !== "file") return true;
  if (info?.size !== saved.bytes.length || info.mode !== saved.mode) return false;
  return (await bytesOf(files, path)) === saved.bytes;
}

/** Makes `path` what it was. `displace` is called first for each path that differs, and must remove it. */
export async function putBack(
  files: Files,
  path: string,
  saved: Saved,
  displace: (path: string) => Promise<void>,
): Promise<void> {
  if (!(await isUnchanged(files, path, saved))) {
    await displace(path);
    if (saved) await files.makeDirectory(saved.kind === "directory" ? path : dirname(path));
    if (saved?.kind === "link") await files.makeLink(path, saved.target);
    if (saved?.kind === "file") {
      await files.write(path, fromByteText(saved.bytes));
      await files.setMode(path, saved.mode);
    }
  }
  if (saved?.kind !== "directory") return;
  const present = ((await files.list(path)) ?? []).map(({ name }) => name);
  const entries = new Map(saved.entries);
  for (const name of new Set([...present, ...entries.keys()])) {
    await putBack(files, `${path}/${name}`, entries.get(name) ?? null, displace);
  }
}
