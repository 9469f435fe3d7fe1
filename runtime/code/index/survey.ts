import type { DirectoryEntry } from "../../ports/files.ts";
import { TillerError } from "../../support/errors.ts";
import { hashOf } from "../../support/hash.ts";
import { resolve } from "../../support/path-syntax.ts";
import { settledStamp, stampOf, UNSETTLED } from "../../support/stamps.ts";
import { lookAt, lookAtAll, passOver } from "../look.ts";
import type { Job } from "./job.ts";
import type { Manifest, Stamped } from "./store.ts";

const MOST_FILES = 200_000;
const LOOKED_AT_ONCE = 200;
const IGNORE_FILES = [".gitignore", ".ignore", ".rgignore", ".tillerignore"];
/** Stands for the entries of what is not a folder, or of a folder that changed while it was listed. */
const NO_LISTING = -1;

function listingOf(entries: DirectoryEntry[] | undefined): number {
  return entries?.reduce((sum, { name, kind }) => sum + hashOf(`${kind} ${name}`), 0) ?? 0;
}

const absolute = (root: string, path: string): string => (/^(\w:)?\//.test(path) ? path : `${root}/${path}`);

/** The places in the list whose stamps differ from the disk's. */
async function findChanged({ host, root, pause }: Job, { paths, stamps }: Stamped): Promise<number[]> {
  const changed: number[] = [];
  for (let first = 0; first < paths.length; first += LOOKED_AT_ONCE) {
    const batch = paths.slice(first, first + LOOKED_AT_ONCE).map((path) => absolute(root, path));
    (await lookAtAll(host.files, batch)).forEach((info, at) => {
      if (stampOf(info) !== stamps[first + at]) changed.push(first + at);
    });
    await pause();
  }
  return changed;
}

/** Whether the set of files can have changed. Saving a file by renaming touches its folder but adds nothing. */
async function needsListing(job: Job, { watched }: Manifest): Promise<boolean> {
  const { host, root, pause } = job;
  const { paths, stamps, listings } = watched;
  for (const at of await findChanged(job, watched)) {
    const path = absolute(root, paths[at] as string);
    const lookedAt = host.clock.now();
    const info = await lookAt(host.files, path);
    if (listings[at] === NO_LISTING || listingOf(await host.files.list(path).catch(passOver)) !== listings[at])
      return true;
    stamps[at] = settledStamp(info, lookedAt);
    await pause();
  }
  return paths.length === 0;
}

async function list({ host, root, signal, pause }: Job, manifest: Manifest): Promise<void> {
  const { files, env, system, clock } = host;
  const startedAt = clock.now();
  const search = await host.openSearch();
  const found = await search.listFiles(root, signal);
  if (found.length > MOST_FILES) {
    const remedy = "List what need not be searched in .tillerignore.";
    throw new TillerError("too_large", `${root} has over ${MOST_FILES} files, too many to index. ${remedy}`);
  }

  const watched: Manifest["watched"] = { paths: [], stamps: [], listings: [] };
  const watch = async (path: string, entries?: DirectoryEntry[]): Promise<void> => {
    const info = await lookAt(files, absolute(root, path));
    const changedSince = info && info.changedMs >= startedAt && info.changedMs <= clock.now() + 1;
    const stamp = changedSince ? UNSETTLED : settledStamp(info, startedAt);
    watched.paths.push(path);
    watched.stamps.push(stamp);
    watched.listings.push(entries && stamp !== UNSETTLED ? listingOf(entries) : NO_LISTING);
  };
  const settings = resolve(env.XDG_CONFIG_HOME || `${system.homeDirectory}/.config`, "git/ignore");
  for (const path of [".git/info/exclude", settings, `${system.homeDirectory}/.gitconfig`]) await watch(path);
  for (const folder of await search.listFolders(root, signal)) {
    const entries = (await files.list(`${root}/${folder}`).catch(passOver)) ?? [];
    await watch(folder, entries);
    for (const { name } of entries) if (IGNORE_FILES.includes(name)) await watch(folder + name);
    await pause();
  }

  const unseen = new Set(found);
  for (const { paths } of manifest.segments) {
    for (const [at, path] of paths.entries()) if (!unseen.delete(path)) paths[at] = "";
  }
  manifest.unread = [...unseen];
  manifest.watched = watched;
}

/**
 * Compares the manifest with the disk, by stamps alone, and moves every new or changed file to `unread`.
 * Resolves to whether there is anything to store.
 */
export async function survey(job: Job, manifest: Manifest): Promise<boolean> {
  let changed = await needsListing(job, manifest);
  if (changed) await list(job, manifest);
  for (const segment of manifest.segments) {
    for (const at of await findChanged(job, segment)) {
      const path = segment.paths[at];
      if (!path) continue;
      manifest.unread.push(path);
      segment.paths[at] = "";
      changed = true;
    }
  }
  return changed;
}
