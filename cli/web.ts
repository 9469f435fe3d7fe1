import { pathToFileURL } from "node:url";
import { isLoopback } from "@tiller/http/server/loopback";
import { invite } from "@tiller/http/server/sign-in";
import { storedToken, tokenInEnvironment } from "@tiller/http/server/token";
import { findRoot } from "@tiller/runtime/session/workspace";
import { writePrivate } from "@tiller/runtime/support/files";
import { mayBeRunning } from "@tiller/runtime/support/liveness";
import { isWithin } from "@tiller/runtime/support/paths";
import { decode } from "@tiller/runtime/support/text";
import { openBrowser, openWindow } from "./browser.ts";
import type { CliContext } from "./command.ts";
import type { WebFlags } from "./commands/web.ts";
import { print, printJson, warn } from "./print.ts";
import { serve } from "./serving.ts";

/** Tells a later `tiller web` where this one is. */
interface Whereabouts {
  version: 1;
  url: string;
  roots: string[];
  pid: number;
  identity: string | undefined;
}

const notePath = (home: string): string => `${home}/web-server.json`;

async function runningServer({ host, home, cwd }: CliContext): Promise<string | undefined> {
  const bytes = await host.files.read(notePath(home));
  const note: Whereabouts | undefined = bytes && JSON.parse(decode(bytes));
  if (note?.version !== 1 || !note.roots.some((root) => isWithin(root, cwd))) return undefined;
  return (await mayBeRunning(host, note.pid, note.identity)) ? note.url : undefined;
}

async function leaveNote({ host, home }: CliContext, url: string, roots: string[]): Promise<void> {
  const { pid } = host.system;
  const note: Whereabouts = { version: 1, url, roots, pid, identity: await host.processes.identify(pid) };
  await writePrivate(host.files, notePath(home), JSON.stringify(note));
}

async function welcome(context: CliContext, url: string, { app = false, open, json }: WebFlags): Promise<void> {
  const { host, cwd } = context;
  const token = tokenInEnvironment(context) ?? (await storedToken(context));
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
  const running = anyServerWillDo && (await runningServer(context));
  if (running) {
    warn(`Tiller is already at ${running}.`);
    await welcome(context, running, flags);
    return 0;
  }
  // On their own machine, and with no limit asked for, the user may do here what the terminal app lets them.
  const isOwn = isLoopback(flags.host) && flags.maxPermissionMode === "yolo";
  const { app: _, open: __, ...serveFlags } = flags;
  const own = { root: [await findRoot(host, cwd), host.system.homeDirectory], allowClients: ["admin" as const] };
  return serve(
    context,
    { ...(isOwn && own), ...serveFlags },
    {
      // The app asks for the list of sessions every few seconds.
      log: (line) => /^\S+ [A-Z]+ \S+ [234]\d\d /.test(line) || warn(line),
      async onListening(url, roots) {
        await leaveNote(context, url, roots);
        await welcome(context, url, flags);
      },
    },
  );
}
