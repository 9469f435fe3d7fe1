import type { Turn } from "../../agent/loop.ts";
import { trackChanges } from "../../changes/track.ts";
import { redactorFor } from "../../policy/redact.ts";
import type { Change } from "../../protocol/changes.ts";
import { topOf } from "../../session/lineage.ts";
import { warnOnce } from "../../session/notices.ts";
import { seenHashes } from "../../session/seen.ts";
import type { Session } from "../../session/session.ts";
import { tellModel } from "../../session/tell.ts";
import { messageOf } from "../../support/errors.ts";
import { resolve } from "../../support/path-syntax.ts";
import { displayPath } from "../../support/paths.ts";
import { type Serial, serial } from "../../support/serial.ts";
import { listed, oneLine } from "../../support/text.ts";
import { type Hook, type HookEvent, matcherPattern } from "../settings.ts";
import { type Answer, answerOf } from "./answer.ts";
import { hookAccess, hookCall, runProcess } from "./process.ts";

const MOST_CHARACTERS = 10_000;
const CLAUDE_TIERS = { default: "default", "accept-edits": "acceptEdits", auto: "auto", yolo: "bypassPermissions" };

export interface Occasion {
  event: HookEvent;
  hooks: Hook[];
  /** What the event adds to each hook's input. */
  fields: Record<string, unknown>;
}

/** What the hooks of one occasion said, redacted and capped. */
export type Answers = Record<keyof Answer | "failure", string[]>;

interface HookState {
  inTurn: Serial;
  started: boolean;
  /** Why a tool's hook wants the turn ended. */
  halt?: string | undefined;
}

const createState = (): HookState => ({ inTurn: serial(), started: false });

export const hookState = (session: Session): HookState => session.service(createState);

/** Those whose matcher fits one of `subjects`, if the event has any. A command that is set up twice runs once. */
export function hooksFor({ config }: Session, event: HookEvent, subjects?: readonly string[]): Hook[] {
  return (config.hooks[event] ?? [])
    .filter(({ matcher }) => subjects?.some((subject) => matcherPattern(matcher).test(subject)) ?? true)
    .filter(({ command }, index, all) => all.findIndex((other) => other.command === command) === index);
}

/** In order, so that a linter sees what the formatter left. The caller records what they change. */
export async function runUntracked(turn: Turn, { event, hooks, fields }: Occasion): Promise<Answers> {
  const { session, signal } = turn;
  const top = topOf(session);
  const input = JSON.stringify({
    hook_event_name: event,
    session_id: top.id,
    cwd: session.workspace.cwd,
    permission_mode: CLAUDE_TIERS[session.config.permissions.mode],
    agent_type: session.origin?.role,
    ...fields,
  });
  const answers: Answers = { block: [], ask: [], halt: [], context: [], message: [], failure: [] };
  const { redact } = await redactorFor(session);
  for (const hook of hooks) {
    try {
      for (const [kind, said] of Object.entries(answerOf(event, await runProcess(turn, hook, input)))) {
        const text = redact(said ?? "");
        const capped = text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}\n[Cut here]` : text;
        if (text) answers[kind as keyof Answer].push(capped.toWellFormed());
      }
    } catch (error) {
      signal.throwIfAborted();
      const failure = redact(`The ${event} hook \`${oneLine(redact(hook.command), 80)}\` failed: ${messageOf(error)}.`);
      if (!hook.optional) answers.failure.push(failure);
      await warnOnce(top, failure);
    }
  }
  for (const text of answers.message) await top.record({ type: "notice", level: "info", text });
  return answers;
}

/** Names the changed files that the model has read, apart from those that it has been told about. */
export async function reportChanged(session: Session, changes: Change[], told: readonly string[] = []): Promise<void> {
  const seen = session.view(seenHashes);
  const stale = changes
    .map(({ path }) => resolve(topOf(session).workspace.root, path))
    .filter((path) => seen.has(path) && !told.includes(path));
  if (stale.length === 0) return;
  const names = stale.map((path) => displayPath(path, session.workspace));

  await tellModel(session, "hook", `A hook ran, and these have changed since you read them: ${listed(names)}.`);
}

/** Runs hooks as a change of their own. Those of calls that run together take turns, as snapshots must not overlap. */
export function runHooks(turn: Turn, occasion: Occasion): Promise<Answers> {
  const { session, signal } = turn;
  const run = (): Promise<Answers> => runUntracked(turn, occasion);
  if (occasion.hooks.length === 0) return run();
  return hookState(session).inTurn(async () => {
    const call = hookCall(occasion.hooks.map(({ command }) => command).join("; "));
    const { value, changes } = await trackChanges(session, call, hookAccess(session), run, signal);
    await reportChanged(session, changes);
    return value;
  });
}
