import type { Pause } from "../ports/checkpoints.ts";
import type { Edit } from "../protocol/changes.ts";
import { warnOnce } from "../session/notices.ts";
import { messageOf } from "../support/errors.ts";
import { COARSE_TICK_MS } from "../support/stamps.ts";
import { canIndex, INDEXED_FROM, indexOf, latestBaseline, loadBaseline, saveBaseline } from "./baseline.ts";
import { makeRoom } from "./collect.ts";
import { note, type SavedTree } from "./journal.ts";
import { keepContent, sizeOf, unreadIn } from "./keep.ts";
import { MB, type Store } from "./store.ts";
import { type SurveyOptions, survey } from "./survey.ts";
import { fromRow, Tree, type TreeSpec, toRow, type Updates } from "./tree.ts";

/** Storing this much takes long enough for a garbage collection to slip in before the journal names it. */
const HEAVY_BYTES = 64 * MB;
/** How many entries may differ from the baseline, at least, before a new one is saved. */
const LEAST_DRIFT = 100;

/** Keeps one tree in step with the disk, its content in the store and its state in the journal. */
export class Snapshots {
  readonly tree: Tree;
  readonly #store: Store;
  #base: string | undefined;
  #indexed = 0;
  #started = false;
  /** What differs from the baseline. */
  readonly #drift = new Set<string>();
  /** When the files that were too new for the last index will be old enough, if they are many. */
  #reindexAt = Infinity;

  constructor(store: Store, spec: TreeSpec) {
    this.#store = store;
    this.tree = new Tree(spec);
  }

  /** Brings the tree up to date. A first call only takes stock; later ones resolve to what changed since the last. */
  async take(options: Omit<SurveyOptions, "touched" | "review">): Promise<Edit[]> {
    const { session } = this.#store;
    const { pause } = options;
    const first = !this.#started;
    const lasting = this.tree.spec.shape !== "path";
    if (first && lasting && !this.#base) await this.#store.exclusively(() => this.#startFromLatest(pause));

    const takenAt = session.host.clock.now();
    const blobs = await this.#store.blobs();
    const index = this.#base && this.#indexed > 0 && indexOf(this.#store, this.#base);
    const touched = index ? await this.#findTouched(index) : undefined;
    const updates = await survey(session, this.tree, { ...options, touched, review: first });

    const unread = unreadIn(updates);
    const size = sizeOf(unread);
    const crowded = unread.length > 0 && size > this.#store.quota * 0.95 - (await this.#store.used(size > MB));
    const heavy = unread.length >= blobs.bulk || size > HEAVY_BYTES;
    const drifted = this.#drift.size + updates.size > Math.max(LEAST_DRIFT, this.tree.entries.size / 20);
    const rebase = lasting && (!this.#base || drifted || (first && size > 8 * MB) || takenAt > this.#reindexAt);

    const finish = async (): Promise<Edit[]> => {
      if (crowded) await makeRoom(this.#store, pause);
      await keepContent(this.#store, this.tree, updates, pause);
      const edits = first ? [] : this.tree.editsFor(updates);
      await this.#commit(updates, rebase ? takenAt : undefined, pause);
      return edits;
    };
    return crowded || heavy || rebase ? this.#store.exclusively(finish) : finish();
  }

  /** Takes up a tree as a journal left it. */
  async restore({ base, rows }: SavedTree, pause: Pause): Promise<void> {
    if (base) this.#indexed = await loadBaseline(this.#store, this.tree, base, pause);
    // Against an empty tree every file would pass for new, and undo would remove it.
    if (base && this.tree.entries.size === 0) throw new Error(`the snapshot of ${this.tree.spec.root} is missing`);
    for (const [path, row] of rows) this.tree.set(path, fromRow(row));
    this.#base = base ?? undefined;
    this.#started = true;
  }

  async #findTouched(index: string): Promise<Set<string> | undefined> {
    const { root } = this.tree.spec;
    if (!(await this.#store.session.host.files.info(root))) return undefined;
    try {
      return await (await this.#store.blobs()).findTouched(index, root);
    } catch (error) {
      if (this.#store.closed) throw error;
      await warnOnce(
        this.#store.session,
        `Git failed, so a snapshot looked at every file instead: ${messageOf(error)}`,
      );
      return undefined;
    }
  }

  async #startFromLatest(pause: Pause): Promise<void> {
    const base = await latestBaseline(this.#store, this.tree);
    if (!base) return;
    await note(this.#store.session, { type: "seen", key: this.tree.spec.key, base, rows: [] });
    this.#indexed = await loadBaseline(this.#store, this.tree, base, pause);
    this.#base = base;
    this.#planIndex(this.#store.session.host.clock.now());
  }

  /** A fresh clone is too new to be indexed at once. */
  #planIndex(now: number): void {
    let waiting = 0;
    for (const entry of this.tree.entries.values()) {
      if (!entry.indexed && canIndex({ ...entry, settled: true }, now + COARSE_TICK_MS)) waiting++;
    }
    this.#reindexAt = waiting >= INDEXED_FROM ? now + COARSE_TICK_MS : Infinity;
  }

  async #commit(updates: Updates, rebaseAt: number | undefined, pause: Pause): Promise<void> {
    const { session } = this.#store;
    const { key } = this.tree.spec;
    if (rebaseAt === undefined) {
      const rows = Array.from(updates, ([path, entry]) => toRow(path, entry));
      const fromNothing = !this.#started && !this.#base;
      if (fromNothing) await note(session, { type: "seen", key, base: null, rows });
      else if (rows.length > 0) await note(session, { type: "seen", key, rows });
    }
    for (const [path, entry] of updates) {
      this.tree.set(path, entry);
      if (rebaseAt === undefined) this.#drift.add(path);
      await pause();
    }
    this.#started = true;
    if (rebaseAt === undefined) return;

    // Should saving fail, the next snapshot tries again instead of adding to a journal that lacks these updates.
    this.#base = undefined;
    const { name, indexed } = await saveBaseline(this.#store, this.tree, rebaseAt, pause);
    await note(session, { type: "seen", key, base: name, rows: [] });
    this.#base = name;
    this.#indexed = indexed;
    this.#drift.clear();
    this.#planIndex(session.host.clock.now());
  }
}

/** Takes a snapshot of each, and resolves to what changed in them all. */
export async function takeAll(all: readonly Snapshots[], pause: Pause): Promise<Edit[]> {
  const skipped = all.flatMap(({ tree }) => [...tree.skipped.values()]);
  const skippedBefore = new Map(skipped.map(({ id, reason }) => [id, reason]));
  const edits: Edit[][] = [];
  for (const snapshots of all) edits.push(await snapshots.take({ pause, skippedBefore }));
  return edits.flat();
}
