import type { Turn } from "../../agent/loop.ts";
import { type Concern, refused } from "../../policy/concerns.ts";
import type { Session } from "../../session/session.ts";
import { tellModel } from "../../session/tell.ts";
import { contentHash } from "../../support/ids.ts";
import { displayPath } from "../../support/paths.ts";
import type { Interceptor, Track } from "../../tools/interceptors.ts";
import type { Effect, PreparedCall, ToolOutput } from "../../tools/tool.ts";
import { describeAsWrites, describeCall, namesOf } from "./describe-call.ts";
import { hookAccess, hookCall } from "./process.ts";
import { type Answers, hookState, hooksFor, type Occasion, reportChanged, runHooks, runUntracked } from "./run.ts";

const MOST_DIFF_CHARACTERS = 4000;

async function guardAll(turn: Turn, call: PreparedCall): Promise<Concern[]> {
  const concerns = await guard(turn, namesOf(call), describeCall(call));
  for (const write of describeAsWrites(call)) {
    if (concerns.some(({ column }) => column === "refused")) break;
    concerns.push(...(await guard(turn, ["Write", "Edit"], write)));
  }
  return concerns;
}

async function guard(turn: Turn, names: string[], fields: Occasion["fields"]): Promise<Concern[]> {
  const { session } = turn;
  const state = hookState(session);
  if (state.halt) return [refused("A hook has ended the turn.")];
  const hooks = hooksFor(session, "PreToolUse", names);
  const answers = await runHooks(turn, { event: "PreToolUse", hooks, fields });
  state.halt ??= answers.halt[0];
  if (answers.context.length > 0) await tellModel(session, "hook", answers.context.join("\n\n"));
  const remedy = "(no flag outranks a hook; change it, or run with someone to ask)";
  return [
    ...[...answers.block, ...answers.halt].map((reason) => refused(`The user's hook blocked it: ${reason}`)),
    // A guard that could not decide leaves the decision to a person, in every tier.
    ...[...answers.ask.map((reason) => `A hook asks about this: ${reason}`), ...answers.failure].map(
      (reason): Concern => ({ column: "person", reason, remedy }),
    ),
  ];
}

function withAnswers(session: Session, output: ToolOutput, { block, context, halt, failure }: Answers): ToolOutput {
  hookState(session).halt ??= halt[0];
  const said = [...block, ...context].map((text) => `The user's hook says: ${text}`);
  return { ...output, text: [output.text, ...said, ...failure].join("\n") };
}

/** Shows the model what `work` does to the file that it has just written, so that its next edit still matches. */
async function showingRewrite(session: Session, real: string, work: () => Promise<ToolOutput>): Promise<ToolOutput> {
  const { files } = session.host;
  const before = await files.read(real);
  const output = await work();
  // A hook may have left a link there, to a file that the model may not see.
  const after = (await files.info(real))?.kind === "file" ? await files.read(real) : undefined;
  const shown = displayPath(real, session.workspace);
  const { text: diff } = (await import("../../support/diff.ts")).diffFile(shown, before, after);
  if (!diff) return output;
  if (!after || diff.length > MOST_DIFF_CHARACTERS) {
    const text = `${output.text}\nA hook then changed ${shown}. Read it again before you change it.`;
    return { ...output, text, seen: { ...output.seen, [real]: null } };
  }
  const seen = output.seen?.[real] ? { ...output.seen, [real]: await contentHash(after) } : output.seen;
  return { ...output, text: `${output.text}\nA hook then changed it:\n${diff}`, seen };
}

function isTracked(effect: Effect): boolean {
  return effect.kind === "command" ? !effect.background : ["write", "replace", "mcp"].includes(effect.kind);
}

function following(turn: Turn, track: Track): Track {
  const { session, signal } = turn;
  return async (call, access, run) => {
    const hooks = hooksFor(session, "PostToolUse", namesOf(call));
    if (hooks.length === 0) return track(call, access, run);
    const joined = hookAccess(session).writes && call.effects.some(isTracked);
    const written = call.effects.find((effect) => effect.kind === "write");
    const real = written && "path" in written ? await session.host.files.realPath(written.path) : undefined;

    const runBoth = async (): Promise<ToolOutput> => {
      const output = await run();
      if (output.isError) return output;
      const response = { output: output.text, exit_code: output.details?.exitCode };
      const occasion: Occasion = {
        event: "PostToolUse",
        hooks,
        fields: { ...describeCall(call), tool_response: response },
      };
      const follow = async (): Promise<ToolOutput> => {
        try {
          return withAnswers(session, output, await (joined ? runUntracked : runHooks)(turn, occasion));
        } catch (error) {
          // The call itself has happened, and the model must hear so.
          if (signal.aborted) return output;
          throw error;
        }
      };
      return real ? showingRewrite(session, real, follow) : follow();
    };
    if (!joined) return track(call, access, runBoth);

    // Both run between one pair of snapshots, so that a formatter's work is part of the change that it follows.
    const { effects } = hookCall(`${hooks.map(({ command }) => command).join("; ")} ${call.title}`);
    const both = { ...call, effects: [...call.effects, ...effects] };
    const tracked = await track(both, { ...access, writes: true }, runBoth);
    await reportChanged(session, tracked.changes, Object.keys(tracked.value.seen ?? {}).concat(real ?? []));
    return tracked;
  };
}

export function toolHooks(turn: Turn): Interceptor {
  return { concerns: (call) => guardAll(turn, call), around: (track) => following(turn, track) };
}
