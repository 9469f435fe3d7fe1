import { conversation } from "../agent/conversation.ts";
import type { Seams, Turn } from "../agent/loop.ts";
import type { Prompt } from "../agent/task.ts";
import type { Session } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { placesOf } from "./places.ts";

// All of skills, commands and hooks that is loaded when there are none.

async function hasSkills(session: Session): Promise<boolean> {
  for (const { path, project } of placesOf(session, "skills"))
    if ((!project || session.loaded.trusted) && (await unlessUnreachable(session.host.files.info(path)))) return true;
  return false;
}

/** Lists the skills, and attaches the hooks that follow a turn. */
export async function briefExtensions(turn: Turn): Promise<Seams> {
  const { session } = turn;
  if (session.view(conversation).told.has("skills") || (await hasSkills(session)))
    await (await import("./skills/catalog.ts")).introduceSkills(session);
  if (!Object.values(session.config.hooks).some(Array.isArray)) return {};
  return (await import("./hooks/turn.ts")).attachHooks(turn);
}

/**
 * What the model gets for the user's words. Throws if a hook refuses them or their command cannot be used.
 * A sub-agent's task is written by a model, which must not be able to call a command.
 */
export async function receivePrompt(turn: Turn, prompt: Prompt): Promise<Prompt> {
  const { session } = turn;
  if (session.origin) return prompt;
  try {
    if (session.config.hooks.UserPromptSubmit?.length)
      await (await import("./hooks/turn.ts")).screenPrompt(turn, prompt.text);
    return prompt.text.startsWith("/") ? await (await import("./commands/expand.ts")).expand(turn, prompt) : prompt;
  } catch (error) {
    if (prompt.queued && !turn.signal.aborted) await session.record({ type: "input_withdrawn", id: prompt.queued });
    throw error;
  }
}
