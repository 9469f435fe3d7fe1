import { type ErrorCode, messageOf, TillerError } from "@tiller/runtime/support/errors";
import { oneLine } from "@tiller/runtime/support/text";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { HttpError } from "../errors.ts";
import type { ErrorReply } from "../wire.ts";
import { checkHostAndOrigin, checkToken } from "./access.ts";
import { appRoutes } from "./app-routes.ts";
import type { Gateway } from "./gateway.ts";
import { describeApi } from "./openapi.ts";
import { protocolRoutes } from "./protocol-routes.ts";
import { type Route, readInputs } from "./route.ts";
import { serverRoutes } from "./server-routes.ts";
import type { ServerContext } from "./settings.ts";
import { taskRoutes } from "./task-routes.ts";

const STATUSES: Record<ErrorCode, number> = {
  usage: 422,
  config: 422,
  forbidden: 403,
  not_found: 404,
  busy: 409,
  conflict: 409,
  too_large: 413,
  failed: 500,
};

function asHttpError(error: Error): HttpError {
  if (error instanceof HttpError) return error;
  if (!(error instanceof TillerError)) return new HttpError(500, "failed", `The server failed: ${messageOf(error)}`);
  // Deno's refusal of a path carries a system code.
  const code = Object.hasOwn(STATUSES, error.code) ? error.code : "forbidden";
  return new HttpError(STATUSES[code], code, error.message);
}

function answerFailure(error: Error, http: Context): Response {
  const { status, code, message } = asHttpError(error);
  if (status === 401) http.header("www-authenticate", "Bearer");
  if (status === 429 || status === 503) http.header("retry-after", "5");
  const reply: ErrorReply = { error: { code, message } };
  return http.json(reply, status as ContentfulStatusCode);
}

/** Queries, headers and bodies stay out of the log, since any of them may hold a secret. */
function logRequests({ log, token }: ServerContext): MiddlewareHandler {
  return async (http, next) => {
    const started = performance.now();
    http.header("cache-control", "no-store");
    http.header("x-content-type-options", "nosniff");
    await next();
    const path = encodeURI(oneLine(http.req.path.replaceAll(token, "TOKEN"), 200).toWellFormed());
    const cause = http.res.status === 500 ? ` ${oneLine(messageOf(http.error), 300)}` : "";
    const ms = Math.round(performance.now() - started);
    log(`${new Date().toISOString()} ${http.req.method} ${path} ${http.res.status} ${ms}ms${cause}`);
  };
}

function refuseLargeBody({ maxBodyBytes }: ServerContext): MiddlewareHandler {
  return bodyLimit({
    maxSize: maxBodyBytes,
    onError(http) {
      // The rest of the body is never read, so the connection cannot carry another request.
      http.header("connection", "close");
      throw new TillerError("too_large", `The body is over ${maxBodyBytes} bytes. Send less, or raise --max-body.`);
    },
  });
}

export interface Api {
  /** Routes added outside `/v1` get the Host and Origin checks and the log, but need no token. */
  app: Hono;
  /** Ends the responses that would otherwise wait for ever. */
  endWaiting(): void;
}

export function createApi(gateway: Gateway, pass: string): Api {
  const { context } = gateway;
  const routes = [...serverRoutes, ...appRoutes, ...taskRoutes, ...protocolRoutes()];
  const waiting = new Set<AbortController>();
  const app = new Hono().onError(answerFailure).use(logRequests(context), checkHostAndOrigin(context));
  if (context.origins.length > 0)
    app.use(cors({ origin: [...context.origins], exposeHeaders: ["location", "retry-after"] }));
  app.use("/v1/*", checkToken(context.token, pass)).post("/v1/*", refuseLargeBody(context));

  async function answer(route: Route, http: Context): Promise<Response> {
    const controller = new AbortController();
    const end = (): void => controller.abort();
    waiting.add(controller);
    controller.signal.addEventListener("abort", () => waiting.delete(controller));
    // Deno cancels an abandoned stream by itself, and prints a warning once a request's signal is used.
    if (context.host.system.runtime !== "deno") http.req.raw.signal.addEventListener("abort", end);
    let streaming = false;
    try {
      const session = http.req.param("session") ?? "";
      const inputs = await readInputs(route, http);
      await context.host.clock.giveWay();
      const reply = await route.handle({ gateway, http, session, exchange: controller, ...inputs });
      if (!(reply instanceof Response)) return http.json(reply as object);
      streaming = reply.headers.get("content-type") === "text/event-stream" && http.req.method !== "HEAD";
      return reply;
    } finally {
      if (!streaming) end();
    }
  }

  let description: object | undefined;
  app.get("/openapi.json", (http) => {
    description ??= describeApi(routes, context.version);
    return http.json(description);
  });
  const pattern = (path: string): string => path.replace(/\{(\w+)\}/g, ":$1");
  for (const route of routes) app.on(route.method, pattern(route.path), (http) => answer(route, http));
  for (const path of new Set(routes.map((route) => route.path))) {
    const methods = routes.filter((route) => route.path === path).map(({ method }) => method.toUpperCase());
    app.all(pattern(path), (http) => {
      http.header("allow", methods.join(", "));
      throw new HttpError(405, "usage", `${path} takes ${methods.join(" or ")}, not ${http.req.method}.`);
    });
  }
  app.notFound((http) =>
    answerFailure(new TillerError("not_found", "There is no such route. See /openapi.json."), http),
  );

  return {
    app,
    endWaiting() {
      for (const controller of waiting) controller.abort();
    },
  };
}
