import type { IndexedFile, Pause } from "../ports/checkpoints.ts";
import { OWNER_ONLY_FOLDER } from "../session/locations.ts";
import { randomId } from "../support/ids.ts";
import { COARSE_TICK_MS } from "../support/stamps.ts";
import { encode } from "../support/text.ts";
import { fromLines, toLine } from "./json-lines.ts";
import type { Store } from "./store.ts";
import { type Entry, fromRow, type Row, type Tree, toRow } from "./tree.ts";

// A baseline is a whole tree, saved once for every later session in that folder to start from. It is named
// FOLDER-TIME-RANDOM and never changes. A large one comes with an index.

/** From this many files up, asking git which were touched is quicker than looking at each. */
export const INDEXED_FROM = 2000;
const ROWS_A_LINE = 250;

const folderOf = (store: Store): string => `${store.directory}/baselines`;
export const indexOf = (store: Store, name: string): string => `${folderOf(store)}/${name}.index`;
const rowsOf = (store: Store, name: string): string => `${folderOf(store)}/${name}.rows`;

export interface Baseline {
  name: string;
  folder: string;
  takenAt: number;
}

function parse(name: string): Baseline {
  const [folder = "", takenAt] = name.split("-");
  return { name, folder, takenAt: Number(takenAt) };
}

/** Runtimes report times differently, so each has its own. */
async function folderId(store: Store, { spec }: Tree): Promise<string> {
  const subject = `${store.session.host.system.runtime} ${spec.shape} ${spec.root}`;
  return (await store.blobs()).idOf(encode(subject)).slice(0, 16);
}

/** Git compares whole seconds, so it can vouch only for a file whose next change must fall in a later one. */
export function canIndex(entry: Entry, takenAt: number): boolean {
  return entry.kind === "file" && entry.settled && entry.changedMs < takenAt - COARSE_TICK_MS;
}

/** Newest first. */
export async function listBaselines(store: Store): Promise<Baseline[]> {
  const names = (await store.session.host.files.list(folderOf(store))) ?? [];
  return names
    .filter(({ name }) => name.endsWith(".rows"))
    .map(({ name }) => parse(name.slice(0, -".rows".length)))
    .sort((a, b) => b.takenAt - a.takenAt);
}

export async function latestBaseline(store: Store, tree: Tree): Promise<string | undefined> {
  const id = await folderId(store, tree);
  return (await listBaselines(store)).find(({ folder }) => folder === id)?.name;
}

export async function* baselineRows(store: Store, name: string, pause: Pause): AsyncGenerator<Row[]> {
  for (const rows of fromLines<Row[]>(await store.session.host.files.read(rowsOf(store, name)))) {
    yield rows;
    await pause();
  }
}

/** Resolves to the number of files that the index vouches for. */
export async function loadBaseline(store: Store, tree: Tree, name: string, pause: Pause): Promise<number> {
  const { takenAt } = parse(name);
  const hasIndex = (await store.session.host.files.info(indexOf(store, name))) !== undefined;
  let indexed = 0;
  for await (const rows of baselineRows(store, name, pause)) {
    for (const row of rows) {
      const entry = fromRow(row);
      if (entry && hasIndex && canIndex(entry, takenAt)) {
        entry.indexed = true;
        indexed++;
      }
      tree.set(row[0], entry);
    }
  }
  return indexed;
}

/** `takenAt` is when the survey that brought the tree up to date began. */
export async function saveBaseline(
  store: Store,
  tree: Tree,
  takenAt: number,
  pause: Pause,
): Promise<{ name: string; indexed: number }> {
  const { files } = store.session.host;
  const name = `${await folderId(store, tree)}-${Math.floor(takenAt)}-${randomId(4)}`;
  const draft = `${folderOf(store)}/${name}.draft`;
  await files.makeDirectory(folderOf(store), OWNER_ONLY_FOLDER);

  const indexed: IndexedFile[] = [];
  let rows: Row[] = [];
  for (const [path, entry] of tree.entries) {
    const { id, mode, size, modifiedMs, changedMs, inode } = entry;
    if (canIndex(entry, takenAt)) indexed.push({ path, id, mode, size, modifiedMs, changedMs, inode });
    if (rows.push(toRow(path, entry)) < ROWS_A_LINE) continue;
    await files.append(draft, toLine(rows));
    rows = [];
    await pause();
  }
  await files.append(draft, toLine(rows));

  const hasIndex = indexed.length >= INDEXED_FROM;
  if (hasIndex) await (await store.blobs()).writeIndex(indexOf(store, name), tree.spec.root, indexed, pause);
  await files.rename(draft, rowsOf(store, name));
  await store.charge(await baselineSize(store, name));
  tree.markIndexed((entry) => hasIndex && canIndex(entry, takenAt));
  return { name, indexed: hasIndex ? indexed.length : 0 };
}

export async function baselineSize(store: Store, name: string): Promise<number> {
  const { files } = store.session.host;
  return ((await files.info(rowsOf(store, name)))?.size ?? 0) + ((await files.info(indexOf(store, name)))?.size ?? 0);
}

/** Removes every other baseline, and what a killed writer left. The caller holds the store's lock. */
export async function keepOnlyBaselines(store: Store, names: ReadonlySet<string>): Promise<void> {
  const { files } = store.session.host;
  for (const { name } of (await files.list(folderOf(store))) ?? []) {
    if (!names.has(name.replace(/\.(rows|index)$/, ""))) await files.remove(`${folderOf(store)}/${name}`);
  }
}
