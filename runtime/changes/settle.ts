import type { Session } from "../session/session.ts";
import { messageOf } from "../support/errors.ts";
import { listed } from "../support/text.ts";
import { Contents } from "./contents.ts";
import { changeHistory } from "./history.ts";
import { type Call, type JournalLine, note, type Rewrite, replay } from "./journal.ts";
import { recordCall } from "./record.ts";
import { unmarkRewrite } from "./recover.ts";
import { finishRestore } from "./rewind.ts";
import { clearDrafts, rollBack } from "./rewrite.ts";
import { Snapshots, takeAll } from "./snapshot.ts";
import { type Store, storeOf } from "./store.ts";
import { contentIds } from "./versions.ts";

async function settleCall(store: Store, call: Call, earlier: JournalLine[]): Promise<string | undefined> {
  await clearDrafts(
    store.session.host.files,
    call.trees.flatMap(({ target }) => target ?? []),
  );
  const pause = store.pacer(true);
  const saved = replay(earlier);
  const all: Snapshots[] = [];
  for (const spec of call.trees) {
    const tree = saved.get(spec.key);
    if (!tree) throw new Error(`the snapshot of ${spec.root} is missing`);
    const snapshots = new Snapshots(store, spec);
    await snapshots.restore(tree, pause);
    all.push(snapshots);
  }
  const paths = (await recordCall(store, call, await takeAll(all, pause), "unseen")).map(({ path }) => path);
  if (paths.length === 0) return undefined;
  return `The record of ${call.cause.title} was cut short. What has changed since that began can be undone: ${listed(paths)}.`;
}

async function settleRewrite(store: Store, { edits }: Rewrite): Promise<string> {
  const { session } = store;
  const left = await store.exclusively(async () => rollBack(session, await Contents.load(store, edits), edits));
  await note(session, { type: "settled", at: session.host.clock.now(), kept: contentIds(edits) });
  await unmarkRewrite(session);
  const exception = left.length > 0 ? `, apart from these, which have changed since: ${listed(left)}` : "";
  return `An undo, a redo or a merge was cut short. The files are back as they were before it${exception}.`;
}

export async function settle(
  session: Session,
  intent: Call | Rewrite,
  earlier: JournalLine[],
): Promise<string | undefined> {
  const store = storeOf(session);
  const { lastBatch, changes } = session.view(changeHistory);
  if (lastBatch === intent.batch) {
    await finishRestore(session);
    const recorded = [...changes.values()].map(({ change }) => change);
    const edits = intent.type === "rewrite" ? intent.edits : recorded.filter(({ turn }) => turn === intent.turn);
    await note(session, { type: "settled", at: session.host.clock.now(), kept: contentIds(edits) });
    await unmarkRewrite(session);
    return undefined;
  }
  // A failure here must not lock the user out of the session. The next opening tries again.
  const text = await (intent.type === "call" ? settleCall(store, intent, earlier) : settleRewrite(store, intent)).catch(
    (error) =>
      `A change to files was cut short, and Tiller cannot tell how far it got: ${messageOf(error)}. Check them.`,
  );
  if (text) await session.record({ type: "notice", level: "warning", text });
  return text;
}
