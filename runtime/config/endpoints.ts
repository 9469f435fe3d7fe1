import * as z from "zod";
import { findEndpoint, SCRIPTED, urlOf } from "../models/endpoint.ts";
import { checkKey, saveKey } from "../models/keys.ts";
import { PRESETS } from "../models/presets.ts";
import { headersFor, obtainKey } from "../models/wire/headers.ts";
import type { RequestReply } from "../protocol/commands.ts";
import type { Endpoint } from "../protocol/setup.ts";
import type { Installation } from "../session/session.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { ownEntry, parseJson, type Table } from "../support/json.ts";
import { keyOf, merge, userConfigPath, valueAt } from "./layers.ts";
import { loadUserConfig } from "./load.ts";
import { probeModel } from "./probe.ts";
import { checkProvider, keySource, modelsOf } from "./providers.ts";
import { editUserConfig } from "./save.ts";
import { type Config, configSchema } from "./schema.ts";
import { publicUrl } from "./secrets.ts";
import { type Edit, edited } from "./splice.ts";

const LIST_TIMEOUT_MS = 10_000;

/** What makes `endpoint` the default, in a file that holds `values`. */
function editsFor({ provider, region, baseUrl, model }: Endpoint, values: Table): Edit[] {
  const switches = values.provider !== provider;
  const own = (name: string): string[] => ["providers", provider, name];
  // These were meant for the provider or address that is being left.
  const stale = [
    ...(switches ? [["api_key_env"], ["context"]] : []),
    ...(switches && !model ? [["model"]] : []),
    ...(switches || region || baseUrl ? [["base_url"]] : []),
    ...(region && !baseUrl ? [own("base_url")] : []),
  ];
  return [
    { path: ["provider"], value: provider },
    ...(model ? [{ path: ["model"], value: model }] : []),
    ...(region ? [{ path: own("region"), value: region }] : []),
    ...(baseUrl ? [{ path: own("base_url"), value: baseUrl }] : []),
    ...stale.filter((path) => valueAt(values, path) !== undefined).map((path) => ({ path })),
  ];
}

/** The user's config as it would be with `endpoint` saved, and an installation that holds its key. */
async function trial(installation: Installation, endpoint: Endpoint): Promise<[Installation, Config]> {
  const { provider, region, baseUrl, apiKey } = endpoint;
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_. -]{0,63}$/u.test(provider) || provider === SCRIPTED) {
    throw new TillerError(
      "usage",
      "Name a provider that `tiller providers` lists, or a new one in letters and digits.",
    );
  }
  if (baseUrl && !(URL.canParse(baseUrl) && /^https?:\/\/[^/@]+(\/|$)/i.test(baseUrl))) {
    throw new TillerError(
      "usage",
      "The base URL must start with https:// or http://, and hold no user name or password.",
    );
  }
  const { settings } = await loadUserConfig(installation);
  const values = merge(settings.filter(({ source }) => source === userConfigPath(installation.home)));
  const config = configSchema.parse(editsFor(endpoint, values).reduce(edited, values));
  checkProvider(config, provider);
  if (region === "china" && !ownEntry(PRESETS, provider)?.chinaUrl) {
    throw new TillerError("usage", `${provider} has no China region. Leave the region out.`);
  }
  if (apiKey === undefined) return [installation, config];
  if (apiKey.trim() === "") throw new TillerError("usage", "The key is empty. Give one, or leave it out.");
  const env = { ...installation.host.env, TILLER_API_KEY: checkKey(apiKey, "The key") };
  return [
    { home: installation.home, host: { ...installation.host, env } },
    { ...config, api_key_env: undefined },
  ];
}

export async function testEndpoint(
  installation: Installation,
  endpoint: Endpoint,
): Promise<RequestReply<"test_model">> {
  const [withKey, config] = await trial(installation, endpoint);
  return probeModel(withKey, config, installation.home);
}

export async function listModels(installation: Installation, endpoint: Endpoint): Promise<string[]> {
  const [withKey, config] = await trial(installation, endpoint);
  const server = await findEndpoint(withKey, config, endpoint.provider, true);
  const signal = AbortSignal.timeout(LIST_TIMEOUT_MS);
  const headers = headersFor(server, await obtainKey(withKey.host, server.credential, signal));
  const url = urlOf(server, "/models");
  const failure = (why: string): TillerError =>
    new TillerError("failed", `Could not list the models at ${publicUrl(url)}: ${why}`);
  let response: Response;
  let body: string;
  try {
    response = await installation.host.fetch(url, { headers, signal, redirect: "manual" });
    body = await response.text();
  } catch (error) {
    throw failure(`${messageOf(error)}${server.preset.start ? `. Start it with: ${server.preset.start}` : ""}`);
  }
  if (!response.ok) throw failure(`it answered ${response.status}. Check the URL and the key.`);
  const listed = z.object({ data: z.array(z.object({ id: z.string() })).nullable() }).safeParse(parseJson(body)).data;
  if (!listed) throw failure("the answer is not a list of models. The base URL often ends in /v1.");
  return listed.data?.map(({ id }) => id) ?? [];
}

/** Binds the key to the address that is configured for the provider, so that it goes nowhere else. */
function saveKeyFor(installation: Installation, config: Config, provider: string, key: string): Promise<void> {
  const url = (config.provider === provider && config.base_url) || ownEntry(config.providers, provider)?.base_url;
  return saveKey(installation, provider, key, url);
}

export async function storeKey(installation: Installation, provider: string, key: string): Promise<void> {
  const { config } = await loadUserConfig(installation);
  checkProvider(config, provider);
  await saveKeyFor(installation, config, provider, key);
}

/** Returns what the person should know: settings that were removed, and whatever outranks what was saved. */
export async function saveSetup(installation: Installation, endpoint: Endpoint): Promise<string[]> {
  const { provider, apiKey } = endpoint;
  const [, config] = await trial(installation, endpoint);
  if (!config.base_url && !ownEntry(config.providers, provider)?.base_url && !ownEntry(PRESETS, provider)?.baseUrl) {
    throw new TillerError("usage", `${provider} has no URL of its own. Give a base URL.`);
  }
  if (!config.model && modelsOf(config, provider).length === 0) {
    throw new TillerError("usage", `${provider} has no default model. Name one of its models.`);
  }
  let edits: Edit[] = [];
  const plan = (values: Table): Edit[] => {
    edits = editsFor(endpoint, values);
    return edits;
  };
  await editUserConfig(installation, plan, async () => {
    if (apiKey !== undefined) await saveKeyFor(installation, config, provider, apiKey);
  });

  const removed = edits.filter(({ value }) => value === undefined).map(({ path }) => keyOf(path));
  const { settings, problem } = await loadUserConfig(installation);
  const variables = settings.map(({ source }) => source).filter((source) => source.startsWith("TILLER_"));
  const source = await keySource(installation, config, provider);
  const keyOutranked = apiKey !== undefined && source !== "the stored key";
  return [
    ...removed.map((key) => `Removed ${key}, which belonged to the earlier set-up.`),
    ...variables.map((name) => `${name} is set, and outranks the config file.`),
    ...(keyOutranked ? [`The key was stored, but ${source ?? "api_key_env"} outranks it.`] : []),
    ...(problem ? [problem.message] : []),
  ];
}
