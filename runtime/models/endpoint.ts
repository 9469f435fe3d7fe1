import type { Config } from "../config/schema.ts";
import type { Environment } from "../ports/processes.ts";
import type { Installation, Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { ownEntry } from "../support/json.ts";
import { checkKey, readStoredKeys } from "./keys.ts";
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

/** `source` names where the key came from, for errors. */
export type Credential = { source: string; key: string } | { source: string; command: string; env: Environment };

export const SCRIPTED = "scripted";

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(hostname);
}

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

  const { env } = installation.host;
  const variable = (name: string): Credential => {
    const value = env[name];
    if (value?.trim()) return { source: name, key: checkKey(value, name) };
    // A key typed in place of its variable's name must not be echoed.
    const shown = /^[A-Z_][A-Z\d_]*$/.test(name) ? name : "The variable that api_key_env names";
    throw new TillerError("config", `${shown} is not set. Set it to the key for ${provider}.`);
  };
  const findCredential = async (): Promise<Credential | undefined> => {
    if (chosen && config.api_key_env) return variable(config.api_key_env);
    if (chosen && env.TILLER_API_KEY?.trim()) return variable("TILLER_API_KEY");
    if (trusted && settings?.api_key_command) {
      const { withTrustedPath } = await import("../session/trusted-path.ts");
      const host = await withTrustedPath(installation.host, config, installation.workspace);
      return { source: "api_key_command", command: settings.api_key_command, env: host.env };
    }
    if (trusted && settings?.api_key_env && env[settings.api_key_env]) return variable(settings.api_key_env);
    const present = settings?.api_key_env ? undefined : preset.keyVariables.find((name) => env[name]?.trim());
    if (present && official) return variable(present);
    const stored = ownEntry(await readStoredKeys(installation), provider);
    const belongs = stored?.origin ? stored.origin === url.origin : preset.baseUrl ? official : asConfigured;
    if (stored && belongs) return { source: "the stored key", key: stored.key };
    if (trusted && settings?.api_key_env) return variable(settings.api_key_env);
    if (isLoopback(url)) return present ? variable(present) : undefined;
    const withheld = present ?? settings?.api_key_env ?? settings?.api_key_command ?? stored;
    if (withheld) {
      throw new TillerError(
        "config",
        `The key for ${provider} was not sent, because ${url.origin} is not the host it belongs to. ` +
          `Name a key for that host with --api-key-env ${present ?? "VARIABLE"}, or set TILLER_API_KEY.`,
      );
    }
    if (!official || preset.keyVariables.length === 0 || settings?.headers) return undefined;
    throw new TillerError("config", `${provider} needs a key. Set ${preset.keyVariables[0]}, or run \`tiller setup\`.`);
  };

  const headers = checkHeaders(provider, (trusted && settings?.headers) || {});
  const credential = await findCredential();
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
