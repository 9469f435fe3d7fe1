import { changesFiles } from "../modes/rules.ts";
import type { Work } from "../protocol/team.ts";
import type { Session } from "../session/session.ts";
import { listed, plural } from "../support/text.ts";
import { type ToolContext, ToolError, type ToolOutput } from "../tools/tool.ts";
import { diffWork, mergeWork } from "./merge.ts";
import { findRole, modelTagged } from "./roles.ts";
import { hasFinished, runAgent } from "./run.ts";
import type { Assignment } from "./tools.ts";

function requireWritingMode({ config: { mode } }: Session, remedy: string): void {
  if (!changesFiles(mode)) throw new ToolError("read_only", `The ${mode} mode is read-only. ${remedy}`);
}

/** With the patch of what the model must decide on or carry over itself. */
async function describeWork(
  session: Session,
  id: string,
  { merged, waiting, ignored, conflicts }: Work,
): Promise<string[]> {
  const clashing = new Set(conflicts.map(({ path }) => path));
  const shown = clashing.size > 0 ? waiting.filter((path) => clashing.has(path)) : waiting;
  return [
    merged.length > 0 && `Merged into your files: ${listed(merged)}.`,
    merged.length + waiting.length + ignored.length === 0 && "It changed no files.",
    conflicts.length > 0 &&
      `Conflict, so nothing was merged: ${listed(conflicts.map(({ path, reason }) => `${path} (${reason})`))}. ` +
        "Merge the other files by name, and carry the patch below over yourself.",
    waiting.length > 0 &&
      `Not merged: ${listed(waiting)}. To merge: agent_merge with id ${id}, and \`files\` for only some.`,
    ignored.length > 0 &&
      `Ignored by git, so merged only if you name them to agent_merge (id ${id}): ${listed(ignored)}.`,
    await diffWork(session, id, shown),
  ].filter((line): line is string => Boolean(line));
}

function summaryOf({ merged, waiting, conflicts }: Work): string {
  if (conflicts.length > 0) return plural(conflicts.length, "conflict");
  return waiting.length > 0 ? `${plural(waiting.length, "file")} waiting` : `${plural(merged.length, "file")} merged`;
}

export async function delegate(
  { task, role: named, accept, hold, tag }: Assignment,
  context: ToolContext,
): Promise<ToolOutput> {
  const { session, callId } = context;
  const role = await findRole(session, named || (changesFiles(session.config.mode) ? "coder" : "researcher"));
  if (role.writes) requireWritingMode(session, "Use scout, researcher or reviewer.");
  else if (accept) throw new ToolError("read_only", `The role ${role.name} changes nothing, so leave \`accept\` out.`);
  const model = tag ? modelTagged(session.config, tag) : undefined;
  const { agent, text } = await runAgent(context, { role, task, callId, model, accept, hold });
  const { id, state, reason, work } = agent;
  const lines = [
    [`${role.name} ${id}: ${state}.`, reason, accept && hasFinished(agent) && "The acceptance command passed."]
      .filter(Boolean)
      .join(" "),
    text.trim(),
    ...(work ? await describeWork(session, id, work) : []),
  ];
  return {
    text: lines.filter(Boolean).join("\n\n"),
    isError: !hasFinished(agent) || Boolean(work?.conflicts.length),
    details: { summary: [`${id} ${state.replace("_", " ")}`, work && summaryOf(work)].filter(Boolean).join(", ") },
  };
}

export async function mergeHeld(
  id: string,
  files: string[] | undefined,
  { session, callId }: ToolContext,
): Promise<ToolOutput> {
  requireWritingMode(session, "Nothing was merged.");
  const work = await mergeWork(session, id, files, callId);
  const lines = await describeWork(session, id.toLowerCase(), work);
  return { text: lines.join("\n\n"), isError: work.conflicts.length > 0, details: { summary: summaryOf(work) } };
}
