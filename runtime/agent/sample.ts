import type { Config } from "../config/schema.ts";
import { appendUsage } from "../ledger/append.ts";
import { type Model, ModelError, type ModelReply, type ModelRequest, type SampleOptions } from "../models/model.ts";
import { resolveModel } from "../models/resolve.ts";
import { addSecret } from "../policy/redact.ts";
import type { Rescue } from "../routing/rescue.ts";
import { routes } from "../routing/route.ts";
import { topOf } from "../session/lineage.ts";
import type { Session } from "../session/session.ts";
import { worktreeOrigin } from "../session/workspace.ts";
import { MAIN_ROLE } from "./conversation.ts";
import { enforceLimits } from "./limits.ts";

export type Asker = keyof Config["roles"] | "compaction" | typeof MAIN_ROLE;

const createModelCache = (): WeakMap<Config, Map<string, Model>> => new WeakMap();
const createReached = (): Set<string> => new Set();

/** As the config has it, whatever the routing: the model called `name`, or the one for `role`, or the main one. */
export async function configuredModel(session: Session, wanted: { role?: string; name?: string } = {}): Promise<Model> {
  const { config, loaded } = session;
  if (loaded.problem) throw loaded.problem;
  const cache = session.service(createModelCache);
  const models = cache.get(config) ?? new Map<string, Model>();
  const key = wanted.name === undefined ? `role ${wanted.role}` : `name ${wanted.name}`;
  const known = models.get(key);
  if (known) return known;
  const resolved = await resolveModel(session, config, wanted);
  // One instance for each model, since it holds the encoded history and what its provider has shown of the window.
  const model = models.get(`name ${resolved.name}`) ?? resolved;
  cache.set(config, models.set(key, model).set(`name ${model.name}`, model));
  return model;
}

/** The main model stands in for a fast one whose unknown price would break a cost limit. */
export async function fastModel(session: Session): Promise<Model> {
  const fast = await configuredModel(session, { role: "fast" });
  return fast.priced || session.config.limits.max_cost === undefined ? fast : configuredModel(session);
}

/** The model that the role's next request goes to. */
export function modelFor(session: Session, role: Asker = MAIN_ROLE): Promise<Model> {
  if (role === "compaction") return fastModel(session);
  if (role !== MAIN_ROLE) return configuredModel(session, { role });
  const { standIn, chosen } = session.view(routes);
  return configuredModel(session, { name: (standIn ?? chosen)?.model });
}

export interface Question {
  role: Asker;
  /** A function is called again for each model that is tried. */
  request: ModelRequest | ((model: Model) => Promise<ModelRequest>);
  signal: AbortSignal;
}

/** Every model request goes through here, so each lands in the ledger. Only the main role streams to clients. */
export async function askModel(session: Session, { role, request, signal }: Question): Promise<ModelReply> {
  const main = role === MAIN_ROLE;
  const reached = topOf(session).service(createReached);
  let model = await modelFor(session, role);
  let rescue: Rescue | undefined;
  const rescuer = async (): Promise<Rescue> => {
    rescue ??= new (await import("../routing/rescue.ts")).Rescue({ session, signal }, role, reached);
    return rescue;
  };
  const options: SampleOptions = {
    signal,
    onText: main ? (text) => session.publish({ type: "text_delta", text }) : undefined,
    onReasoning: main ? (text) => session.publish({ type: "reasoning_delta", text }) : undefined,
    onKey: (key) => addSecret(session, "API_KEY", key),
    onRetry: async (retry, failure) => (await rescuer()).beforeRetry(model, retry, failure),
    async onAttempt(attempt) {
      const { standIn, chosen } = session.view(routes);
      const record = { ...attempt, role, route: main ? (standIn ?? chosen)?.reason : rescue?.reason };
      const at = session.host.clock.now();
      if (attempt.outcome === "ok") reached.add(attempt.provider);
      const spender = { role: (main && session.origin?.role) || role, session: topOf(session).id };
      const { root } = topOf(session).workspace;
      const project = (await worktreeOrigin(session, root)) ?? root;
      await appendUsage(session, { ...record, ...spender, at, project });
      await session.record({ type: "request_finished", request: record });
    },
  };
  for (;;) {
    const made = typeof request === "function" ? await request(model) : request;
    enforceLimits(session);
    try {
      return await model.sample(made, options);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      model = await (await rescuer()).nextModel(model, error);
    }
  }
}
