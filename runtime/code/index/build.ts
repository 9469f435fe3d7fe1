import { OWNER_ONLY_FILE } from "../../session/locations.ts";
import { randomId } from "../../support/ids.ts";
import { type Release, tryLock } from "../../support/lock.ts";
import { settledStamp } from "../../support/stamps.ts";
import { type Document, DocumentMaker } from "./document.ts";
import { grammarFor } from "./grammars.ts";
import type { Job } from "./job.ts";
import { readSource } from "./read.ts";
import { SegmentWriter } from "./segment.ts";
import {
  emptyManifest,
  type Manifest,
  readManifest,
  removeUnused,
  type Segment,
  type Stamped,
  writeManifest,
} from "./store.ts";
import { survey } from "./survey.ts";

/** A batch bounds memory, and what a killed build loses. */
const BATCH_FILES = 2500;
const BATCH_CHARACTERS = 12_000_000;
const SMALL_SEGMENT = 16;
/** A segment with more files than this is read again only once most of it is out of date. */
const WORTH_KEEPING = 100;
const LOCK_PATIENCE_MS = 250;

async function readDocument(
  job: Job,
  maker: DocumentMaker,
  path: string,
): Promise<[Document, stamp: number, length: number]> {
  const { files, clock } = job.host;
  const lookedAt = clock.now();
  const { info, text } = await readSource(files, `${job.root}/${path}`);
  const grammar = grammarFor(path);
  const outline =
    grammar && text ? await (await import("./parse.ts")).parseOutline(job.host, grammar, text) : undefined;
  return [maker.make(path, text, outline), settledStamp(info, lookedAt), text.length];
}

/** Reads the files of small segments again with the batch, so that segments stay few and no edit pays for many. */
function absorbSmallSegments(manifest: Manifest, batch: number): void {
  const live = manifest.segments.map((segment) => ({ segment, paths: segment.paths.filter(Boolean) }));
  const absorbed = new Set<Segment>();
  let size = batch;
  for (const { segment, paths } of live.sort((a, b) => a.paths.length - b.paths.length)) {
    if (paths.length > size || size + paths.length > Math.max(SMALL_SEGMENT, batch * 2)) break;
    if (paths.length > WORTH_KEEPING && paths.length * 2 > segment.documents) continue;
    size += paths.length;
    absorbed.add(segment);
    manifest.unread = manifest.unread.concat(paths);
  }
  manifest.segments = manifest.segments.filter((segment) => !absorbed.has(segment));
}

async function readUnread(job: Job, manifest: Manifest): Promise<void> {
  const { host, directory, hidden, progress, pause } = job;
  absorbSmallSegments(manifest, manifest.unread.filter((path) => !hidden(path)).length);
  const withheld = manifest.unread.filter(hidden);
  const queue = manifest.unread.filter((path) => !hidden(path));
  const maker = new DocumentMaker();
  Object.assign(progress, { done: 0, total: queue.length });
  do {
    const writer = new SegmentWriter();
    const batch: Stamped = { paths: [], stamps: [] };
    let characters = 0;
    for (const path of queue.slice(progress.done, progress.done + BATCH_FILES)) {
      if (characters > BATCH_CHARACTERS) break;
      const [document, stamp, length] = await readDocument(job, maker, path);
      writer.add(document);
      batch.paths.push(path);
      batch.stamps.push(stamp);
      characters += length;
      progress.done++;
      await pause();
    }
    if (batch.paths.length > 0) {
      const { shape, bytes } = await writer.finish(pause);
      const name = `${randomId(8)}.segment`;
      await host.files.write(`${directory}/${name}`, bytes, OWNER_ONLY_FILE);
      manifest.segments.push({ name, ...shape, ...batch });
    }
    manifest.unread = withheld.concat(queue.slice(progress.done));
    await writeManifest(host.files, directory, manifest);
  } while (progress.done < queue.length);
}

/** While another process builds, its progress is shown as this one's. */
async function takeLock({ host, directory, root, signal, progress }: Job): Promise<Release> {
  for (;;) {
    const release = await tryLock(host, `${directory}/lock`, LOCK_PATIENCE_MS);
    if (release) return release;
    await host.clock.sleep(LOCK_PATIENCE_MS, signal);
    const { segments, unread } = await readManifest(host.files, directory, root);
    progress.done = segments.reduce((sum, { documents }) => sum + documents, 0);
    progress.total = progress.done + unread.length;
  }
}

/**
 * Reads what `surveyed` lacks and stores the result. If another process has stored an index since, that one is
 * carried on. Without `surveyed`, the stored index is discarded.
 */
export async function build(
  job: Job,
  surveyed: Manifest | undefined,
  isLatest: () => Promise<boolean>,
): Promise<Manifest> {
  const release = await takeLock(job);
  try {
    let manifest = surveyed;
    if (!manifest || !(await isLatest())) {
      manifest = manifest ? await readManifest(job.host.files, job.directory, job.root) : emptyManifest(job.root);
      await survey(job, manifest);
    }
    if (manifest.segments.length === 0) await removeUnused(job.host, job.directory);
    await readUnread(job, manifest);
    return manifest;
  } finally {
    await release();
  }
}
