import { redactorFor } from "../policy/redact.ts";
import type { Change, Edit } from "../protocol/changes.ts";
import { readHead } from "../session/git.ts";
import { warnOnce } from "../session/notices.ts";
import type { Session } from "../session/session.ts";
import { sessionState } from "../session/state.ts";
import { unlessAborted } from "../support/abort.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { randomId } from "../support/ids.ts";
import type { Release } from "../support/lock.ts";
import { ancestorsOf, childOf, nameOf, parentOf } from "../support/paths.ts";
import { oneLine } from "../support/text.ts";
import type { CommandAccess, Effect, PreparedCall } from "../tools/tool.ts";
import { activityPosition, unchangedSince } from "./attribution.ts";
import { collectIfDue } from "./collect.ts";
import { lockFiles } from "./file-locks.ts";
import { foldersOf } from "./folders.ts";
import { type Call, note, TEMPORARY } from "./journal.ts";
import { recordCall } from "./record.ts";
import { nameSkipped } from "./skipped.ts";
import { Snapshots, takeAll } from "./snapshot.ts";
import { type Store, storeOf } from "./store.ts";
import type { TreeSpec } from "./tree.ts";

const TITLE_WIDTH = 120;
/** What the user saves during a snapshot this slow must not be put down to the command, so it is taken again. */
const SLOW_SNAPSHOT_MS = 500;

/** The first snapshot has been taken; `finish` takes the second. */
interface Bracket {
  all: Snapshots[];
  command?: Call["command"];
  finish(): Promise<Edit[]>;
}

/** The entries that the effects change. A write follows a link, and a replacement takes the link itself. */
async function targetsOf({ host: { files } }: Session, effects: readonly Effect[]): Promise<string[]> {
  const targets: string[] = [];
  for (const effect of effects) {
    if (effect.kind === "write") targets.push(await files.realPath(effect.path));
    if (effect.kind === "replace")
      targets.push(childOf(await files.realPath(parentOf(effect.path)), nameOf(effect.path)));
  }
  return targets;
}

/** Covers an entry, from the first folder that would be made for it. */
async function treeFor({ host: { files } }: Session, target: string): Promise<TreeSpec> {
  let root = target;
  for (const folder of ancestorsOf(target)) {
    if (await files.info(folder)) break;
    root = folder;
  }
  return { key: TEMPORARY + root, root, shape: "path", target };
}

async function openPaths(store: Store, targets: readonly string[]): Promise<Bracket> {
  const specs = new Map<string, TreeSpec>();
  for (const target of targets) {
    const spec = await treeFor(store.session, target);
    specs.set(spec.key, spec);
  }
  const all = Array.from(specs.values(), (spec) => new Snapshots(store, spec));
  const take = (): Promise<Edit[]> => takeAll(all, store.pacer(true));
  await take();
  return { all, finish: take };
}

async function openFolders(store: Store, text: string, signal: AbortSignal): Promise<Bracket> {
  const { clock } = store.session.host;
  const folders = foldersOf(store.session);
  folders.inUse = true;
  const all = await folders.current();
  const take = (): Promise<Edit[]> => store.urgently(() => folders.take(all));
  const takeFirst = async (): Promise<NonNullable<Call["command"]>> => {
    const startedAt = clock.now();
    const activity = await activityPosition(store, startedAt);
    await take();
    return { text, startedAt, activity };
  };
  const attempt = await takeFirst();
  // Once interrupted, a further snapshot could fall in the middle of the next command.
  signal.throwIfAborted();
  const command = clock.now() - attempt.startedAt < SLOW_SNAPSHOT_MS ? attempt : await takeFirst();
  return { all, command, finish: take };
}

/** A named file is covered by itself too, since the folders' snapshots may skip it. */
async function open(
  store: Store,
  targets: readonly string[],
  text: string | undefined,
  signal: AbortSignal,
): Promise<Bracket> {
  if (text === undefined) return openPaths(store, targets);
  const folders = await openFolders(store, text, signal);
  if (targets.length === 0) return folders;
  const paths = await openPaths(store, targets);
  const finish = async (): Promise<Edit[]> => [...(await folders.finish()), ...(await paths.finish())];
  return { ...folders, all: [...folders.all, ...paths.all], finish };
}

async function begin(
  store: Store,
  call: PreparedCall,
  locks: Release[],
  signal: AbortSignal,
): Promise<[Call, Bracket]> {
  const { session } = store;
  const { redact } = await redactorFor(session);
  // Like a command, a local MCP server may write anywhere.
  const text =
    call.effects.find((effect) => effect.kind === "command")?.command ??
    call.effects.find((effect) => effect.kind === "mcp")?.tool;
  try {
    await store.reversing;
    await store.catchUp();
    const targets = await targetsOf(session, call.effects);
    await lockFiles(store, targets, locks, signal);
    const opening = open(store, targets, text && redact(text), signal);
    const opened = await unlessAborted(opening, signal);
    const intent: Call = {
      type: "call",
      batch: randomId(6),
      turn: session.view(sessionState).turn,
      cause: { tool: call.tool.name, title: oneLine(redact(call.title), TITLE_WIDTH), callId: call.id },
      trees: opened.all.map(({ tree }) => tree.spec),
      command: opened.command,
    };
    await note(session, intent);
    return [intent, opened];
  } catch (cause) {
    signal.throwIfAborted();
    const message = `Not run, because no checkpoint could be taken first: ${messageOf(cause)}`;
    throw new TillerError("failed", `${message}\nCheck that ${store.directory} is writable and has room.`, { cause });
  }
}

async function tidy(store: Store): Promise<void> {
  try {
    await store.watch(collectIfDue(store));
  } catch (error) {
    if (!store.closed) await warnOnce(store.session, `Could not clear old checkpoints: ${messageOf(error)}`);
  }
}

export async function bracket<T>(
  session: Session,
  call: PreparedCall,
  access: CommandAccess,
  run: () => Promise<T>,
  signal: AbortSignal,
): Promise<{ value: T; changes: Change[] }> {
  const store = storeOf(session);
  const locks: Release[] = [];
  try {
    return await runRecorded(store, await begin(store, call, locks, signal), access, run);
  } finally {
    for (const release of locks) await release();
  }
}

async function runRecorded<T>(
  store: Store,
  [intent, { all, command, finish }]: [Call, Bracket],
  { plainWrites = [] }: CommandAccess,
  run: () => Promise<T>,
): Promise<{ value: T; changes: Change[] }> {
  const { session } = store;
  const headNow = async (): Promise<string | undefined> =>
    command && (await readHead(session.host, session.workspace.root)).head;
  const headBefore = await headNow();
  const own = command ? await unchangedSince(session, plainWrites, command.startedAt) : [];
  const startedAt = performance.now();
  const [outcome] = await Promise.allSettled([run()]);
  const ran = { ms: performance.now() - startedAt, endedAt: session.host.clock.now(), own };

  let changes: Change[] = [];
  try {
    changes = await recordCall(store, intent, await finish(), ran);
  } catch (error) {
    store.leftOpen = true;
    const failure = `What ${intent.cause.title} changed could not be recorded for undo: ${messageOf(error)}`;
    await warnOnce(session, `${failure}\nTiller tries again before the next change or undo.`);
  }
  const head = await headNow();
  if (head && head !== headBefore) await session.record({ type: "head_moved", turn: intent.turn, head });
  await nameSkipped(
    session,
    all.map(({ tree }) => tree),
  );
  void tidy(store);
  if (outcome.status === "rejected") throw outcome.reason;
  return { value: outcome.value, changes };
}

export async function prepare(session: Session): Promise<void> {
  const store = storeOf(session);
  const folders = foldersOf(session);
  const all = await folders.current();
  if (folders.inUse || !session.host.grants.run) return;
  folders.inUse = true;
  try {
    await folders.take(all);
    await tidy(store);
  } catch (error) {
    if (!store.closed) throw error;
  }
}
