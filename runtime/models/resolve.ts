import type { Config } from "../config/schema.ts";
import type { Host } from "../ports/host.ts";
import type { Installation } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { ownEntry } from "../support/json.ts";
import { findEndpoint, presetOf, SCRIPTED } from "./endpoint.ts";
import { readKeys } from "./keys.ts";
import type { Model } from "./model.ts";
import { PRESETS } from "./presets.ts";
import { describeTarget, type Target } from "./target.ts";

/** Roles that take the preset's fast model unless told otherwise. The rest take the main one. */
const QUICK_ROLES = ["researcher", "reviewer", "fast"];

/**
 * The model called `name`, or the one for `role`, or the main one. Sends nothing.
 * Keep the result while the config lasts: it holds the client and the encoded history.
 */
export async function resolveModel(
  installation: Installation,
  config: Config,
  { role, name }: { role?: string; name?: string } = {},
): Promise<Model> {
  const named = config.model === "auto" ? undefined : config.model;
  const chosen =
    (named && ownEntry(config.models, named)?.provider) || (await chooseProvider(installation, config, named));
  const main = named || defaultModel(config, chosen);

  let wanted = name ?? (role && ownEntry(config.roles, role));
  if (!wanted && role === "title")
    throw new TillerError("config", "No model writes titles. Set `title` under [roles].");
  if (!wanted && role && QUICK_ROLES.includes(role) && chosen !== SCRIPTED) {
    const { preset, official } = await findEndpoint(installation, config, chosen, true);
    if (official) wanted = preset.fast;
  }
  const resolved = !wanted || wanted === "auto" ? main : wanted;
  const settings = ownEntry(config.models, resolved) ?? {};
  const provider = settings.provider ?? chosen;
  const id = settings.id ?? resolved;
  if (provider === SCRIPTED) return (await import("./scripted.ts")).scriptedModel(installation.host, config, id);
  const endpoint = await findEndpoint(installation, config, provider, provider === chosen);
  return remoteModel(installation.host, resolved, describeTarget(config, endpoint, id, settings, resolved === main));
}

async function chooseProvider(installation: Installation, config: Config, model: string | undefined): Promise<string> {
  if (config.provider) return config.provider;
  const custom = Object.keys(config.providers).filter((name) => !ownEntry(PRESETS, name));
  if (custom.length === 1 && custom[0]) return custom[0];
  // A key that happens to be in the environment says nothing about whose URL this is.
  if (config.base_url) return "openai-compatible";
  const presets = Object.entries(PRESETS);
  const id = model && (ownEntry(config.models, model)?.id ?? model);
  const found =
    presets.find(([, { models }]) => id && ownEntry(models, id))?.[0] ??
    Object.keys(config.providers)[0] ??
    presets.find(([, { keyVariables }]) => keyVariables.some((name) => installation.host.env[name]?.trim()))?.[0] ??
    Object.keys(await readKeys(installation))[0];
  if (found) return found;
  throw new TillerError(
    "config",
    "No model is set up. Run `tiller setup`, or set a provider's key such as ANTHROPIC_API_KEY, OPENAI_API_KEY or " +
      "DEEPSEEK_API_KEY (`tiller providers` lists them). `tiller demo` needs no key.",
  );
}

function defaultModel(config: Config, provider: string): string {
  const found =
    (provider === SCRIPTED ? undefined : presetOf(config, provider).strong) ??
    Object.entries(config.models).find(([, settings]) => (settings.provider ?? provider) === provider)?.[0];
  if (found) return found;
  if (config.model === "auto")
    throw new TillerError("config", `"auto" has no models of ${provider} to choose from. List them under [models].`);
  const what = provider === SCRIPTED ? "the path of a script" : "one of its models";
  throw new TillerError(
    "config",
    `Provider "${provider}" has no default model. Pass --model with ${what}, or set \`model\`.`,
  );
}

function remoteModel(host: Host, name: string, target: Target): Model {
  const { endpoint, pricing, traits } = target;
  let sampler: Promise<Model["sample"]> | undefined;
  const prepare = (): Promise<Model["sample"]> => {
    sampler ??= import("./sampler.ts").then(({ createSampler }) => createSampler(host, target));
    return sampler;
  };
  return {
    name,
    provider: endpoint.provider,
    id: target.id,
    get context(): number {
      return target.context;
    },
    get images(): boolean {
      return target.images;
    },
    priced: pricing.rate !== undefined && Boolean(pricing.price ?? traits.reportsCost),
    price: pricing.price,
    takesEffort: traits.levels !== undefined && target.effort === undefined,
    prepare,
    sample: async (request, options) => (await prepare())(request, options),
  };
}
