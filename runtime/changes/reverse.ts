import type { Edit, Part, Reversal } from "../protocol/changes.ts";
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { sessionState } from "../session/state.ts";
import { explanationOf, messageOf, TillerError } from "../support/errors.ts";
import { randomId } from "../support/ids.ts";
import { ancestorsOf } from "../support/paths.ts";
import { encode } from "../support/text.ts";
import { announce } from "./attribution.ts";
import type { Contents } from "./contents.ts";
import { changeHistory } from "./history.ts";
import { note } from "./journal.ts";
import { Plan } from "./plan.ts";
import { rewritesDirectory, unmarkRewrite } from "./recover.ts";
import { finishRestore } from "./rewind.ts";
import { rewrite, rollBack } from "./rewrite.ts";
import { type Store, storeOf } from "./store.ts";
import { contentIds, type Move, shownPath } from "./versions.ts";

export interface Step {
  /** From what the path is expected to hold to what it should. */
  move: Move;
  /** What this takes back or brings back. */
  parts: Part[];
}

export interface Intent {
  steps: Step[];
  contents: Contents;
  /** The undo that this reverses. */
  redoes?: string;
  /** The turn to whose start the conversation goes back with the files. */
  rewinds?: number | undefined;
  notes: string[];
  /** Reasons to ask first. */
  questions: string[];
}

export interface ReversalOptions {
  confirm?: boolean | undefined;
  preview?: boolean | undefined;
  skipConflicts?: boolean | undefined;
}

/** With `skipConflicts`, a file is either reversed in every step or left out of them all. */
async function planSteps(
  session: Session,
  { steps: wanted, contents }: Intent,
  skipConflicts: boolean | undefined,
): Promise<{ steps: Step[]; edits: Edit[]; conflicts: Map<string, string> }> {
  const conflicts = new Map<string, string>();
  for (let steps = wanted; ; ) {
    const plan = new Plan(session, contents);
    for (const { move } of steps) await plan.add(move);
    const edits = await plan.finish();
    for (const [path, reason] of plan.conflicts) conflicts.set(path, reason);
    if (plan.conflicts.size === 0 || !skipConflicts) return { steps, edits, conflicts };
    steps = steps.filter(({ move }) => !conflicts.has(move.path) && !conflicts.has(move.from ?? ""));
  }
}

function filesIn(root: string, edits: readonly Edit[]): string[] {
  const holders = new Set(edits.flatMap(({ path }) => [...ancestorsOf(path)]));
  return edits
    .filter(({ path, before, after }) => !holders.has(path) || (before && after))
    .map(({ path }) => shownPath(root, path))
    .sort();
}

/** The mark lets any session in this workspace find a rewrite whose process died. */
async function markRewrite({ host: { files }, home, id, workspace }: Session): Promise<void> {
  await files.makeDirectory(rewritesDirectory(home), OWNER_ONLY_FOLDER);
  await files.write(`${rewritesDirectory(home)}/${id}`, encode(workspace.root), OWNER_ONLY_FILE);
}

async function giveUp(store: Store, contents: Contents, edits: Edit[], cause: unknown): Promise<TillerError> {
  const { session } = store;
  try {
    await rollBack(session, contents, edits);
    await settle(session, edits);
  } catch (error) {
    store.leftOpen = true;
    const message = `Stopped part way: ${explanationOf(error)}\nOnce that is dealt with, \`tiller changes\` puts every file back as it was.`;
    return new TillerError("failed", message, { cause });
  }
  await unmarkRewrite(session);
  const message = `Stopped, and put every file back as it was: ${messageOf(cause)}. Try again once that is dealt with.`;
  return new TillerError("failed", message, { cause });
}

/** The log's record is the moment it happens: a crash before that is rolled back by the next session in the workspace. */
export async function rewriteWhole(
  store: Store,
  contents: Contents,
  edits: Edit[],
  record: (batch: string) => Promise<unknown>,
): Promise<void> {
  const { session } = store;
  const batch = randomId(6);
  await contents.save(store, edits);
  await markRewrite(session);
  try {
    await note(session, { type: "rewrite", batch, edits });
    await rewrite(session, contents, edits);
    await record(batch);
  } catch (cause) {
    if (session.view(changeHistory).lastBatch !== batch) throw await giveUp(store, contents, edits, cause);
    // It has happened, and only the journal is behind.
    store.leftOpen = true;
  }
  await unmarkRewrite(session);
}

function settle(session: Session, edits: Edit[]): Promise<void> {
  return note(session, { type: "settled", at: session.host.clock.now(), kept: contentIds(edits) });
}

async function carryOut(store: Store, intent: Intent, steps: Step[], edits: Edit[], files: string[]): Promise<void> {
  const { session } = store;
  const { contents, redoes, rewinds } = intent;
  const parts = [...new Set(steps.flatMap((step) => step.parts))];
  await rewriteWhole(store, contents, edits, async (batch) => {
    await session.record({ type: "changes_reversed", batch, redoes, rewinds, parts, edits, files });
    await finishRestore(session);
    await settle(session, edits);
    await announce(store, edits);
  });
}

async function attempt(store: Store, intent: Intent, options: ReversalOptions): Promise<Reversal> {
  const { root } = store.session.workspace;
  const { steps, edits, conflicts } = await planSteps(store.session, intent, options.skipConflicts);
  const files = filesIn(root, edits);
  const reply = (outcome: Reversal["outcome"], questions: string[] = []): Reversal => ({
    outcome,
    files,
    conflicts: Array.from(conflicts, ([path, reason]) => ({ path: shownPath(root, path), reason })),
    notes: [...questions, ...intent.notes],
  });
  if (conflicts.size > 0 && (!options.skipConflicts || steps.length === 0)) return reply("conflict");
  if (steps.length === 0) return reply("nothing");
  if (options.preview) return reply("previewed", intent.questions);
  if (intent.questions.length > 0 && edits.length > 0 && !options.confirm) {
    return reply("needs_confirmation", intent.questions);
  }
  await carryOut(store, intent, steps, edits, files);
  return reply("applied");
}

export function refuseDuringTurn(session: Session): void {
  if (session.view(sessionState).running) {
    throw new TillerError("busy", "A turn is running in this session. Wait for it or interrupt it, then try again.");
  }
}

/** Does all of what `decide` asks for, or none of it. */
export function reverse(
  session: Session,
  options: ReversalOptions,
  decide: (store: Store) => Promise<Intent>,
): Promise<Reversal> {
  refuseDuringTurn(session);
  const store = storeOf(session);
  const reversal = store.urgently(async () => {
    await store.catchUp();
    return store.exclusively(async () => {
      refuseDuringTurn(session);
      return attempt(store, await decide(store), options);
    });
  });
  store.reversing = Promise.allSettled([store.reversing, reversal]);
  return store.watch(reversal);
}
