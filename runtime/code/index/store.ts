import type { Files } from "../../ports/files.ts";
import type { Host } from "../../ports/host.ts";
import { OWNER_ONLY_FILE } from "../../session/locations.ts";
import { hashOf } from "../../support/hash.ts";
import { parseJson } from "../../support/json.ts";
import { basename, dirname } from "../../support/path-syntax.ts";
import { decode, encode } from "../../support/text.ts";
import type { SegmentShape } from "./segment.ts";

/** Raise it with any change to the formats, or to what is taken from a file. */
const VERSION = 1;
const UNUSED_MS = 30 * 24 * 3600 * 1000;

/** Paths, relative to the root, each with the stamp that it had when it was read. */
export interface Stamped {
  paths: string[];
  stamps: number[];
}

/** A document whose file has since changed or gone has an empty path. */
export interface Segment extends SegmentShape, Stamped {
  name: string;
}

/** The one part of an index that is replaced. */
export interface Manifest {
  version: number;
  root: string;
  segments: Segment[];
  /** Files that are not read yet, or that the rules of whoever listed them kept from being read. */
  unread: string[];
  /** The folders and ignore files that decide which files there are, with a hash of each folder's entries. */
  watched: Stamped & { listings: number[] };
}

export function indexDirectory(home: string, root: string): string {
  return `${home}/cache/index/v${VERSION}-${basename(root).slice(0, 40)}-${hashOf(root).toString(36)}`;
}

export function emptyManifest(root: string): Manifest {
  return { version: VERSION, root, segments: [], unread: [], watched: { paths: [], stamps: [], listings: [] } };
}

/** An index is derived, so one that cannot be used counts as absent. */
export async function readManifest(files: Files, directory: string, root: string): Promise<Manifest> {
  const bytes = await files.read(`${directory}/manifest.json`);
  const manifest = bytes && (parseJson(decode(bytes)) as Manifest | null | undefined);
  return manifest?.version === VERSION && manifest.root === root ? manifest : emptyManifest(root);
}

/** Projects come and go, so each new index clears those that have not changed for a long time. */
export async function removeUnused({ files, clock }: Host, directory: string): Promise<void> {
  const folder = dirname(directory);
  for (const { name } of (await files.list(folder)) ?? []) {
    const info = await files.info(`${folder}/${name}`);
    const unused = info && `${folder}/${name}` !== directory && info.modifiedMs < clock.now() - UNUSED_MS;
    if (unused) await files.remove(`${folder}/${name}`, { recursive: true });
  }
}

/** The caller holds the lock. Segments that the manifest no longer names are removed. */
export async function writeManifest(files: Files, directory: string, manifest: Manifest): Promise<void> {
  await files.write(`${directory}/manifest.json`, encode(JSON.stringify(manifest)), OWNER_ONLY_FILE);
  const kept = new Set(["manifest.json", "lock", ...manifest.segments.map(({ name }) => name)]);
  for (const { name } of (await files.list(directory)) ?? []) {
    if (!kept.has(name)) await files.remove(`${directory}/${name}`);
  }
}
