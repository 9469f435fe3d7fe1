import { NOT_RUN } from "../agent/conversation.ts";
import type { Turn } from "../agent/loop.ts";
import { trackChanges } from "../changes/track.ts";
import { watchEdit } from "../code/lsp/edits.ts";
import { authorize } from "../policy/authorize.ts";
import { redactorFor } from "../policy/redact.ts";
import type { Denial } from "../protocol/approvals.ts";
import type { Change } from "../protocol/changes.ts";
import type { Session } from "../session/session.ts";
import { rootHolding } from "../session/workspace.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { firstFew, oneLine } from "../support/text.ts";
import { capText } from "./cap.ts";
import { type Interceptor, interceptorsFor, type Track } from "./interceptors.ts";
import { noteNestedRules, requireNestedRules } from "./nested-rules.ts";
import { type CommandAccess, type PreparedCall, ToolError, type ToolOutput } from "./tool.ts";

export const DEFAULT_BUDGET = 16_000;
const TITLE_WIDTH = 300;
const MOST_CHANGES_NAMED = 20;

export type Finished = ToolOutput & { denial?: Denial };

export function failure(error: unknown): Finished {
  if (error instanceof ToolError) return { text: error.message, isError: true, seen: error.seen };
  if (error instanceof TillerError) return { text: error.message, isError: true };
  return { text: `The call failed: ${messageOf(error)}\nCheck its arguments, or try another way.`, isError: true };
}

export async function recordStart(
  session: Session,
  callId: string,
  tool: string,
  title: string,
  byUser?: boolean,
): Promise<void> {
  const { redact } = await redactorFor(session);
  await session.record({ type: "tool_started", callId, tool, title: oneLine(redact(title), TITLE_WIDTH), byUser });
}

/** Redacts, caps and logs an outcome, and returns it as the model will see it. */
export async function recordFinish(
  session: Session,
  callId: string,
  output: Finished,
  budget: number,
): Promise<Finished> {
  const { redact } = await redactorFor(session);
  const clean = <Fields extends object>(fields: Fields | undefined): Fields | undefined =>
    fields &&
    (Object.fromEntries(
      Object.entries(fields).map(([key, value]) => [key, typeof value === "string" ? redact(value) : value]),
    ) as Fields);
  const { images, seen, isError = false } = output;
  const text = await capText(session, redact(output.text), budget);
  const [details, denial] = [clean(output.details), clean(output.denial)];
  await session.record({ type: "tool_finished", callId, text, images, isError, details, seen, denial });
  return { ...output, text };
}

/** A command that failed or was cut short may still have changed files, which the model must not assume away. */
function withChanges(output: ToolOutput, changes: readonly Change[]): ToolOutput {
  if (!output.isError || changes.length === 0) return output;
  const named = changes.map(({ kind, path }) => `${kind} ${path}`);

  return { ...output, text: `${output.text}\nIt did change files: ${firstFew(named, MOST_CHANGES_NAMED).join(", ")}.` };
}

async function execute(
  { session, signal }: Turn,
  call: PreparedCall,
  access: CommandAccess,
  budget: number,
  interceptors: Interceptor[],
): Promise<Finished> {
  const { redact } = await redactorFor(session);
  const progress = (text: string): void =>
    session.publish({ type: "tool_output", callId: call.id, text: redact(text) });
  const context = { session, callId: call.id, signal, access, budget, progress };
  const run = async (): Promise<ToolOutput> => {
    if (signal.aborted) return { text: NOT_RUN, isError: true };
    return call.tool
      .run(call.input, context)
      .catch((error) => (signal.aborted ? { text: "Interrupted.", isError: true } : failure(error)));
  };
  const track: Track = (...tracked) => trackChanges(session, ...tracked, signal);
  const addErrors = await watchEdit(session, call);
  const { value, changes } = await interceptors.reduce((inner, { around }) => around(inner), track)(call, access, run);
  return withChanges(addErrors ? await addErrors(value, signal) : value, changes);
}

async function decide(
  { session, signal }: Turn,
  call: PreparedCall,
  interceptors: Interceptor[],
): Promise<{ access: CommandAccess } | Finished> {
  const { effects, byUser } = call;
  for (const effect of effects) {
    if ("path" in effect && !rootHolding(session.workspace, effect.path))
      await (await import("./files/target.ts")).refuseInventedRoot(session, effect.path);
  }
  const changesFiles = effects.some(({ kind }) => kind === "write" || kind === "replace");
  if (changesFiles) await requireNestedRules(session, effects);
  const raised = await Promise.all(interceptors.map(({ concerns }) => concerns(call)));
  const verdict = await authorize(session, call, signal, raised.flat());
  if (signal.aborted) return { text: NOT_RUN, isError: true };
  if ("denial" in verdict) return { text: verdict.denial.reason, isError: true, denial: verdict.denial };
  if (changesFiles || byUser) return verdict;
  const mayWrite = verdict.access.writes && effects.some(({ kind }) => kind === "command");
  await (mayWrite ? requireNestedRules : noteNestedRules)(session, effects);
  return verdict;
}

/**
 * Logs the intent and authorises it, then returns the rest: run, record changes, redact, cap, log.
 * The two halves are apart so that reads can be approved one by one and then run together.
 */
export async function admit(turn: Turn, call: PreparedCall, share: number): Promise<() => Promise<Finished>> {
  const { session, signal } = turn;
  const budget = Math.min(call.tool.budget ?? DEFAULT_BUDGET, share);
  const orFailure = (error: unknown): Finished => (signal.aborted ? { text: NOT_RUN, isError: true } : failure(error));
  await recordStart(session, call.id, call.tool.name, call.title, call.byUser || undefined);
  const interceptors = await interceptorsFor(turn, call);
  const verdict = await decide(turn, call, interceptors).catch(orFailure);
  return async () => {
    const output =
      "access" in verdict ? await execute(turn, call, verdict.access, budget, interceptors).catch(failure) : verdict;
    return recordFinish(session, call.id, output, budget);
  };
}
