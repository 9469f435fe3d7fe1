import type { Agent } from "../protocol/team.ts";
import type { Session } from "../session/session.ts";
import { tellModel } from "../session/tell.ts";
import { messageOf } from "../support/errors.ts";
import { listed } from "../support/text.ts";
import { isActive, isUncollected, roster, updateAgent } from "./roster.ts";

async function settle(session: Session, id: string): Promise<Partial<Agent>> {
  try {
    const work = await (await import("./copy/harvest.ts")).harvest(session, id);
    return { state: "interrupted", reason: "Tiller ended before it did.", work };
  } catch (error) {
    return {
      state: "failed",
      reason: `Tiller ended before it did. Its copy was kept, being unreadable: ${messageOf(error)}`,
    };
  }
}

/** After a crash, keeps what the turn's agents had written and says where it waits. Nothing is merged or run again. */
export async function recoverAgents(session: Session, crashed: boolean): Promise<void> {
  let found = false;
  for (const agent of [...session.view(roster).values()].filter(isUncollected)) {
    const outcome = await settle(session, agent.id);
    if (!isActive(agent) && !outcome.work) continue;
    await updateAgent(session, agent.id, isActive(agent) ? outcome : { work: outcome.work });
    found = true;
  }
  if (!crashed && !found) return;
  const lines = [...session.view(roster).values()].flatMap(({ id, role, state, title, work }) =>
    work?.waiting.length ? [`${role} ${id} (${state}; ${title}): ${listed(work.waiting)}`] : [],
  );
  if (lines.length === 0) return;
  const text = `These sub-agents' changes are kept and not merged:\n${lines.join("\n")}`;
  await session.record({ type: "notice", level: "warning", text: `${text}\n/agents shows and merges them.` });
  await tellModel(session, "agents", `${text}\nagent_merge merges them.`);
}
