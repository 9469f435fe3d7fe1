import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  RegistrationRejectedError,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import * as z from "zod";
import type { Installation } from "../session/session.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { randomId } from "../support/ids.ts";
import { withLock } from "../support/lock.ts";
import { oneLine } from "../support/text.ts";
import { fetchThrough } from "./fetch.ts";
import { addressOf, type Site } from "./launch.ts";
import type { ServerEntry } from "./settings.ts";
import { Stored } from "./store.ts";

const PATIENCE_MS = 20_000;

const loginRecord = z.object({
  redirectUrl: z.string(),
  client: z.custom<StoredOAuthClientInformation>().optional(),
  tokens: z.custom<StoredOAuthTokens>().optional(),
  discovery: z.custom<OAuthDiscoveryState>().optional(),
});
type Login = z.infer<typeof loginRecord>;

/** Kept by address, so a token is never sent to another server that takes the same name. */
export function storedLogin(installation: Installation, url: URL): Stored<Login> {
  return new Stored(installation, "logins", url.href, loginRecord);
}

class LoginNeeded extends TillerError {
  constructor(name: string) {
    super("forbidden", `It needs a login. In a terminal, run: tiller mcp login ${name}`);
  }
}

/** One run of the SDK's flow, which changes `login` in place. Nothing is stored until it has succeeded. */
function flowOn(
  login: Login,
  state: string,
  visit: (url: URL) => void,
  warn?: (text: string) => void,
): OAuthClientProvider {
  let verifier = "";
  return {
    redirectUrl: login.redirectUrl,
    clientMetadata: {
      client_name: "Tiller",
      redirect_uris: [login.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: { warn: (text) => warn?.(String(text)) },
    state: () => state,
    clientInformation: () => login.client,
    saveClientInformation: (client) => void Object.assign(login, { client }),
    tokens: () => login.tokens,
    saveTokens: (tokens) => void Object.assign(login, { tokens }),
    discoveryState: () => login.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(login, { discovery }),
    codeVerifier: () => verifier,
    saveCodeVerifier(made) {
      verifier = made;
    },
    redirectToAuthorization: visit,
  };
}

/** Sends the stored token and renews it when it is refused. It never opens a browser. */
export function storedTokens(site: Site, name: string, url: URL): AuthProvider {
  const stored = storedLogin(site, url);
  let sent: string | undefined;

  async function current(): Promise<Login | undefined> {
    const login = await stored.read();
    for (const secret of [login?.tokens?.access_token, login?.tokens?.refresh_token, login?.client?.client_secret]) {
      if (secret) site.onSecret("MCP_TOKEN", secret);
    }
    return login;
  }

  async function refresh(refused: string | undefined): Promise<void> {
    const login = await current();
    if (login?.tokens && login.tokens.access_token !== refused) return;
    if (!login?.tokens?.refresh_token) throw new LoginNeeded(name);
    let trouble = "";
    const flow = flowOn(
      login,
      "",
      () => undefined,
      (text) => (trouble = text),
    );
    const outcome = await auth(flow, { serverUrl: url, fetchFn: fetchThrough(site.host, PATIENCE_MS) }).catch(
      (error) => {
        throw /^(invalid_grant|invalid_client|unauthorized_client)$/.test(error?.code) ? new LoginNeeded(name) : error;
      },
    );
    if (outcome === "AUTHORIZED") return stored.write(login);
    // The authorisation server was down, not unwilling, so the login may still be good.
    throw new TillerError(
      "failed",
      `Its login could not be renewed. ${oneLine(trouble.split("Cause: ")[1] ?? "", 300)}`,
    );
  }

  return {
    async token() {
      sent = (await current())?.tokens?.access_token;
      return sent;
    },
    onUnauthorized() {
      const refused = sent;
      // A refresh token may work only once, and every session on the machine shares it.
      return withLock(site.host, `${site.home}/locks/mcp-logins`, () => refresh(refused));
    },
  };
}

export interface PendingLogin {
  url: string;
  state: string;
  finish(query: URLSearchParams): Promise<void>;
}

/** `entry` has its variables filled in. */
export async function beginLogin(site: Site, entry: ServerEntry, redirectUrl: string): Promise<PendingLogin> {
  const serverUrl = addressOf(entry);
  const { client_id, client_secret } = entry;
  const fetchFn = fetchThrough(site.host, PATIENCE_MS);
  const login: Login = { redirectUrl, client: client_id ? { client_id, client_secret } : undefined };
  const state = randomId(16);
  let page: URL | undefined;
  const flow = flowOn(login, state, (url) => {
    page = url;
  });
  const failed = (error: unknown): never => {
    const isClosed = error instanceof RegistrationRejectedError;
    const remedy = isClosed ? "\nRegister Tiller there yourself, and set the entry's client_id and callback_port." : "";
    throw new TillerError("failed", `Cannot log in to ${serverUrl.origin}: ${oneLine(messageOf(error), 400)}${remedy}`);
  };

  // The refusal names the server's metadata and the scope that it wants.
  const refusal = await fetchFn(serverUrl, {
    method: entry.type === "sse" ? "GET" : "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: entry.type === "sse" ? undefined : JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
  }).catch(failed);
  await refusal.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(refusal);
  const options = { serverUrl, resourceMetadataUrl, scope, fetchFn };
  await auth(flow, options).catch(failed);
  if (!page || !/^https?:$/.test(page.protocol)) return failed("it gave no web page to log in at.");
  return {
    url: page.href,
    state,
    async finish(query) {
      const authorizationCode = query.get("code");
      if (!authorizationCode)
        return failed(query.get("error_description") ?? query.get("error") ?? "no code came back.");
      await auth(flow, { ...options, authorizationCode, iss: query.get("iss") ?? undefined }).catch(failed);
      await storedLogin(site, serverUrl).write(login);
    },
  };
}
