import type { Config } from "../config/schema.ts";
import type { Installation, Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { ownEntry } from "../support/json.ts";
import { type Credential, findCredential, isLoopback } from "./credential.ts";
import type { Fields, Preset, ProtocolName } from "./preset.ts";
import { PRESETS } from "./presets.ts";

/** Where a provider's requests go, and what they carry. */
export interface Endpoint {
  provider: string;
  preset: Preset;
  protocol: ProtocolName;
  url: URL;
  /** The URL is one of the preset's own, so its models can be counted on. */
  official: boolean;
  headers: Record<string, string>;
  extraBody: Fields;
  credential: Credential | undefined;
}

export const SCRIPTED = "scripted";

/** A provider that the user defined has an empty preset. */
export function presetOf(config: Config, provider: string): Preset {
  const known = ownEntry(PRESETS, provider);
  if (known) return known;
  if (ownEntry(config.providers, provider)) return { protocol: "chat", keyVariables: [] };
  const names = new Set([...Object.keys(config.providers), ...Object.keys(PRESETS), SCRIPTED]);
  throw new TillerError("config", `There is no provider "${provider}". Choose one of: ${[...names].join(", ")}.`);
}

/** The top-level `base_url` and `api_key_env`, and TILLER_API_KEY, apply only to the `chosen` provider. */
export async function findEndpoint(
  installation: Installation & Partial<Pick<Session, "workspace">>,
  config: Config,
  provider: string,
  chosen: boolean,
): Promise<Endpoint> {
  const preset = presetOf(config, provider);
  const settings = ownEntry(config.providers, provider);
  const protocol = settings?.protocol ?? preset.protocol;
  const usual = settings?.base_url ?? presetUrl(preset, protocol, settings?.region);
  const address = (chosen && config.base_url) || usual;
  if (!address) {
    throw new TillerError(
      "config",
      `Provider "${provider}" has no URL. Pass --base-url, or set base_url under [providers.${provider}].`,
    );
  }
  const url = parseUrl(address);
  const official =
    [preset.baseUrl, preset.chinaUrl].some((own) => own && new URL(own).origin === url.origin) ||
    (url.protocol === "https:" && (preset.otherHosts?.test(url.hostname) ?? false));
  const asConfigured =
    official && !settings?.base_url ? true : usual !== undefined && parseUrl(usual).origin === url.origin;
  // Naming a provider together with a URL on this machine is no accident, and nothing leaves the machine.
  const trusted = asConfigured || usual === undefined || isLoopback(url);

  const headers = checkHeaders(provider, (trusted && settings?.headers) || {});
  const credential = await findCredential(installation, config, {
    provider,
    preset,
    url,
    official,
    asConfigured,
    trusted,
    chosen,
  });
  return { provider, preset, protocol, url, official, headers, extraBody: settings?.extra_body ?? {}, credential };
}

function presetUrl(preset: Preset, protocol: ProtocolName, region: string | undefined): string | undefined {
  const url = (region === "china" && preset.chinaUrl) || preset.baseUrl;
  const path = preset.alternatives?.[protocol]?.path;
  return url && path ? new URL(path, url).href : url;
}

function parseUrl(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.username || url?.password) {
    throw new TillerError(
      "config",
      "The base URL holds a user name or password. Put them in the provider's `headers`.",
    );
  }
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new TillerError("config", `The base URL "${address}" must be a URL that starts with https:// or http://.`);
}

function checkHeaders(provider: string, headers: Record<string, string>): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => {
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~]*$/.test(value)) return [name.toLowerCase(), value];
    throw new TillerError(
      "config",
      `Header "${name}" of ${provider} needs a name without spaces and a value on one line, in ASCII.`,
    );
  });
  return Object.fromEntries(entries);
}

/** `path` beneath the base URL, whose query is kept. Users often paste a URL that has part of the path already. */
export function urlOf({ url, protocol }: Endpoint, path: string): string {
  const base = url.pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|messages)$/, "");
  const version = protocol === "messages" && !base.endsWith("/v1") ? "/v1" : "";
  return `${url.origin}${base}${version}${path}${url.search}`;
}
