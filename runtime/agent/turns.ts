import { recoverWorkspace } from "../changes/recover.ts";
import { readHead } from "../session/git.ts";
import type { Session } from "../session/session.ts";
import { sessionState } from "../session/state.ts";
import { deliverNotes } from "../session/tell.ts";
import { requireFolder } from "../session/workspace.ts";
import { LONGEST_TIMER_MS } from "../support/abort.ts";
import { explanationOf, TillerError } from "../support/errors.ts";
import { buildResult, type Ending, evidence } from "./evidence.ts";
import { type Turn, TurnStopped } from "./loop.ts";
import { queuedInput } from "./queue.ts";
import { beginTask } from "./task.ts";

/** Logs what starts a turn, and returns its work. */
export type Opening = (turn: Turn) => Promise<() => Promise<void>>;

function endingOf(error: unknown, signal: AbortSignal): Ending {
  const cause = signal.aborted ? signal.reason : error;
  return cause instanceof TurnStopped ? cause.ending : { status: "failed", reason: explanationOf(cause) };
}

/** Runs one turn at a time, and closes each with a result however it ends. */
class Turns {
  readonly #session: Session;
  #running: { controller: AbortController; ended: Promise<void> } | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  get busy(): boolean {
    return this.#running !== undefined;
  }

  /** Resolves to the turn's number once its opening is in the log. */
  start(opening: Opening): Promise<number> {
    if (this.#running) throw new TillerError("busy", "A turn is running. Interrupt it or wait.");
    const controller = new AbortController();
    return new Promise((opened, refused) => {
      this.#running = { controller, ended: this.#run(opening, controller, opened).catch(refused) };
    });
  }

  async interrupt(): Promise<void> {
    this.#running?.controller.abort(new TurnStopped("interrupted", "Interrupted."));
    await this.#running?.ended;
  }

  /** Starts the oldest queued input, unless a turn is running. */
  async startQueued(): Promise<void> {
    const [next] = this.#session.view(queuedInput).values();
    if (!next || this.#running) return;
    const { id, text, wordsEnd, images } = next;
    await this.start((turn) => beginTask(turn, { text, wordsEnd, images, queued: id }));
  }

  async #run(opening: Opening, controller: AbortController, opened: (turn: number) => void): Promise<void> {
    const session = this.#session;
    const { signal } = controller;
    const turn = await this.#announce().catch((error) => {
      this.#running = undefined;
      throw error;
    });
    const { timeout } = session.config.limits;
    const outOfTime = (): void =>
      controller.abort(new TurnStopped("limit", `Stopped at the time limit of ${timeout} s.`));
    const timer = timeout ? setTimeout(outOfTime, Math.min(timeout * 1000, LONGEST_TIMER_MS)) : undefined;
    let ending: Ending = { status: "done" };
    try {
      const work = await opening({ session, signal }).finally(() => opened(turn));
      await work();
    } catch (error) {
      ending = endingOf(error, signal);
    }
    clearTimeout(timer);
    const goesOn = ending.status === "done" && !signal.aborted;
    controller.abort(new TurnStopped("interrupted", "The turn is over."));
    await this.#finish(ending, goesOn);
  }

  async #announce(): Promise<number> {
    const session = this.#session;
    const { cwd, root } = session.workspace;
    await requireFolder(session.host, cwd);
    await recoverWorkspace(session);
    const turn = session.view(sessionState).turn + 1;
    await session.record({ type: "turn_started", turn, cwd, root, ...(await readHead(session.host, root)) });
    return turn;
  }

  async #finish(ending: Ending, goesOn: boolean): Promise<void> {
    const session = this.#session;
    try {
      await deliverNotes(session);
      // A turn may end long after its last event, as when it times out in a wait.
      const durationMs = session.host.clock.now() - session.view(evidence).startedAt;
      const result = { ...buildResult(session, ending), durationMs };
      // A client may send its next prompt the moment it hears the result. Writes keep their order.
      const recorded = session.record(result);
      this.#running = undefined;
      await recorded;
      if (goesOn) await this.startQueued();
    } catch (error) {
      this.#running = undefined;
      session.publish({ type: "turn_lost", reason: explanationOf(error) });
    }
  }
}

const createTurns = (session: Session): Turns => new Turns(session);

export function turnsOf(session: Session): Turns {
  return session.service(createTurns);
}
