import { topOf } from "../session/lineage.ts";
import type { Session } from "../session/session.ts";
import { mirroredPath } from "../support/paths.ts";

/** Holds its log and its finished work. */
export function agentDirectory({ directory }: Session, id: string): string {
  return `${directory}/children/${id}`;
}

/** Beside the worktrees, since those are the only workspaces that policy allows in Tiller's own folder. */
export function copiesDirectory(home: string, session: string): string {
  return `${home}/worktrees/agents-${session}`;
}

export function researchPath(session: Session): string {
  return `${session.home}/research/${mirroredPath(topOf(session).workspace.root)}/.research.json`;
}

/** Later ones win. */
export function roleFolders({ host, home, workspace }: Session): { path: string; project: boolean }[] {
  const own = [`${host.system.homeDirectory}/.claude/agents`, `${home}/agents`];
  const project = [`${workspace.root}/.claude/agents`, `${workspace.root}/.tiller/agents`];
  return [...new Set([...own, ...project])].map((path) => ({ path, project: !own.includes(path) }));
}
