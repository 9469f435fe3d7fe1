import { mayBelongTo } from "@tiller/runtime/changes/id";
import type { ReviewedChange } from "@tiller/runtime/protocol/changes";
import { TillerError } from "@tiller/runtime/support/errors";
import type { Command } from "commander";
import type { CliContext } from "./command.ts";
import { targetSession } from "./target.ts";

export interface ReviewFlags {
  json?: boolean;
  session?: string;
}

export function addReviewOptions(command: Command): Command {
  return command.option("--session <id>", "this folder's last session by default").option("--json", "print JSON");
}

/** The session that was named, or that the change belongs to, wherever it ran. */
export async function sessionFor(context: CliContext, { session }: ReviewFlags, change?: string): Promise<string> {
  if (session || change === undefined) return targetSession(context, session);
  const { sessions } = await context.client.request({ type: "list_sessions" });
  const [owner, ...others] = sessions.filter(({ id }) => mayBelongTo(id, change));
  if (!owner) throw new TillerError("not_found", `No session has a change ${change}. List them with: tiller changes`);
  if (others.length === 0) return owner.id;
  const ids = [owner, ...others].map(({ id }) => id).join(", ");
  throw new TillerError("usage", `Change ${change} could belong to any of ${ids}. Name one with --session.`);
}

/** What a killed run was doing is recorded when its session is next opened, so that is done first. */
export async function settledChanges({ client }: CliContext, session: string): Promise<ReviewedChange[]> {
  const { changes, unsettled } = await client.send(session, { type: "changes" });
  if (!unsettled || (await client.send(session, { type: "status" })).live) return changes;
  await client.request({ type: "resume_session", id: session });
  return (await client.send(session, { type: "changes" })).changes;
}
