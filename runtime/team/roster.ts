import type { Agent, Work } from "../protocol/team.ts";
import type { Fold, Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";

export function afterMerging(work: Work, paths: readonly string[]): Work {
  const done = new Set(paths);
  const left = (some: string[]): string[] => some.filter((path) => !done.has(path));
  return { merged: [...work.merged, ...done], waiting: left(work.waiting), ignored: left(work.ignored), conflicts: [] };
}

export const roster: Fold<Map<string, Agent>> = {
  initial: () => new Map(),
  apply(agents, event) {
    if (event.type === "agent_updated") agents.set(event.agent.id, event.agent);
    if (event.type !== "changes_recorded") return;
    // A merge counts from this record on, even if a crash comes before the agent's own update.
    const agent = agents.get(event.changes[0]?.cause.agent ?? "");
    if (!agent?.work) return;
    const written = new Set(event.changes.flatMap(({ path, from }) => [path, from]));
    const paths = [...agent.work.waiting, ...agent.work.ignored].filter((path) => written.has(path));
    agents.set(agent.id, { ...agent, work: afterMerging(agent.work, paths) });
  },
};

export const isActive = ({ state }: Agent): boolean => state === "queued" || state === "running";

/** Its work, if it did any, is still in its copy: it was killed, or a full disk kept the work from being stored. */
export const isUncollected = (agent: Agent): boolean => isActive(agent) || (agent.state === "failed" && !agent.work);

export function findAgent(session: Session, id: string): Agent {
  const agents = session.view(roster);
  const agent = agents.get(id.toLowerCase());
  if (agent) return agent;
  const known = agents.size > 0 ? `Its agents are a1 to a${agents.size}.` : "It has started none.";
  throw new TillerError("not_found", `This session has no agent ${id}. ${known}`);
}

export async function updateAgent(session: Session, id: string, changes: Partial<Agent>): Promise<Agent> {
  const agent = { ...findAgent(session, id), ...changes };
  await session.record({ type: "agent_updated", agent });
  return agent;
}
