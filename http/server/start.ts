import { TillerError } from "@tiller/runtime/support/errors";
import { randomId } from "@tiller/runtime/support/ids";
import { createApi } from "./api.ts";
import { Gateway } from "./gateway.ts";
import { listen } from "./listen.ts";
import { servePages } from "./pages.ts";
import { exceeds, type ServerContext } from "./settings.ts";

const DRAIN_LOOK_MS = 25;

export interface Server {
  url: string;
  /** Starts no more turns, lets the running ones go on until `impatience` aborts, and interrupts the rest. */
  stop(impatience: AbortSignal): Promise<void>;
}

/** The caller closes `context.client` after `stop`. */
export async function startServer(context: ServerContext): Promise<Server> {
  const { address, options, maxPermissionMode, client, host } = context;
  if (options.permissionMode && exceeds(options.permissionMode, maxPermissionMode)) {
    throw new TillerError("usage", "--permission-mode is above --max-permission-mode. Change one of them.");
  }
  const gateway = new Gateway(context);
  const { sessions } = gateway;
  // Whatever listens on this port next can read what a browser has stored, so browsers get a secret that ends with us.
  const pass = randomId(32);
  const { app, endWaiting } = createApi(gateway, pass);
  servePages(app, context, pass);
  const listener = await listen(context, app.fetch).catch((error) => {
    sessions.stopSweeping();
    throw error;
  });
  return {
    url: `http://${address.includes(":") ? `[${address}]` : address}:${listener.port}`,
    async stop(impatience) {
      sessions.draining = true;
      sessions.stopSweeping();
      while (sessions.working.length > 0) {
        if (impatience.aborted) await Promise.all(sessions.working.map((id) => client.send(id, { type: "interrupt" })));
        await host.clock.sleep(DRAIN_LOOK_MS);
      }
      await gateway.terminals.close();
      endWaiting();
      await listener.close();
    },
  };
}
