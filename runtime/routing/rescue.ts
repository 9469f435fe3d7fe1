import { MAIN_ROLE } from "../agent/conversation.ts";
import type { Turn } from "../agent/loop.ts";
import { type Asker, configuredModel } from "../agent/sample.ts";
import type { Failure } from "../models/failures.ts";
import { type Model, ModelError, type Retry } from "../models/model.ts";
import { warnOnce } from "../session/notices.ts";
import type { Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { ownEntry } from "../support/json.ts";
import { REASONS } from "./reasons.ts";
import { recordSwitch } from "./record.ts";
import { routes } from "./route.ts";

/** A switch loses the cache, so a model gets this many short waits first. */
const RETRIES_BEFORE_SWITCH = 2;
const LONGEST_SHORT_WAIT_MS = 10_000;
const [FIRST_OUTAGE_WAIT_MS, LONGEST_OUTAGE_WAIT_MS] = [1000, 30_000];
/** A CI job is billed by the minute, and its runner would kill it before it could say why it stopped. */
const PATIENCE_SECONDS = { usual: 21_600, ci: 600 };

async function usable(session: Session, wanted: { name?: string; role?: string }): Promise<Model[]> {
  try {
    const model = await configuredModel(session, wanted);
    if (model.priced || session.config.limits.max_cost === undefined) return [model];
    throw new TillerError("config", "The cost limit needs its price.");
  } catch (error) {
    if (!(error instanceof TillerError)) throw error;
    await warnOnce(session, `Cannot fall back on ${wanted.name ?? `the ${wanted.role} model`}. ${error.message}`);
    return [];
  }
}

/** Sees one request through rate limits and outages: other models first, then patience. */
export class Rescue {
  /** Why the request is no longer with the first choice. */
  reason: string | undefined;
  readonly #turn: Turn;
  readonly #main: boolean;
  /** Whether the task itself waits for this request. Any other fails sooner, and quietly. */
  readonly #essential: boolean;
  /** The providers that have answered since the session was opened. */
  readonly #reached: ReadonlySet<string>;
  #chain: Model[] | undefined;
  /** Each model that was tried: "left" while it had retries to go, or else how it failed. */
  readonly #tried = new Map<Model, "left" | ModelError>();
  #leaving = false;
  #outage = { rounds: 0, since: 0 };

  constructor(turn: Turn, role: Asker, reached: ReadonlySet<string>) {
    this.#turn = turn;
    this.#main = role === MAIN_ROLE;
    this.#essential = this.#main || role === "compaction";
    this.#reached = reached;
  }

  /** Rejects when another model should have the request instead. */
  async beforeRetry(model: Model, retry: Retry, { kind, offline }: Pick<Failure, "kind" | "offline">): Promise<void> {
    const slow = retry.attempt > RETRIES_BEFORE_SWITCH || retry.waitMs > LONGEST_SHORT_WAIT_MS;
    const promising = (other: Model): boolean =>
      other !== model && !this.#tried.has(other) && !(offline && other.provider === model.provider);
    this.#leaving = slow && (await this.#candidates(model)).some(promising);
    if (this.#leaving) throw new ModelError(kind, retry.reason);
    // An outage gets one line for each round.
    if (!offline || this.#outage.rounds === 0) this.#show(retry);
  }

  /** The model to try after this failure. Throws when there is none. */
  async nextModel(failed: Model, error: ModelError): Promise<Model> {
    const { kind } = error;
    const passing = kind === "rate_limit" || kind === "quota" || kind === "unavailable";
    if (kind === "overflow" || (!passing && !this.#standingIn)) throw error;
    const chain = await this.#candidates(failed);
    this.#tried.set(failed, this.#leaving ? "left" : error);
    this.#leaving = false;
    if (!passing) await warnOnce(this.#turn.session, `Cannot fall back on ${failed.name}. ${error.message}`);
    // A provider's other models are just as far out of reach. So is its quota, unless the user has listed them.
    if (error.offline || (kind === "quota" && !this.#listed(chain[0] ?? failed)))
      for (const model of chain) if (model.provider === failed.provider) this.#tried.set(model, error);

    const ready = chain.find((model) => !this.#tried.has(model)) ?? chain.find((m) => this.#tried.get(m) === "left");
    if (ready) this.#show({ attempt: 1, waitMs: 0, reason: error.message });
    const next = ready ?? (await this.#waitOutOutage(chain, error));
    if (next === failed) return next;
    const cause = next === chain[0] ? "return" : passing ? kind : "unavailable";
    this.reason = cause === "return" ? undefined : REASONS[cause];
    if (this.#main) await recordSwitch(this.#turn.session, { name: next.name, cause });
    return next;
  }

  get #standingIn(): boolean {
    return this.reason !== undefined || (this.#main && this.#turn.session.view(routes).standIn !== undefined);
  }

  #listed({ name }: Model): string[] | undefined {
    return ownEntry(this.#turn.session.config.models, name)?.fallback;
  }

  /** The first choice, then its fallbacks. With none listed, the strong and the fast model cover for each other. */
  async #candidates(asked: Model): Promise<Model[]> {
    if (this.#chain) return this.#chain;
    const { session } = this.#turn;
    const first = this.#main ? await configuredModel(session, { name: session.view(routes).chosen?.model }) : asked;
    const implied = this.#essential ? [{}, { role: "fast" }] : [];
    const chain = new Set([first]);
    for (const wanted of this.#listed(first)?.map((name) => ({ name })) ?? implied)
      for (const model of await usable(session, wanted)) chain.add(model);
    this.#chain = [...chain];
    return this.#chain;
  }

  /** Only for a provider that has answered before: a wrong address should fail at once. */
  async #waitOutOutage(chain: Model[], last: ModelError): Promise<Model> {
    const { session, signal } = this.#turn;
    const { clock } = session.host;
    const failures = chain.map((model) => this.#tried.get(model)).filter((tried) => tried instanceof ModelError);
    const offline = chain.filter((_, at) => failures[at]?.offline);
    const cutOff = offline.find(({ provider }) => this.#reached.has(provider));
    const { rounds, since } = this.#outage;
    const { outage_wait: patience = session.host.env.CI ? PATIENCE_SECONDS.ci : PATIENCE_SECONDS.usual } =
      session.config.routing;
    const patienceMs = session.config.requests.retries > 0 ? patience * 1000 : 0;
    if (!this.#essential || !cutOff || (rounds > 0 ? clock.now() - since : 0) >= patienceMs) throw failures[0] ?? last;

    this.#outage = { rounds: rounds + 1, since: rounds > 0 ? since : clock.now() };
    const waitMs = Math.min(FIRST_OUTAGE_WAIT_MS * 2 ** rounds, LONGEST_OUTAGE_WAIT_MS);
    const reason = `${cutOff.provider} cannot be reached. The task will carry on when it is back`;
    this.#show({ attempt: rounds + 1, waitMs, reason });
    await clock.sleep(waitMs, signal);
    for (const model of offline) this.#tried.delete(model);
    return cutOff;
  }

  #show(retry: Retry): void {
    if (this.#essential) this.#turn.session.publish({ type: "retrying", ...retry });
  }
}
