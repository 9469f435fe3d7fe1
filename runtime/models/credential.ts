import type { Config } from "../config/schema.ts";
import type { Environment } from "../ports/processes.ts";
import type { Installation, Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { ownEntry } from "../support/json.ts";
import type { Endpoint } from "./endpoint.ts";
import { checkKey, readStoredKeys } from "./keys.ts";

/** `source` names where the key came from, for errors. */
export type Credential = { source: string; key: string } | { source: string; command: string; env: Environment };

interface Destination extends Pick<Endpoint, "provider" | "preset" | "url" | "official"> {
  /** The URL has the origin that the provider's own settings give it. */
  asConfigured: boolean;
  /** What those settings hold may be sent there. */
  trusted: boolean;
  /** The provider is the one in use, to which the top-level settings apply. */
  chosen: boolean;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(hostname);
}

/** The key for a request, which goes only to the host that it belongs to. Undefined where none is needed. */
export async function findCredential(
  installation: Installation & Partial<Pick<Session, "workspace">>,
  config: Config,
  { provider, preset, url, official, asConfigured, trusted, chosen }: Destination,
): Promise<Credential | undefined> {
  const settings = ownEntry(config.providers, provider);
  const { env } = installation.host;
  const variable = (name: string): Credential => {
    const value = env[name];
    if (value?.trim()) return { source: name, key: checkKey(value, name) };
    // A key typed in place of its variable's name must not be echoed.
    const shown = /^[A-Z_][A-Z\d_]*$/.test(name) ? name : "The variable that api_key_env names";
    throw new TillerError("config", `${shown} is not set. Set it to the key for ${provider}.`);
  };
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
}
