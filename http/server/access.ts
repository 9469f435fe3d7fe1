import { TillerError } from "@tiller/runtime/support/errors";
import type { MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import { HttpError } from "../errors.ts";
import { isLoopback } from "./loopback.ts";
import type { ServerContext } from "./settings.ts";

/** A name could be one that someone else's page has pointed here. An address cannot. */
function isOurs({ address, hosts }: ServerContext, hostname: string): boolean {
  if (isLoopback(hostname) || [address, ...hosts].some((name) => name.toLowerCase() === hostname)) return true;
  return !isLoopback(address) && /^([\d.]+|\[.*\])$/.test(hostname);
}

export function checkHostAndOrigin(context: ServerContext): MiddlewareHandler {
  return (http, next) => {
    const host = http.req.header("host")?.toLowerCase() ?? "";
    const origin = http.req.header("origin");
    if (!isOurs(context, host.replace(/:\d+$/, ""))) {
      throw new TillerError("forbidden", `This server does not answer to the name ${host}. Add it with --allow-host.`);
    }
    if (origin !== undefined && ![`http://${host}`, `https://${host}`, ...context.origins].includes(origin)) {
      throw new TillerError("forbidden", `Pages from ${origin} may not call this server. Add it with --allow-origin.`);
    }
    return next();
  };
}

/** Lets in whoever has one of `secrets`. */
export function checkToken(...secrets: string[]): MiddlewareHandler {
  return async (http, next) => {
    const given = /^bearer +(\S+)$/i.exec(http.req.header("authorization") ?? "")?.[1];
    for (const secret of secrets) if (given && (await timingSafeEqual(secret, given))) return next();
    throw new HttpError(
      401,
      "forbidden",
      `The token is ${given ? "wrong" : "missing"}. Send "Authorization: Bearer TOKEN" with the server's TILLER_TOKEN, ` +
        "or else the one in its TILLER_HOME: the file server-token, or web-server.json for `tiller web`.",
    );
  };
}
