import { conversation } from "../agent/conversation.ts";
import type { Seams, Turn } from "../agent/loop.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { researchPath, roleFolders } from "./places.ts";

/** Tells the model of custom roles, tags and cached research, and titles the session. Each loads only if set up. */
export async function briefTeam(turn: Turn, prompt: string): Promise<Seams> {
  const { session } = turn;
  if (session.origin) return {};
  const { config, host } = session;
  const { told } = session.view(conversation);
  const exists = async (path: string): Promise<boolean> => !!(await unlessUnreachable(host.files.info(path)));
  const hasRoles = (await Promise.all(roleFolders(session).map(({ path }) => exists(path)))).includes(true);
  if (hasRoles || told.has("roles") || Object.values(config.models).some(({ tags }) => tags?.length))
    await (await import("./roles.ts")).introduceRoles(session);
  if (!told.has("research") && (await exists(researchPath(session))))
    await (await import("./research-cache.ts")).offerResearch(session);
  return config.roles.title ? (await import("./title.ts")).titling(turn, prompt) : {};
}
