import { TillerError } from "@tiller/runtime/support/errors";
import type { Hono } from "hono";
import { compress } from "hono/compress";
import { getMimeType } from "hono/utils/mime";
import { checkToken } from "./access.ts";
import type { ServerContext } from "./settings.ts";
import { redeem } from "./sign-in.ts";

const APP_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "manifest-src 'self'",
  "frame-src 'self' http://127.0.0.1:* http://localhost:*",
  "frame-ancestors 'none'",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/** xterm.js writes style elements, so it draws into a page of its own, where no script may run. */
const TERMINAL_POLICY = "default-src 'none'; style-src 'self' 'unsafe-inline'; frame-ancestors 'self'";

/** The web app's files, which hold no secret, and its way in. */
export function servePages(app: Hono, context: ServerContext, pass: string): void {
  const { files, system } = context.host;
  app.on("GET", ["/", "/app/:name{[\\w-]+\\.\\w+}"], compress(), async (http) => {
    const name = http.req.param("name") ?? "index.html";
    const bytes = await files.read(`${system.assetDirectory}/app/${name}`);
    if (!bytes) return http.notFound();
    http.header("content-type", getMimeType(name));
    http.header("content-security-policy", name === "terminal.html" ? TERMINAL_POLICY : APP_POLICY);
    http.header("cross-origin-opener-policy", "same-origin");
    http.header("referrer-policy", "no-referrer");
    if (name.startsWith("chunk-")) http.header("cache-control", "max-age=31536000, immutable");
    return http.body(bytes);
  });
  app.post("/sign-in/token", checkToken(context.token), (http) => http.json({ pass }));
  app.post("/sign-in", async (http) => {
    if (await redeem(context, http.req.header("tiller-code") ?? "")) return http.json({ pass });
    throw new TillerError("forbidden", "This link has been used or has expired. Run `tiller web` for a new one.");
  });
}
