import type { Config } from "../config/schema.ts";
import type { Effort } from "../protocol/choices.ts";
import type { Image, Message } from "../protocol/messages.ts";
import { ownEntry } from "../support/json.ts";
import { isLoopback } from "./credential.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Fields, Price, Traits } from "./preset.ts";

/** One model at one endpoint, with the user's settings laid over what its preset knows. */
export interface Target {
  endpoint: Endpoint;
  id: string;
  traits: Traits;
  /** Shrinks when the server shows that its window is smaller. */
  context: number;
  /** Whether `context` was stated by the user, and so is more than a guess about a local server. */
  contextStated: boolean;
  images: boolean;
  /** The messages whose images or reasoning the server has refused, and why. */
  refused: WeakMap<Message, string>;
  /** Laid over each request, once the server has shown that it needs them. */
  corrections: Fields;
  maxOutput: number | undefined;
  temperature: number | undefined;
  effort: Effort | undefined;
  pricing: Pricing;
  limits: Config["requests"];
}

export interface Pricing {
  currency: string;
  /** Undefined when the currency has no rate. */
  perUsd: number | undefined;
  price: Price | undefined;
  /** Turns `price` into `currency`. */
  rate: number | undefined;
}

type ModelSettings = Config["models"][string];

const ASSUMED_CONTEXT = 128_000;

/** The top-level `context` and `effort` apply only to the `main` model. */
export function describeTarget(
  config: Config,
  endpoint: Endpoint,
  id: string,
  settings: ModelSettings,
  main: boolean,
): Target {
  const { preset, protocol } = endpoint;
  const families = (preset.families ?? []).filter(([pattern]) => pattern.test(id)).map(([, traits]) => traits);
  const traits: Traits = Object.assign({}, preset.traits, ...families, ownEntry(preset.models, id));
  // How a provider asks for reasoning holds only for its usual protocol.
  if (protocol !== preset.protocol)
    Object.assign(traits, { reasoning: undefined }, preset.alternatives?.[protocol]?.traits);
  const stated = (main ? config.context : undefined) ?? settings.context;
  return {
    endpoint,
    id,
    traits,
    context: stated ?? traits.context ?? ASSUMED_CONTEXT,
    contextStated: stated !== undefined,
    images: settings.images ?? traits.images ?? true,
    refused: new WeakMap(),
    corrections: {},
    maxOutput: settings.max_output,
    temperature: traits.fixedTemperature ? undefined : settings.temperature,
    effort: (main ? config.effort : undefined) ?? settings.effort,
    pricing: pricingOf(config, endpoint, traits, settings),
    limits: config.requests,
  };
}

/** Those of its images that are sent. */
export function imagesIn(target: Target, message: Message): Image[] {
  return (message.role !== "assistant" && target.images && !target.refused.has(message) && message.images) || [];
}

function pricingOf(
  { currency: { code, per_usd } }: Config,
  endpoint: Endpoint,
  traits: Traits,
  { price }: ModelSettings,
): Pricing {
  const money = { currency: code, perUsd: code.toUpperCase() === "USD" ? 1 : per_usd };
  if (price)
    return { ...money, rate: 1, price: { ...price, cacheRead: price.cache_read, cacheWrite: price.cache_write } };
  if (endpoint.preset.start && isLoopback(endpoint.url)) return { ...money, rate: 1, price: { input: 0, output: 0 } };
  return { ...money, rate: money.perUsd, price: traits.price };
}
