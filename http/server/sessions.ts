import type { Request } from "@tiller/runtime/protocol/commands";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import type { SessionStatus } from "@tiller/runtime/protocol/sessions";
import { noSuchSession, resolveId } from "@tiller/runtime/session/catalog";
import { mergeOptions, passingOptions } from "@tiller/runtime/session/options";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { HttpError } from "../errors.ts";
import { Activity } from "./activity.ts";
import type { Roots } from "./roots.ts";
import { exceeds, type ServerContext } from "./settings.ts";

const LONGEST_SWEEP_MS = 5000;

/** The sessions that this server has in memory: it opens them on demand, and closes them when they fall idle. */
export class Sessions {
  /** Once set, no turn starts. */
  draining = false;
  readonly #context: ServerContext;
  readonly #roots: Roots;
  readonly #held = new Map<string, Activity>();
  /** Closed for idleness. The runtime has kept their options. */
  readonly #resting = new Set<string>();
  readonly #moves = new Map<string, Promise<unknown>>();
  readonly #sweeper: ReturnType<typeof setInterval>;
  #sweeping = false;

  constructor(context: ServerContext, roots: Roots) {
    this.#context = context;
    this.#roots = roots;
    this.#sweeper = setInterval(() => this.#sweep(), Math.min(context.idleMs / 2, LONGEST_SWEEP_MS));
  }

  get inMemory(): number {
    return this.#held.size;
  }

  get working(): string[] {
    return [...this.#held].filter(([, activity]) => activity.working).map(([id]) => id);
  }

  activityOf(id: string): Activity | undefined {
    return this.#held.get(id);
  }

  /** The session in which an approval waits. */
  asking(approval: string): string {
    for (const [id, { approvals }] of this.#held) if (approvals.has(approval)) return id;
    throw new TillerError("not_found", `No approval is waiting under the id ${approval}. It may be answered already.`);
  }

  /** The full id of a session that works within the roots. Any other is answered for as if it did not exist. */
  async find(name: string): Promise<string> {
    if (this.#held.has(name)) return name;
    const { client } = this.#context;
    const id = await resolveId(this.#context, name, async () => {
      const { sessions } = await client.request({ type: "list_sessions" });
      return (await this.#roots.served(sessions, ({ root }) => root)).map((session) => session.id);
    });
    const status = await client.send(id, { type: "status" });
    if (!(await this.#roots.holds(status.root))) throw noSuchSession(name);
    await this.#requireRoots(status);
    // A crash leaves its turn open, and whoever is watching would wait for ever.
    if (status.state === "interrupted" && !status.live) await this.tryHold(status.id);
    return status.id;
  }

  /** Brings a session into memory for a while, unless another process has it. */
  async tryHold(id: string): Promise<void> {
    await this.use(id, () => Promise.resolve()).catch((error) => {
      if (!(error instanceof TillerError && error.code === "busy")) throw error;
    });
  }

  async create(request: Request<"create_session">): Promise<string> {
    const { client, options } = this.#context;
    const { id } = await client.request({ ...request, ...mergeOptions(options, request), store: true });
    try {
      await this.#inOrder(id, async () => this.#adopt(await client.send(id, { type: "status" })));
    } catch (error) {
      await client.request({ type: "delete_session", id });
      throw error;
    }
    return id;
  }

  /** Keeps the session in memory for as long as `work` takes. */
  async use<T>(id: string, work: (activity: Activity) => Promise<T>): Promise<T> {
    const activity = await this.#inOrder(id, async () => {
      const held = this.#held.get(id) ?? (await this.#open(id));
      held.users++;
      return held;
    });
    try {
      return await work(activity);
    } finally {
      activity.users--;
      activity.lastActive = performance.now();
    }
  }

  /** For work that may start a turn. */
  begin<T>(id: string, work: (wasWorking: boolean) => Promise<T>): Promise<T> {
    return this.use(id, async (activity) => {
      const wasWorking = activity.working;
      if (!wasWorking || this.draining) this.requireRoom();
      activity.starters++;
      try {
        return await work(wasWorking);
      } finally {
        activity.starters--;
      }
    });
  }

  requireRoom(): void {
    const { maxTurns } = this.#context;
    if (this.draining) throw new HttpError(503, "busy", "The server is shutting down. Try again once it is back.");
    if (this.working.length < maxTurns) return;
    throw new HttpError(429, "busy", `The server is at its limit of running turns, ${maxTurns}. Try again later.`);
  }

  release(request: Request<"close_session" | "delete_session">): Promise<unknown> {
    return this.#inOrder(request.id, () => this.#close(request));
  }

  stopSweeping(): void {
    clearInterval(this.#sweeper);
  }

  async #open(id: string): Promise<Activity> {
    const { client, options } = this.#context;
    // A stored session has its own model, and one that only rested has its own tier as well.
    const given: RunOptions = this.#resting.has(id) ? {} : { ...passingOptions(options), deny: options.deny };
    await client.request({ type: "resume_session", id, ...given });
    try {
      return await this.#adopt(await client.send(id, { type: "status" }));
    } catch (error) {
      await this.#close({ type: "close_session", id });
      throw error;
    }
  }

  async #adopt(status: SessionStatus): Promise<Activity> {
    const { client, maxPermissionMode: cap } = this.#context;
    const { id, permissionMode: tier, lastSeq } = status;
    await this.#requireRoots(status);
    // As an option the tier outranks every file, so no later change to the config can lift it past the cap.
    if (cap !== "yolo") await client.send(id, { type: "configure", permissionMode: exceeds(tier, cap) ? cap : tier });
    const activity = new Activity();
    activity.stopListening = await client.subscribe(id, { after: lastSeq, onEvent: (event) => activity.hear(event) });
    this.#held.set(id, activity);
    this.#resting.delete(id);
    return activity;
  }

  async #close(request: Request<"close_session" | "delete_session">): Promise<unknown> {
    const { id } = request;
    try {
      return await this.#context.client.request(request);
    } finally {
      this.#held.get(id)?.stopListening?.();
      this.#held.delete(id);
      if ("keepOptions" in request && request.keepOptions) this.#resting.add(id);
      else this.#resting.delete(id);
    }
  }

  async #requireRoots({ id, root, addDirs }: SessionStatus): Promise<void> {
    await this.#roots.require(root, `The folder of session ${id}`);
    for (const folder of addDirs) await this.#roots.require(folder, `The linked folder ${folder}`);
  }

  /** One at a time, since closing a session ends its processes, and nobody is waiting for it. */
  async #sweep(): Promise<void> {
    const { idleMs, log } = this.#context;
    if (this.#sweeping) return;
    this.#sweeping = true;
    for (const [id, activity] of this.#held) {
      if (this.#moves.has(id) || !activity.isIdleFor(idleMs)) continue;
      await this.release({ type: "close_session", id, keepOptions: true }).catch((error) =>
        log(`Could not close the idle session ${id}: ${messageOf(error)}`),
      );
    }
    this.#sweeping = false;
  }

  /** One session is never opened and closed at the same time. */
  #inOrder<T>(id: string, move: () => Promise<T>): Promise<T> {
    const next: Promise<T> = (this.#moves.get(id) ?? Promise.resolve()).then(move, move).finally(() => {
      if (this.#moves.get(id) === next) this.#moves.delete(id);
    });
    this.#moves.set(id, next);
    return next;
  }
}
