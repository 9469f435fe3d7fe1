import type { LoadedConfig } from "../config/load.ts";
import { addSecret } from "../policy/redact.ts";
import type { Host } from "../ports/host.ts";
import { topOf } from "../session/lineage.ts";
import type { Session } from "../session/session.ts";
import { withTrustedPath } from "../session/trusted-path.ts";
import { TillerError } from "../support/errors.ts";
import { ownEntry } from "../support/json.ts";
import { oneLine } from "../support/text.ts";
import { usableServers } from "./names.ts";
import { Server } from "./server.ts";

/** Those about `.mcp.json` or an `mcp.` key, such as that it waits for trust. */
export function serverWarnings({ warnings }: LoadedConfig): string[] {
  return warnings.filter((warning) => /\bmcp\./.test(warning));
}

export function noSuchServer(name: string, others: readonly string[], loaded: LoadedConfig): TillerError {
  const instead = others.length > 0 ? `Use one of: ${others.join(", ")}.` : "None is available.";
  const waiting = serverWarnings(loaded);
  return new TillerError(
    "not_found",
    [`There is no MCP server "${oneLine(name, 60)}".`, instead, ...waiting].join(" "),
  );
}

/** The one copy of each server that a session and its children share. */
class Servers {
  readonly #session: Session;
  readonly #held = new Map<string, { server: Server; key: string }>();
  readonly #stopping: Promise<void>[] = [];

  constructor(session: Session) {
    this.#session = session;
    session.onClose(async () => {
      for (const name of this.#held.keys()) void this.stop(name);
      await Promise.all(this.#stopping);
    });
  }

  /** Only the config in force names servers, so one that waits for trust cannot be had. */
  get(name: string): Server {
    for (const [held, { key }] of this.#held) if (key !== this.#keyOf(held)) void this.stop(held);
    const session = this.#session;
    const { host, home, config, workspace, options, loaded } = session;
    const entry = ownEntry(config.mcp, name);
    if (!entry) throw noSuchServer(name, Object.keys(config.mcp), loaded);
    const onSecret = (label: string, value: string): void => addSecret(session, label, value);
    const trustedHost = (): Promise<Host> => withTrustedPath(host, session.config, session.workspace);
    const fromEditor = Object.hasOwn(options.mcpServers ?? {}, name);
    const server =
      this.#held.get(name)?.server ??
      new Server({ host, home, root: workspace.root, trustedHost, onSecret }, name, entry, fromEditor);
    this.#held.set(name, { server, key: this.#keyOf(name) });
    return server;
  }

  stop(name: string): Promise<void> {
    const stopped = this.#held.get(name)?.server.close() ?? Promise.resolve();
    this.#held.delete(name);
    this.#stopping.push(stopped);
    return stopped;
  }

  #keyOf(name: string): string {
    return JSON.stringify([this.#session.workspace.root, this.#session.config.mcp[name]]);
  }
}

const createServers = (session: Session): Servers => new Servers(session);

export function serversOf(session: Session): Servers {
  return topOf(session).service(createServers);
}

export function requireUsable(session: Session, server: string): string {
  const usable = usableServers(session);
  if (usable.includes(server)) return server;
  throw noSuchServer(server, usable, topOf(session).loaded);
}
