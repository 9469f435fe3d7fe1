import { topOf } from "../session/lineage.ts";
import type { Session } from "../session/session.ts";
import { mirroredPath } from "../support/paths.ts";

export function memoryPath(session: Session): string {
  const { home, workspace } = topOf(session);
  return `${home}/memory/${mirroredPath(workspace.root)}/.memory.json`;
}
