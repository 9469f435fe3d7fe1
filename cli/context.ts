import type { Host } from "@tiller/runtime/ports/host";
import type { Client } from "@tiller/runtime/protocol/client";
import { findHome } from "@tiller/runtime/session/locations";
import type { Installation } from "@tiller/runtime/session/session";
import { existingFolder } from "@tiller/runtime/session/workspace";
import { codeOf, TillerError } from "@tiller/runtime/support/errors";
import { normalize } from "@tiller/runtime/support/path-syntax";
import type { CliContext } from "./command.ts";

async function createHost(assetDirectory: string): Promise<Host> {
  if ("Deno" in globalThis) return (await import("@tiller/adapters/deno/host")).createDenoHost({ assetDirectory });
  return (await import("@tiller/adapters/node/host")).createNodeHost({ assetDirectory });
}

/** The runtime loads with its first command, so that the interface can draw before it. */
export function lazyRuntime(installation: Installation): Client {
  let loading: Promise<Client> | undefined;
  const runtime = (): Promise<Client> => {
    loading ??= import("@tiller/runtime/runtime").then(({ createRuntime }) => createRuntime(installation));
    return loading;
  };
  return {
    send: async (session, command) => (await runtime()).send(session, command),
    request: async (request) => (await runtime()).request(request),
    subscribe: async (session, subscription) => (await runtime()).subscribe(session, subscription),
    close: async () => (await loading)?.close(),
  };
}

function currentFolder(): string {
  try {
    return normalize(process.cwd());
  } catch (cause) {
    if (codeOf(cause) !== "ENOENT") throw cause;
    const message =
      'The current folder has been deleted. Change to another, or run `cd "$PWD"` if it has been made again.';
    throw new TillerError("usage", message, { cause });
  }
}

export async function openContext(assetDirectory: string, folder = "."): Promise<CliContext> {
  const host = await createHost(normalize(assetDirectory));
  const current = currentFolder();
  const cwd = await existingFolder(host, folder, current);
  const home = await findHome(host, current);
  return { host, home, cwd, client: lazyRuntime({ host, home }) };
}
