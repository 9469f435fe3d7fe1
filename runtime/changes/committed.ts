import type { RecordedChange } from "../protocol/changes.ts";
import { runGit } from "../session/run-git.ts";
import type { Session } from "../session/session.ts";
import { ignoring } from "../support/errors.ts";
import { changeHistory } from "./history.ts";

/** The changes that only put a file back as it was committed when their turn began, and so hold nobody's new work. */
export async function backToCommitted(session: Session, changes: readonly RecordedChange[]): Promise<Set<string>> {
  const heads = new Map(session.view(changeHistory).turns.map(({ turn, head }) => [turn, head]));
  const asked = changes.filter(({ turn, path, after }) => heads.get(turn) && after && !/^\/|[\r\n]/.test(path));
  if (asked.length === 0 || !session.host.grants.run) return new Set();
  const answer = await runGit(session.host, session.workspace, {
    args: ["cat-file", "--batch-check=%(objectname)"],
    input: asked.map(({ turn, path }) => `${heads.get(turn)}:${path}\n`).join(""),
  }).catch(ignoring("ENOENT"));
  const ids = answer?.stdout.split("\n") ?? [];
  return new Set(asked.filter(({ after }, index) => after?.id && after.id === ids[index]).map(({ id }) => id));
}
