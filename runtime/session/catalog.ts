import type { Host } from "../ports/host.ts";
import { cannotStore, TillerError } from "../support/errors.ts";
import { isTable, parseJson } from "../support/json.ts";
import { stampOf } from "../support/stamps.ts";
import { decode, encode } from "../support/text.ts";
import { logPath, OWNER_ONLY_FILE, sessionDirectory } from "./locations.ts";
import { scanLog } from "./log.ts";
import { loadEvents } from "./outline.ts";
import type { Installation } from "./session.ts";
import { type SessionState, sessionState } from "./state.ts";

// The index holds each session's folded state and how much of its log that covers. It is derived:
// whoever lists sessions brings it up to date, and a turn never touches it.

const INDEX_VERSION = 1;

/** Saving an entry costs about as much as reading this much of a log. */
const BYTES_WORTH_AN_ENTRY = 100;
/** From this much unread log up, its outline is the shorter way. */
const LONG_LOG_BYTES = 4 << 20;

interface Entry {
  size: number;
  end: number;
  state: SessionState;
}

interface Index {
  entries: Map<string, Entry>;
  /** Of the file that it was read from or saved to. */
  stamp: number;
  /** How much of the logs it covers that the file does not. */
  unsavedBytes: number;
}

/** A server is asked for the list every second or two. */
const lastSeen = new WeakMap<Host, Index>();

export function indexPath(home: string): string {
  return `${home}/session-index.json`;
}

async function storedIds({ host, home }: Installation): Promise<string[]> {
  const entries = (await host.files.list(`${home}/sessions`)) ?? [];
  return entries.filter(({ kind }) => kind === "directory").map(({ name }) => name);
}

export function noSuchSession(name: string): TillerError {
  return new TillerError("not_found", `There is no session ${name}. See \`tiller session list\`.`);
}

/** The id of the stored session that `prefix` names. `candidates` lists those that a mere prefix may stand for. */
export async function resolveId(
  installation: Installation,
  prefix: string,
  candidates = (): Promise<string[]> => storedIds(installation),
): Promise<string> {
  const wanted = prefix.trim().toLowerCase();
  if (/^\w+$/.test(wanted) && (await installation.host.files.info(logPath(installation.home, wanted)))) return wanted;
  const matches = wanted ? (await candidates()).filter((id) => id.startsWith(wanted)) : [];
  const [match] = matches;
  if (!match) throw noSuchSession(prefix);
  if (matches.length === 1) return match;
  throw new TillerError("conflict", `${prefix} could be ${matches.slice(0, 5).join(" or ")}. Give more of the id.`);
}

const isEntry = (entry: unknown): boolean =>
  isTable(entry) && Number.isInteger(entry.size) && Number.isInteger(entry.end) && isTable(entry.state);

async function readIndex({ host, home }: Installation): Promise<Index> {
  const stamp = stampOf(await host.files.info(indexPath(home)));
  const known = lastSeen.get(host);
  if (stamp !== 0 && known?.stamp === stamp) return known;
  const bytes = await host.files.read(indexPath(home));
  const file = bytes && parseJson(decode(bytes));
  const sessions = isTable(file) && file.version === INDEX_VERSION && isTable(file.sessions) ? file.sessions : {};
  const entries = Object.entries(sessions).filter(([, entry]) => isEntry(entry)) as [string, Entry][];
  return { entries: new Map(entries), stamp, unsavedBytes: 0 };
}

async function saveIndex({ host, home }: Installation, index: Index): Promise<void> {
  const bytes = encode(JSON.stringify({ version: INDEX_VERSION, sessions: Object.fromEntries(index.entries) }));
  try {
    await host.files.write(indexPath(home), bytes, OWNER_ONLY_FILE);
    Object.assign(index, { stamp: stampOf(await host.files.info(indexPath(home))), unsavedBytes: 0 });
  } catch (error) {
    // Listing must work on a full or read-only disk, where the index is simply built again next time.
    if (!cannotStore(error)) throw error;
  }
}

async function catchUp({ host, home }: Installation, id: string, size: number, known?: Entry): Promise<Entry> {
  const path = logPath(home, id);
  const from = known && known.size < size ? known : undefined;
  try {
    if (size - (from?.end ?? 0) < LONG_LOG_BYTES) {
      const state = from ? structuredClone(from.state) : sessionState.initial();
      const { end } = await scanLog(host.files, path, from?.end ?? 0, (event) => sessionState.apply(state, event));
      return { size, end, state };
    }
    const state = sessionState.initial();
    const { events, scan } = await loadEvents(host.files, sessionDirectory(home, id), path);
    for (const event of events) sessionState.apply(state, event);
    return { size, end: scan.end, state };
  } catch (error) {
    // One log from a newer Tiller must not hide the others.
    if (!(error instanceof TillerError)) throw error;
    return { size: 0, end: 0, state: { ...sessionState.initial(), title: error.message } };
  }
}

/** Every stored session's state, the most recently used first. */
export async function storedStates(installation: Installation): Promise<[string, SessionState][]> {
  const { host, home } = installation;
  const before = await readIndex(installation);
  const index: Index = { ...before, entries: new Map() };
  const ids = await storedIds(installation);
  const logs = await host.files.infos(ids.map((id) => logPath(home, id)));
  for (const [at, id] of ids.entries()) {
    const [size, known] = [logs[at]?.size, before.entries.get(id)];
    if (size === undefined) continue;
    index.entries.set(id, size === known?.size ? known : await catchUp(installation, id, size, known));
    index.unsavedBytes += Math.abs(size - (known?.size ?? 0));
  }
  // A deleted session's title must not stay behind.
  const anyDeleted = [...before.entries.keys()].some((id) => !index.entries.has(id));
  if (anyDeleted || index.unsavedBytes > ids.length * BYTES_WORTH_AN_ENTRY) await saveIndex(installation, index);
  lastSeen.set(host, index);
  return Array.from(index.entries, ([id, { state }]): [string, SessionState] => [id, state]).sort(
    ([, a], [, b]) => b.updatedAt - a.updatedAt,
  );
}
