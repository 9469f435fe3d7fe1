import type { Host } from "../../ports/host.ts";
import type { IndexProgress } from "../../protocol/code.ts";
import { TillerError } from "../../support/errors.ts";
import { pacer } from "../../support/pacer.ts";
import { isWithin } from "../../support/paths.ts";
import { type Serial, serial } from "../../support/serial.ts";
import { stampOf } from "../../support/stamps.ts";
import type { Asker, Job } from "./job.ts";
import { BrokenIndex } from "./segment.ts";
import { indexDirectory, type Manifest, readManifest } from "./store.ts";
import { survey } from "./survey.ts";
import { IndexView } from "./view.ts";

/** The longest that indexing keeps the interface from drawing, apart from parsing one file. */
const SLICE_MS = 20;

/** What the sessions of one process share about one project. */
interface Shared {
  inTurn: Serial;
  progress: IndexProgress;
  /** The manifest as last stored, and the stamp of its file. */
  known?: { manifest: Manifest; stamp: number } | undefined;
}

const projects = new WeakMap<Host, Map<string, Shared>>();

function sharedFor({ host, root }: Pick<Asker, "host" | "root">): Shared {
  const byRoot = projects.get(host) ?? new Map<string, Shared>();
  const shared = byRoot.get(root) ?? { inTurn: serial(), progress: { done: 0, total: 0 } };
  projects.set(host, byRoot.set(root, shared));
  return shared;
}

/** Of the build under way in this process. The total is 0 when there is none. */
export function indexProgress(project: Pick<Asker, "host" | "root">): IndexProgress {
  return { ...sharedFor(project).progress };
}

/** Frees the memory that a project's index takes, once the work on it has stopped. */
export async function forgetIndex(project: Pick<Asker, "host" | "root">): Promise<void> {
  await sharedFor(project).inTurn(async () => projects.get(project.host)?.delete(project.root));
}

async function refresh(job: Job, shared: Shared, anew: boolean): Promise<Manifest> {
  const { files } = job.host;
  const storedStamp = async (): Promise<number> => stampOf(await files.info(`${job.directory}/manifest.json`));
  let stamp = await storedStamp();
  let manifest =
    shared.known?.stamp === stamp ? shared.known.manifest : await readManifest(files, job.directory, job.root);
  // Work that is cut short leaves the manifest half changed.
  shared.known = undefined;
  if (anew || (await survey(job, manifest)) || !manifest.unread.every(job.hidden)) {
    const { build } = await import("./build.ts");
    manifest = await build(job, anew ? undefined : manifest, async () => (await storedStamp()) === stamp);
    stamp = await storedStamp();
  }
  shared.known = { manifest, stamp };
  return manifest;
}

/** Brings the index up to date with the disk, then lets `use` read it. */
export function withIndex<T>(asker: Asker, use: (view: IndexView) => Promise<T>): Promise<T> {
  const { host, home, root } = asker;
  if (isWithin(root, host.system.homeDirectory)) {
    throw new TillerError("usage", `${root} holds your whole home folder, so it is not indexed. Start in a project.`);
  }
  const shared = sharedFor(asker);
  const attempt = async (retries: number): Promise<T> => {
    const job = {
      ...asker,
      directory: indexDirectory(home, root),
      progress: shared.progress,
      pause: pacer(asker.signal, SLICE_MS),
    };
    try {
      return await use(new IndexView(job, await refresh(job, shared, retries === 0)));
    } catch (error) {
      // The first time, another process has probably just replaced a segment. The second, the index is damaged.
      if (!(error instanceof BrokenIndex) || retries === 0) throw error;
      shared.known = undefined;
      return await attempt(retries - 1);
    } finally {
      Object.assign(shared.progress, { done: 0, total: 0 });
    }
  };
  return shared.inTurn(() => attempt(2));
}
