import { within } from "@tiller/runtime/support/abort";
import { codeOf, messageOf, TillerError } from "@tiller/runtime/support/errors";
import type { ServerContext } from "./settings.ts";

/** How long responses that are under way get to reach their readers. */
const FLUSH_MS = 2000;

type Handler = (request: Request) => Response | Promise<Response>;

export interface Listener {
  port: number;
  close(): Promise<void>;
}

interface Socket {
  port: number;
  /** Resolves when the last response has ended. */
  finish(): Promise<unknown>;
  cut(): void;
}

/** Hono copies a request whose length it must count, and Node cannot copy the adapter's stand-in for one. */
function copyable(request: Request): Request {
  if (request.method !== "POST" || request.headers.has("content-length")) return request;
  const { url, method, headers, body, signal } = request;
  const init = { method, headers, body, signal, duplex: "half" };
  return new Request(url, init);
}

async function listenOnNode({ address, port }: ServerContext, fetch: Handler): Promise<Socket> {
  const [{ getRequestListener }, { createServer }] = await Promise.all([
    import("@hono/node-server"),
    import("node:http"),
  ]);
  // The model SDKs share this process, and need the real Request and Response.
  const server = createServer(
    getRequestListener((request) => fetch(copyable(request)), { overrideGlobalObjects: false }),
  );
  // Longer than clients and proxies keep a connection, so that none is closed just as they use it.
  server.keepAliveTimeout = 75_000;
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(port, address, resolve));
  return {
    port: (server.address() as { port: number }).port,
    finish() {
      const reaper = setInterval(() => server.closeIdleConnections(), 10);
      return new Promise((resolve) => server.close(resolve)).finally(() => clearInterval(reaper));
    },
    cut: () => server.closeAllConnections(),
  };
}

function listenOnDeno({ address, port }: ServerContext, fetch: Handler): Socket {
  const host = `${address.includes(":") ? `[${address}]` : address}:${port}`;
  // Asked first, or Deno would prompt.
  if (Deno.permissions.querySync({ name: "net", host }).state !== "granted") {
    throw new TillerError("forbidden", `Deno does not allow Tiller to listen. Add ${host} to --allow-net.`);
  }
  const server = Deno.serve({ hostname: address, port, onListen: () => undefined }, (request) => fetch(request));
  return { port: server.addr.port, finish: () => server.shutdown(), cut: () => server.unref() };
}

export async function listen(context: ServerContext, fetch: Handler): Promise<Listener> {
  let socket: Socket;
  try {
    socket = context.host.system.runtime === "deno" ? listenOnDeno(context, fetch) : await listenOnNode(context, fetch);
  } catch (error) {
    if (error instanceof TillerError) throw error;
    const cause = codeOf(error) === "EADDRINUSE" ? "the port is in use" : messageOf(error);
    throw new TillerError(
      "usage",
      `Cannot listen on ${context.address}:${context.port}: ${cause}. Choose another --port or --host.`,
    );
  }
  return {
    port: socket.port,
    async close() {
      await within(socket.finish(), FLUSH_MS);
      socket.cut();
    },
  };
}
