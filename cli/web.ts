import { pathToFileURL } from "node:url";
import { isLoopback } from "@tiller/http/server/loopback";
import { invite } from "@tiller/http/server/sign-in";
import { tokenInEnvironment } from "@tiller/http/server/token";
import { findRoot } from "@tiller/runtime/session/workspace";
import { randomId } from "@tiller/runtime/support/ids";
import { isWithin } from "@tiller/runtime/support/paths";
import { openBrowser, openWindow } from "./browser.ts";
import type { CliContext } from "./command.ts";
import type { WebFlags } from "./commands/web.ts";
import { print, printJson, warn } from "./print.ts";
import { serve } from "./serving.ts";
import { announceWebServer, runningWebServer, type WebServer, withdrawWebServer } from "./web-server.ts";

async function welcome(
  context: CliContext,
  { url, token }: WebServer,
  { app = false, open, json }: WebFlags,
): Promise<void> {
  const { host, cwd } = context;
  const { link, page } = await invite(
    { ...context, token },
    url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, "//localhost:"),
    cwd,
  );
  const { href } = pathToFileURL(page);
  if (open && (await (app ? openWindow(host, href) : openBrowser(href)))) {
    warn("If no window opens, `tiller web --no-open` prints a link.");
  } else if (json) printJson({ link });
  else print(`Sign in with this link, which works once:\n${link}`);
}

export async function web(context: CliContext, flags: WebFlags, anyServerWillDo: boolean): Promise<number> {
  const { host, cwd } = context;
  const running = anyServerWillDo ? await runningWebServer(context) : undefined;
  if (running?.roots.some((root) => isWithin(root, cwd))) {
    warn(`Tiller is already at ${running.url}.`);
    await welcome(context, running, flags);
    return 0;
  }
  // On their own machine, and with no limit asked for, the user may do here what the terminal app lets them.
  const isOwn = isLoopback(flags.host) && flags.maxPermissionMode === "yolo";
  const { app: _, open: __, ...serveFlags } = flags;
  const own = { root: [await findRoot(host, cwd), host.system.homeDirectory], allowClients: ["admin" as const] };
  // The stored token may have been handed to the clients of a narrower server, and must not open this one.
  const token = tokenInEnvironment(context) ?? randomId(32);
  return serve(
    context,
    { ...(isOwn && own), ...serveFlags },
    {
      token,
      // The app asks for the list of sessions every few seconds.
      log: (line) => /^\S+ [A-Z]+ \S+ [234]\d\d /.test(line) || warn(line),
      async onListening(url, roots) {
        await announceWebServer(context, { url, roots, token });
        await welcome(context, { url, roots, token }, flags);
      },
      onStopped: (url) => withdrawWebServer(context, url),
    },
  );
}
