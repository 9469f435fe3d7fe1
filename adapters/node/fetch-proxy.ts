import { BlockList, isIP } from "node:net";
import { isLoopback } from "@tiller/runtime/models/credential";
import type { Environment } from "@tiller/runtime/ports/processes";
import { messageOf } from "@tiller/runtime/support/errors";
import type { ProxyAgent } from "undici";
import type { Send } from "./fetch-transport.ts";

/** Gives the way through a proxy, or undefined for a URL that is reached directly. */
export function proxyRouter(env: Environment): (url: URL) => Send | undefined {
  const forHttp = env.http_proxy || env.HTTP_PROXY;
  const forHttps = env.https_proxy || env.HTTPS_PROXY || forHttp;
  const exceptions = (env.no_proxy || env.NO_PROXY || "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const senders = new Map<string, Send>();
  return (url) => {
    // A proxy cannot reach a model on this machine, and would be shown the whole conversation in trying.
    const proxy = url.protocol === "https:" ? forHttps : isLoopback(url) ? undefined : forHttp;
    if (!proxy || exceptions.some((entry) => excepts(entry, url))) return undefined;
    const send = senders.get(proxy) ?? proxySender(env, proxy);
    senders.set(proxy, send);
    return send;
  };
}

/** An entry is `*`, an address range, or a host that covers its subdomains, with an optional port. */
function excepts(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const bare = (name: string): string => name.replace(/^\[|\]$/g, "");
  const host = bare(url.hostname);
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (bits) {
    const version = isIP(network);
    if (!version || version !== isIP(host) || Number(bits) > (version === 4 ? 32 : 128)) return false;
    const family = version === 4 ? "ipv4" : "ipv6";
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const [, name = entry, port] = (!isIP(entry) && /^(.+):(\d+)$/.exec(entry)) || [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const domain = bare(name).replace(/^\*?\./, "");
  return host === domain || host.endsWith(`.${domain}`);
}

function proxySender(env: Environment, proxy: string): Send {
  const uri = proxy.includes("://") ? proxy : `http://${proxy}`;
  // The value may hold a password, so it is never quoted.
  if (!URL.canParse(uri)) throw new Error("The proxy in HTTPS_PROXY or HTTP_PROXY is not a URL");
  let agent: Promise<ProxyAgent> | undefined;
  const connect = async (): Promise<ProxyAgent> => {
    const [undici, { trustedAuthorities }] = await Promise.all([import("undici"), import("./fetch-trust.ts")]);
    const tls = trustedAuthorities(env);
    return new undici.ProxyAgent({ uri, requestTls: tls, proxyTls: tls, headersTimeout: 0, bodyTimeout: 0 });
  };
  return async ({ url, ...options }) => {
    agent ??= connect();
    try {
      const { statusCode, headers, body } = await (await agent).request({
        ...options,
        origin: url.origin,
        path: url.pathname + url.search,
      });
      return { status: statusCode, headers, body };
    } catch (error) {
      const cause = error instanceof AggregateError ? error.errors[0] : error;
      throw Object.assign(new Error(`${messageOf(cause)}, through the proxy at ${new URL(uri).host}`, { cause }), {
        code: "EPROXY",
      });
    }
  };
}
