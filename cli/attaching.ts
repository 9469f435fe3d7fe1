import { createHttpClient } from "@tiller/http/client";
import type { Connection } from "@tiller/http/connection";
import { isLoopback } from "@tiller/http/server/loopback";
import { tokenInEnvironment, tokenInFile, tokenPath } from "@tiller/http/server/token";
import { t } from "@tiller/runtime/presentation/words";
import { TillerError } from "@tiller/runtime/support/errors";
import { resolve } from "@tiller/runtime/support/path-syntax";
import { absolutePath } from "@tiller/runtime/support/paths";
import { runTui } from "@tiller/tui/run";
import type { CliContext } from "./command.ts";
import type { AttachFlags } from "./commands/attach.ts";
import { print } from "./print.ts";
import { toRunOptions } from "./run-options.ts";
import { lastSession } from "./target.ts";
import { runningWebServer } from "./web-server.ts";

async function webToken(context: CliContext, url: URL): Promise<string | undefined> {
  const web = isLoopback(url.hostname) ? await runningWebServer(context) : undefined;
  return web && new URL(web.url).port === url.port ? web.token : undefined;
}

/** This machine's own tokens are never sent to another. */
async function localToken(context: CliContext, url: URL): Promise<string | undefined> {
  if (!isLoopback(url.hostname)) return undefined;
  return (await webToken(context, url)) ?? tokenInFile(context, tokenPath(context.home));
}

/** `tiller web` has a new token after a restart, so a refusal changes the one that the next attempt sends. */
function followingWeb(context: CliContext, url: URL, given: Connection): Connection {
  const connection: Connection = {
    ...given,
    async fetch(address, init) {
      const response = await context.host.fetch(address, init);
      if (response.status === 401) connection.token = (await webToken(context, url)) ?? connection.token;
      return response;
    },
  };
  return connection;
}

async function findToken(context: CliContext, url: URL, file: string | undefined): Promise<string> {
  const { host, cwd } = context;
  const token = file
    ? await tokenInFile(context, absolutePath(file, cwd, host.system.homeDirectory))
    : (tokenInEnvironment(context) ?? (await localToken(context, url)));
  if (token) return token;
  const cause = file ? `${file} holds no token` : `There is no token for ${url.host}`;
  throw new TillerError("usage", `${cause}. Set TILLER_TOKEN, or give a copy of the server's token with --token-file.`);
}

export async function attach(
  context: CliContext,
  url: URL,
  prompt: string | undefined,
  flags: AttachFlags,
): Promise<number> {
  const { tokenFile, dir = ".", continue: continues, resume: named, worktree = false, cwd: _, ...runFlags } = flags;
  const { host, home } = context;
  const address = url.origin + url.pathname.replace(/\/$/, "");
  const token = await findToken(context, url, tokenFile);
  const connection = { url: address, token, fetch: host.fetch };
  const isChosen = tokenFile ?? tokenInEnvironment(context);
  const client = createHttpClient(isChosen ? connection : followingWeb(context, url, connection));
  try {
    const cwd = resolve((await client.info()).cwd, dir);
    const resume = continues ? await lastSession({ ...context, client, cwd }) : named;
    const start = { prompt, resume, worktree, attachments: [], options: toRunOptions(runFlags) };
    const { code, session } = await runTui({ client, remote: true, cwd, home, host, start });
    if (session) print(t("Resume with: {0}", `tiller attach ${address} -r ${session}`));
    return code;
  } finally {
    await client.close();
  }
}
