import { turnsOf } from "../agent/turns.ts";
import type { Host } from "../ports/host.ts";
import type { Subscription } from "../protocol/client.ts";
import type { Request } from "../protocol/commands.ts";
import type { SessionEvent } from "../protocol/events.ts";
import type { RunOptions } from "../protocol/options.ts";
import { createSession, type Deliver } from "./create.ts";
import { Drafts } from "./drafts.ts";
import type { LiveSession } from "./live.ts";
import { mergeOptions, passingOptions } from "./options.ts";
import type { Installation } from "./session.ts";
import { Unanswered } from "./unanswered.ts";

type Listener = (event: SessionEvent) => void;

/** The sessions that this process writes, and who listens to them. Listeners outlast a session's closing. */
export class SessionRegistry implements Installation {
  readonly host: Host;
  readonly home: string;
  readonly #held = new Map<string, Promise<LiveSession>>();
  readonly #closing = new Map<string, Promise<void>>();
  readonly #listeners = new Map<string, Set<Listener>>();
  readonly #drafts = new Drafts();
  readonly #unanswered = new Unanswered();
  /** For sessions that were closed only to free their memory. */
  readonly #keptOptions = new Map<string, RunOptions>();

  readonly #deliver: Deliver = (id, event) => {
    this.#drafts.hear(id, event);
    this.#unanswered.hear(id, event);
    for (const listener of this.#listeners.get(id) ?? []) listener(event);
  };

  constructor({ host, home }: Installation) {
    this.host = host;
    this.home = home;
  }

  async create(request: Omit<Request<"create_session">, "type">): Promise<LiveSession> {
    const session = await createSession(this, request, this.#deliver);
    this.#held.set(session.id, Promise.resolve(session));
    return session;
  }

  /** The full id for an id or a unique prefix of one. */
  async resolve(name: string): Promise<string> {
    return this.#held.has(name) ? name : (await import("./catalog.ts")).resolveId(this, name);
  }

  /** The session, with this process as its writer. */
  async hold(name: string, options?: RunOptions): Promise<LiveSession> {
    const id = await this.resolve(name);
    await this.#closing.get(id);
    const held = this.#held.get(id);
    if (held) {
      if (options) await (await held).configure(options);
      return held;
    }
    const opening = import("./open.ts").then(({ resumeSession }) =>
      resumeSession(this, id, mergeOptions(this.#keptOptions.get(id) ?? {}, options ?? {}), this.#deliver),
    );
    this.#held.set(id, opening);
    return opening.catch((error) => {
      this.#held.delete(id);
      throw error;
    });
  }

  /** Lends a session for reading, without becoming its writer. */
  async read<T>(name: string, use: (session: LiveSession) => Promise<T>): Promise<T> {
    const id = await this.resolve(name);
    const held = this.#held.get(id);
    if (held) return use(await held);
    const session = await (await import("./open.ts")).readSession(
      this,
      id,
      this.#keptOptions.get(id) ?? {},
      this.#deliver,
    );
    try {
      return await use(session);
    } finally {
      await session.close();
    }
  }

  async subscribe(name: string, { after, onEvent, hasEnough }: Subscription): Promise<() => void> {
    const id = await this.resolve(name);
    let last = after;
    let early: SessionEvent[] | undefined = [];
    const pass: Listener = (event) => {
      if ("seq" in event && event.seq <= last) return;
      if ("seq" in event) last = event.seq;
      onEvent(event);
    };
    const listener: Listener = (event) => (early ? early.push(event) : pass(event));
    const listeners = this.#listeners.get(id) ?? new Set();
    this.#listeners.set(id, listeners.add(listener));
    const unsubscribe = (): void => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(id);
    };
    try {
      await this.read(id, async (session) => {
        // What is stored from here on is heard, and deltas from before belong to the replay or the draft.
        early = early?.filter((heard) => "seq" in heard);
        const draft = this.#drafts.of(id);
        for await (const events of session.portions(after)) {
          for (const event of events) pass(event);
          if (hasEnough && (await hasEnough())) return unsubscribe();
        }
        const waiting = this.#unanswered.upTo(id, after);
        if (waiting) pass(waiting);
        if (draft) pass(draft);
        for (const event of early ?? []) pass(event);
        early = undefined;
      });
    } catch (error) {
      unsubscribe();
      throw error;
    }
    return unsubscribe;
  }

  async release(id: string, keepOptions = false): Promise<void> {
    if (!keepOptions) this.#keptOptions.delete(id);
    const held = this.#held.get(id);
    if (!held) return this.#closing.get(id);
    const closing = held
      .then((session) => {
        if (keepOptions) this.#keptOptions.set(id, passingOptions(session.options));
        return turnsOf(session)
          .interrupt()
          .finally(() => session.close());
      })
      .finally(() => this.#closing.delete(id));
    this.#held.delete(id);
    this.#closing.set(id, closing);
    return closing;
  }

  async releaseAll(): Promise<void> {
    await Promise.all([...this.#held.keys(), ...this.#closing.keys()].map((id) => this.release(id)));
  }
}
