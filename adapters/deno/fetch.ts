import { isLoopback } from "@tiller/runtime/models/credential";
import type { Host } from "@tiller/runtime/ports/host";
import type { Environment } from "@tiller/runtime/ports/processes";
import { TillerError } from "@tiller/runtime/support/errors";
import { netAddress } from "@tiller/runtime/support/grants";
import { decode } from "@tiller/runtime/support/text";
import { MAX_REDIRECTS, REDIRECTS, redirected } from "../shared/redirect.ts";
import { denoFiles } from "./files.ts";
import { holds, missingFlag } from "./permissions.ts";

async function readAuthorities(variable: string, path: string): Promise<string> {
  const pem = decode((await denoFiles.read(path)) ?? new Uint8Array());
  if (pem.includes("-----BEGIN")) return pem;
  throw new TillerError("config", `${variable} names ${path}, where there is no PEM certificate. Correct or unset it.`);
}

/** Undefined where Deno's own client will do, which reads the proxy variables by itself. */
async function clientFor(env: Environment, url: URL): Promise<Deno.HttpClient | undefined> {
  if (url.protocol === "https:") {
    const named = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"].flatMap((name) =>
      env[name] ? [readAuthorities(name, env[name])] : [],
    );
    return named.length > 0 ? Deno.createHttpClient({ caCerts: await Promise.all(named) }) : undefined;
  }
  if (!isLoopback(url) || !(env.http_proxy || env.HTTP_PROXY || env.all_proxy || env.ALL_PROXY)) return undefined;
  // A proxy cannot reach a model on this machine, and would be shown the whole conversation in trying.
  const hostname = url.hostname.replace(/^\[|\]$/g, "");
  return Deno.createHttpClient({ proxy: { transport: "tcp", hostname, port: Number(url.port || 80) } });
}

/** Deno's fetch has no time limit. Redirects are followed here, so that each host is checked before Deno can prompt. */
export function createFetch(env: Environment): Host["fetch"] {
  const clients = new Map<string, Promise<Deno.HttpClient | undefined>>();
  return async (url, init = {}) => {
    const headers = Object.fromEntries(new Headers(init.headers));
    let hop = { url: new URL(url), method: init.method?.toUpperCase() ?? "GET", headers, body: init.body };
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const host = netAddress(hop.url);
      if (!holds({ name: "net", host })) throw missingFlag(`reach ${host}`, `--allow-net=${host}`);
      const key = hop.url.protocol === "https:" ? "https" : hop.url.origin;
      if (!clients.has(key)) clients.set(key, clientFor(env, hop.url));
      const redirect: RequestRedirect = init.redirect === "error" ? "error" : "manual";
      const options = { ...init, ...hop, redirect, client: await clients.get(key) };
      const response = await fetch(hop.url, options);
      const location = response.headers.get("location");
      if (init.redirect === "manual" || !location || !REDIRECTS.includes(response.status)) return response;
      await response.body?.cancel();
      hop = redirected(hop, response.status, new URL(location, hop.url));
    }
    throw new TypeError(`${new URL(url).origin} redirects more than ${MAX_REDIRECTS} times`);
  };
}
