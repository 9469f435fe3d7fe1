import { isLoopback } from "@tiller/http/server/loopback";
import { type Server, startServer } from "@tiller/http/server/start";
import { storedToken, tokenInEnvironment, tokenPath } from "@tiller/http/server/token";
import { existingFolder, findRoot } from "@tiller/runtime/session/workspace";
import { messageOf } from "@tiller/runtime/support/errors";
import { whatIsOff } from "@tiller/runtime/support/grants";
import { isWithin } from "@tiller/runtime/support/paths";
import type { CliContext } from "./command.ts";
import type { ServeFlags } from "./commands/serve.ts";
import { DemoRouter } from "./demo-router.ts";
import { report, warn } from "./print.ts";
import { toRunOptions } from "./run-options.ts";

/** SIGTERM gives running turns time to finish. Ctrl+C or a second signal interrupts them. */
function runUntilSignalled(server: Server, drainMs: number): Promise<void> {
  const impatience = new AbortController();
  let stopping = false;
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
      process.on(signal, () => {
        if (stopping || signal === "SIGINT") impatience.abort();
        if (stopping) return;
        stopping = true;
        setTimeout(() => impatience.abort(), drainMs);
        resolve(server.stop(impatience.signal));
      });
    }
  });
}

interface Hooks {
  /** In place of the one in the environment or the token file. */
  token?: string;
  log?(line: string): void;
  onListening?(url: string, roots: string[]): Promise<void>;
  onStopped?(url: string): Promise<void>;
}

export async function serve(
  context: CliContext,
  flags: ServeFlags,
  { token, log = warn, onListening, onStopped }: Hooks = {},
): Promise<number> {
  const { host, home, cwd } = context;
  const {
    http: _,
    cwd: __,
    json,
    host: address,
    port,
    root,
    maxPermissionMode,
    allowClients = [],
    allowHost = [],
    allowOrigin = [],
    ...rest
  } = flags;
  const { maxTurns, maxBody, approvalTimeout, idleTimeout, drainTimeout, ...runFlags } = rest;
  const folders = (paths: string[] = []): Promise<string[]> =>
    Promise.all(paths.map((path) => existingFolder(host, path, cwd)));
  const roots = root ? await folders(root) : [await findRoot(host, cwd)];
  const ownRoot = roots.find((folder) => isWithin(folder, cwd));
  const linked = await folders(runFlags.addDir);
  const given = token ?? tokenInEnvironment(context);
  const served = [...new Set([...roots, ...linked])];
  const client = new DemoRouter(context.client);

  const server = await startServer({
    ...context,
    client,
    async prepareDemo() {
      const demo = client.add(await (await import("./demo-project.ts")).prepareDemo(host));
      served.push(demo.cwd);
      return demo;
    },
    cwd: ownRoot ? cwd : (roots[0] ?? cwd),
    roots: served,
    token: given ?? (await storedToken(context)),
    address,
    port,
    maxPermissionMode,
    privileges: allowClients,
    hosts: allowHost,
    origins: allowOrigin,
    options: toRunOptions({ ...runFlags, addDir: runFlags.addDir && linked }),
    maxTurns,
    maxBodyBytes: maxBody,
    answerMs: approvalTimeout * 1000,
    idleMs: idleTimeout * 1000,
    version: TILLER_VERSION,
    log,
  });
  const stopped = runUntilSignalled(server, drainTimeout * 1000);
  const tokenFile = given ? undefined : tokenPath(home);
  warn(`Serving ${roots.join(", ")}.${token ? "" : ` The token is in ${tokenFile ?? "TILLER_TOKEN"}.`}`);
  // A session in another root says for itself what is off there.
  for (const sentence of whatIsOff(host, ownRoot ?? roots[0] ?? cwd)) warn(sentence);
  if (!isLoopback(address))
    warn("Other machines can connect, and nothing is encrypted. Put a TLS proxy or a tunnel in front.");
  report({ url: server.url, roots, tokenFile }, { json }, ({ url }) => `listening on ${url}`);
  await onListening?.(server.url, roots).catch((error) => warn(messageOf(error)));
  await stopped.finally(() => client.closeDemos());
  await onStopped?.(server.url);
  return 0;
}
