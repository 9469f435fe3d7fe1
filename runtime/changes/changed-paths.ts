import type { Session } from "../session/session.ts";
import { changeHistory, isUndone } from "./history.ts";
import { netPaths } from "./net.ts";

/** The files that this session has changed, leaving out changes that were undone whole. */
export function changedPaths(session: Session): string[] {
  const tracked = [...session.view(changeHistory).changes.values()];
  const standing = tracked.filter((change) => !isUndone(change));
  return netPaths(standing.map(({ change }) => change));
}
