import * as z from "zod";
import { cannotStore, TillerError } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";
import { decode, encode } from "../support/text.ts";
import { logPath, OWNER_ONLY_FILE } from "./locations.ts";
import { scanLog } from "./log.ts";
import type { Installation } from "./session.ts";
import { type SessionState, sessionState } from "./state.ts";

// The index holds each session's folded state and how much of its log that covers. It is derived:
// whoever lists sessions brings it up to date, and a turn never touches it.

const INDEX_VERSION = 1;

const indexFile = z.object({
  version: z.literal(INDEX_VERSION),
  sessions: z.record(z.string(), z.object({ size: z.int(), end: z.int(), state: z.custom<SessionState>(Boolean) })),
});
type Index = z.infer<typeof indexFile>["sessions"];

export function indexPath(home: string): string {
  return `${home}/session-index.json`;
}

async function storedIds({ host, home }: Installation): Promise<string[]> {
  const entries = (await host.files.list(`${home}/sessions`)) ?? [];
  return entries.filter(({ kind }) => kind === "directory").map(({ name }) => name);
}

/** The id of the stored session that `prefix` names. */
export async function resolveId(installation: Installation, prefix: string): Promise<string> {
  const wanted = prefix.trim().toLowerCase();
  if (/^\w+$/.test(wanted) && (await installation.host.files.info(logPath(installation.home, wanted)))) return wanted;
  const matches = wanted ? (await storedIds(installation)).filter((id) => id.startsWith(wanted)) : [];
  const [match] = matches;
  if (!match) throw new TillerError("not_found", `There is no session ${prefix}. See \`tiller session list\`.`);
  if (matches.length === 1) return match;
  throw new TillerError("usage", `${prefix} could be ${matches.slice(0, 5).join(" or ")}. Give more of the id.`);
}

async function readIndex({ host, home }: Installation): Promise<Index> {
  const bytes = await host.files.read(indexPath(home));
  return (bytes && indexFile.safeParse(parseJson(decode(bytes))).data?.sessions) ?? {};
}

async function catchUp(
  { host, home }: Installation,
  id: string,
  known: Index[string] | undefined,
): Promise<typeof known> {
  const path = logPath(home, id);
  const size = (await host.files.info(path))?.size;
  if (size === undefined || size === known?.size) return size === undefined ? undefined : known;
  const { end: start, state } = known && known.size < size ? known : { end: 0, state: sessionState.initial() };
  try {
    const { end } = await scanLog(host.files, path, start, (event) => sessionState.apply(state, event));
    return { size, end, state };
  } catch (error) {
    // One log from a newer Tiller must not hide the others.
    if (!(error instanceof TillerError)) throw error;
    return { size: 0, end: 0, state: { ...sessionState.initial(), title: error.message } };
  }
}

/** Every stored session's state, the most recently used first. */
export async function storedStates(installation: Installation): Promise<[string, SessionState][]> {
  const before = await readIndex(installation);
  const sessions: Index = {};
  for (const id of await storedIds(installation)) {
    const entry = await catchUp(installation, id, before[id]);
    if (entry) sessions[id] = entry;
  }
  if (Object.keys({ ...before, ...sessions }).some((id) => before[id] !== sessions[id])) {
    const bytes = encode(JSON.stringify({ version: INDEX_VERSION, sessions }));
    await installation.host.files.write(indexPath(installation.home), bytes, OWNER_ONLY_FILE).catch((error) => {
      // Listing must work on a full or read-only disk, where the index is simply built again next time.
      if (!cannotStore(error)) throw error;
    });
  }
  return Object.entries(sessions)
    .map(([id, { state }]): [string, SessionState] => [id, state])
    .sort(([, a], [, b]) => b.updatedAt - a.updatedAt);
}
