import { findEndpoint } from "../models/endpoint.ts";
import { PRESETS } from "../models/presets.ts";
import type { RequestReply } from "../protocol/commands.ts";
import type { Installation } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { ownEntry } from "../support/json.ts";
import { nearest } from "../support/nearest.ts";
import type { Config } from "./schema.ts";
import { publicUrl, publicVariable } from "./secrets.ts";

type Provider = RequestReply<"providers">["providers"][number];

const providerNames = (config: Config): string[] => [
  ...new Set([...Object.keys(PRESETS), ...Object.keys(config.providers)]),
];

/** Where the provider's key would come from; undefined when it has none that can be used. */
export async function keySource(installation: Installation, config: Config, name: string): Promise<string | undefined> {
  try {
    return (await findEndpoint(installation, config, name, name === config.provider)).credential?.source;
  } catch (error) {
    if (error instanceof TillerError) return undefined;
    throw error;
  }
}

export function modelsOf(config: Config, name: string): string[] {
  const preset = ownEntry(PRESETS, name);
  const own = Object.keys(config.models).filter((model) => config.models[model]?.provider === name);
  return [...new Set([...(preset?.strong ? [preset.strong] : []), ...Object.keys(preset?.models ?? {}), ...own])];
}

export function listProviders(installation: Installation, config: Config): Promise<Provider[]> {
  const describe = async (name: string): Promise<Provider> => {
    const [preset, own] = [ownEntry(PRESETS, name), ownEntry(config.providers, name)];
    const url = own?.base_url ?? ((own?.region === "china" && preset?.chinaUrl) || preset?.baseUrl);
    const keyVariable = own?.api_key_env ?? preset?.keyVariables[0];
    return {
      name,
      protocol: own?.protocol ?? preset?.protocol ?? "chat",
      baseUrl: url && publicUrl(url),
      hasChinaRegion: Boolean(preset?.chinaUrl),
      keyVariable: keyVariable && publicVariable(keyVariable),
      needsKey: Boolean(keyVariable),
      hasKey: (await keySource(installation, config, name)) !== undefined,
      models: modelsOf(config, name),
    };
  };
  return Promise.all(providerNames(config).map(describe));
}

export function checkProvider(config: Config, name: string): void {
  const names = providerNames(config);
  if (names.includes(name)) return;
  const meant = nearest(name, names);
  const hint = meant ? `Did you mean ${meant}?` : "`tiller providers` lists them; a new one needs a base URL.";
  throw new TillerError("usage", `There is no provider "${name}". ${hint}`);
}
