import { NOT_RUN } from "../agent/conversation.ts";
import type { Outcome, Turn } from "../agent/loop.ts";
import { modelFor } from "../agent/sample.ts";
import { windowOf } from "../compaction/window.ts";
import type { ModelReply } from "../models/model.ts";
import type { ToolCall } from "../protocol/messages.ts";
import { admit, DEFAULT_BUDGET, type Finished, failure, recordFinish, recordStart } from "./pipeline.ts";
import { prepareCall } from "./prepare.ts";
import type { PreparedCall } from "./tool.ts";

const WAVE_SIZE = 8;
/** A step's results may fill a quarter of the window, at a cautious three characters a token. */
const CHARACTERS_PER_WINDOW_TOKEN = 3 / 4;
const SMALLEST_SHARE = 600;
const CUT_OFF = "Not run: your reply hit the output limit in the middle of this call. Send it again in smaller pieces.";

type Planned = { call: ToolCall } & ({ prepared: PreparedCall } | { refusal: Finished });

function plan({ session, signal }: Turn, { message, stop }: ModelReply): Promise<Planned[]> {
  const planned = message.calls.map(async (call) => {
    if (stop === "length" && call === message.calls.at(-1)) return { call, refusal: { text: CUT_OFF, isError: true } };
    try {
      return { call, prepared: await prepareCall(session, call, signal) };
    } catch (error) {
      return { call, refusal: signal.aborted ? { text: NOT_RUN, isError: true } : failure(error) };
    }
  });
  return Promise.all(planned);
}

function onlyReads(planned: Planned): boolean {
  return "refusal" in planned || planned.prepared.effects.every(({ kind }) => kind === "read" || kind === "web");
}

function isShared(planned: Planned): boolean {
  return "refusal" in planned || planned.prepared.effects.every((effect) => effect.kind === "session" && effect.shared);
}

/** Adjacent reads share a wave, and so do adjacent shared calls; anything else has one to itself. */
function intoWaves(calls: Planned[]): Planned[][] {
  const waves: Planned[][] = [];
  for (const planned of calls) {
    const last = waves.at(-1);
    const allAre = (kind: (planned: Planned) => boolean): boolean => kind(planned) && (last?.every(kind) ?? false);
    if (last && ((last.length < WAVE_SIZE && allAre(onlyReads)) || allAre(isShared))) last.push(planned);
    else waves.push([planned]);
  }
  return waves;
}

async function admitOrRefuse(turn: Turn, planned: Planned, share: number): Promise<() => Promise<Finished>> {
  const { session, signal } = turn;
  if ("prepared" in planned && !signal.aborted) return admit(turn, planned.prepared, share);
  const { id, name } = planned.call;
  await recordStart(session, id, name, "prepared" in planned ? planned.prepared.title : "");
  const refusal = "refusal" in planned ? planned.refusal : { text: NOT_RUN, isError: true };
  return () => recordFinish(session, id, refusal, DEFAULT_BUDGET);
}

/** Gives every call of a reply a result, even after an interrupt. */
export async function runStep(turn: Turn, reply: ModelReply): Promise<Outcome[]> {
  await turn.session.host.clock.giveWay();
  const calls = await plan(turn, reply);
  const outcomes: Outcome[] = [];
  let budget = windowOf(turn.session, await modelFor(turn.session)) * CHARACTERS_PER_WINDOW_TOKEN;
  for (const wave of intoWaves(calls)) {
    const share = Math.max(SMALLEST_SHARE, Math.floor(budget / (calls.length - outcomes.length)));
    const admitted: (() => Promise<Outcome>)[] = [];
    for (const planned of wave) {
      const run = await admitOrRefuse(turn, planned, share);
      admitted.push(async () => ({ call: planned.call, output: await run() }));
    }
    for (const outcome of await Promise.all(admitted.map((run) => run()))) {
      outcomes.push(outcome);
      budget -= outcome.output.text.length;
    }
  }
  return outcomes;
}
