import type { Edit } from "../protocol/changes.ts";
import type { Session } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { ancestorsOf, nameOf, parentOf } from "../support/paths.ts";
import { changeTime } from "../support/stamps.ts";
import type { Call } from "./journal.ts";
import { fromLines, toLine } from "./json-lines.ts";
import type { Store } from "./store.ts";
import { hasContent, sameVersion } from "./versions.ts";

// Two snapshots show what changed while a command ran, not who changed it. Other sessions say what was theirs in a
// shared file, one a day. The user says nothing, so where a change could be theirs, undo asks first.

export const DAY_MS = 86_400_000;
/** After a command this long, even a file that it names may hold a save of the user's. */
const LONG_MS = 500;
const DAYS_KEPT = 7;

export interface Attributed extends Edit {
  doubtful?: boolean | undefined;
}

/** What is known of a command that ended. */
export interface Run {
  ms: number;
  endedAt: number;
  /** The paths that it writes by itself and at once, leaving no time for a save. */
  own: readonly string[];
}

interface Activity {
  session: string;
  /** Set for a command. */
  startedAt?: number | undefined;
  edits: Attributed[];
}

type Command = NonNullable<Call["command"]>;

const dayOf = (at: number): number => Math.floor(at / DAY_MS);
const fileOf = (store: Store, day: number): string => `${store.directory}/activity/${day}`;

export async function activityPosition(store: Store, at: number): Promise<number> {
  return (await store.session.host.files.info(fileOf(store, dayOf(at))))?.size ?? 0;
}

export async function announce(store: Store, edits: Attributed[], command?: Command): Promise<void> {
  const { id, host } = store.session;
  const activity: Activity = { session: id, startedAt: command?.startedAt, edits };
  await host.files.append(fileOf(store, dayOf(host.clock.now())), toLine(activity));
}

export async function forgetOldActivity(store: Store): Promise<void> {
  const { files, clock } = store.session.host;
  for (const { name } of (await files.list(`${store.directory}/activity`)) ?? []) {
    if (Number(name) < dayOf(clock.now()) - DAYS_KEPT) await files.remove(fileOf(store, Number(name)));
  }
}

async function* othersSince(store: Store, { startedAt, activity }: Command): AsyncGenerator<Activity> {
  const { files, clock } = store.session.host;
  for (let day = dayOf(startedAt), start = activity; day <= dayOf(clock.now()); day++, start = 0) {
    const size = (await files.info(fileOf(store, day)))?.size ?? 0;
    if (size <= start) continue;
    for (const line of fromLines<Activity>(await files.readRange(fileOf(store, day), start, size - start))) {
      if (line.session !== store.session.id) yield line;
    }
  }
}

/** Tells whether the command's text names a path, or a folder that came or went with it. */
function namesIn(text: string, changed: ReadonlyMap<string, Edit>): (path: string) => boolean {
  const words = new Set(text.split(/[\s;&|<>()'"=]+/).map((word) => word.replace(/^(?:\.{0,2}\/)+|\/$/g, "")));
  const names = new Set([...words].map(nameOf));
  const isSpelled = (path: string): boolean =>
    [...ancestorsOf(path), ""].some((above) => words.has(path.slice(above.length + 1)));
  // `cp src/a lib` names lib/a in two pieces.
  const isNamed = (path: string): boolean =>
    names.has(nameOf(path))
      ? isSpelled(path) || isSpelled(parentOf(path))
      : nameOf(path).includes(" ") && text.includes(nameOf(path));
  return (path) => isNamed(path) || [...ancestorsOf(path)].some((above) => changed.has(above) && isNamed(above));
}

/** Leaves out the files that were saved since `time`, as one can be while the first snapshot is taken. */
export async function unchangedSince({ host }: Session, paths: readonly string[], time: number): Promise<string[]> {
  const unchanged: string[] = [];
  for (const path of paths) {
    const info = await unlessUnreachable(host.files.info(path));
    if (!info || changeTime(info) <= time) unchanged.push(path);
  }
  return unchanged;
}

/** Takes out what other sessions did during the command, and marks what the user may have done. */
export async function attribute(
  store: Store,
  command: Command,
  found: Edit[],
  ran: Run | undefined,
): Promise<Attributed[]> {
  const edits = new Map<string, Attributed>(found.map((edit) => [edit.path, edit]));
  const named = namesIn(command.text, edits);

  for await (const other of othersSince(store, command)) {
    for (const theirs of other.edits) {
      const ours = edits.get(theirs.path);
      if (!ours) continue;
      // Another command's claim is as much a guess as this one's. It yields if it is the weaker guess.
      const { startedAt } = other;
      const weaker = startedAt && (named(ours.path) || (theirs.doubtful && startedAt < command.startedAt));
      if (!weaker && sameVersion(ours.before, theirs.before)) ours.before = theirs.after;
      else if (!weaker && sameVersion(ours.after, theirs.after)) ours.after = theirs.before;
      else ours.doubtful = true;
    }
  }

  const own = [...edits.values()].filter(({ before, after }) => !sameVersion(before, after));
  const isBrief = ran && ran.ms < LONG_MS;
  const written = new Set(ran?.own);
  const isWritten = (path: string): boolean => [path, ...ancestorsOf(path)].some((above) => written.has(above));
  const claimed = isBrief ? own.map(({ path }) => path).filter((path) => named(path) && isWritten(path)) : [];
  const certain = new Set(await unchangedSince(store.session, claimed, ran?.endedAt ?? 0));
  // Undoing a rename takes no content away.
  const removed = new Set(own.flatMap(({ before, after }) => (before && !after ? before.id : [])));
  for (const edit of own) {
    const { path, before, after } = edit;
    const bringsContent = hasContent(after) && (before ? after.id !== before.id : !removed.has(after.id));
    if (!isBrief || (bringsContent && !certain.has(path))) edit.doubtful = true;
  }
  return own;
}
