import { currentGoal, goalOf, parseGoal } from "../goals/state.ts";
import { checkpointOf } from "../memory/checkpoint.ts";
import { approvePlan, editPlan, planOf, requirePlan } from "../modes/plan.ts";
import { changesFiles } from "../modes/rules.ts";
import { redactorFor } from "../policy/redact.ts";
import type { Handlers } from "../protocol/command.ts";
import type { taskCommands } from "../protocol/tasks.ts";
import type { LiveSession } from "../session/live.ts";
import type { Session } from "../session/session.ts";
import { tellModel } from "../session/tell.ts";
import { waitingIn } from "../session/waiting.ts";
import { TillerError } from "../support/errors.ts";
import { currentChecks } from "../verify/history.ts";
import { TurnStopped } from "./loop.ts";
import { beginTask, requireModel } from "./task.ts";
import { type Opening, turnsOf } from "./turns.ts";

export async function startTurn(
  session: Session,
  answerWithinMs: number | undefined,
  opening: Opening,
): Promise<{ turn: number }> {
  const turn = await turnsOf(session).start((started) => {
    waitingIn(session).limitMs = answerWithinMs;
    return opening(started);
  });
  return { turn };
}

export const taskHandlers: Handlers<typeof taskCommands, LiveSession> = {
  plan: async (_, session) => ({ plan: planOf(session) }),

  async edit_plan({ text }, session) {
    await editPlan(session, text);
    return {};
  },

  async run_plan({ team, answerWithinMs }, session) {
    requirePlan(session);
    await requireModel(session);
    return startTurn(session, answerWithinMs, async (turn) => {
      await session.configure({ mode: "code" });
      await approvePlan(session);
      if (team) return (await import("../team/handover.ts")).handOverPlan(turn);
      return beginTask(turn, { text: "Carry out the approved plan." });
    });
  },

  goal: async (_, session) => ({ goal: await currentGoal(session) }),

  async set_goal({ text, criteria, answerWithinMs }, session) {
    const { redact } = await redactorFor(session);
    const goal = parseGoal(redact(text), criteria?.map(redact));
    await requireModel(session);
    return startTurn(session, answerWithinMs, async (turn) => {
      await session.configure({ mode: "goal" });
      await session.record({ type: "goal_updated", goal });
      return beginTask(turn, { text: goal.text });
    });
  },

  async clear_goal(_, session) {
    if (!goalOf(session)) throw new TillerError("not_found", "This session has no goal.");
    await session.record({ type: "goal_updated", goal: null });
    await tellModel(session, "goal", "The user dropped the goal. Do no more for it.");
    if (session.config.mode === "goal") await session.configure({ mode: "code" });
    return {};
  },

  checks: async (_, session) => ({ checks: await currentChecks(session) }),

  async verify({ answerWithinMs }, session) {
    if (session.loaded.problem) throw session.loaded.problem;
    if (session.config.verify.length === 0)
      throw new TillerError(
        "usage",
        "No checks are set. Add one with /verify COMMAND, --verify or `verify` in the config.",
      );
    const { runChecks, startRepair } = await import("../verify/repair.ts");
    return startTurn(session, answerWithinMs, async (turn) => async () => {
      const failure = await runChecks(turn);
      if (!failure) return (await import("../memory/learn.ts")).learnCommands(session);
      if (!changesFiles(session.config.mode))
        throw new TurnStopped("checks_failed", `This check fails: ${failure.command}`);
      await requireModel(session);
      await startRepair(session, failure);
      await (await beginTask(turn, { text: "Make the checks pass." }))();
    });
  },

  async review({ base, answerWithinMs }, session) {
    const [{ findStart }, { reviewChanges }] = await Promise.all([
      import("../review/diff.ts"),
      import("../review/review.ts"),
    ]);
    const from = await findStart(session, base);
    await requireModel(session);
    return startTurn(session, answerWithinMs, async (turn) => () => reviewChanges(turn, from, base));
  },

  checkpoint: (_, session) => checkpointOf(session),
};
