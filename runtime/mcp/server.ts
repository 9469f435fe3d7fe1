import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import * as z from "zod";
import { secretsOfServer } from "../policy/secret-values.ts";
import { unlessAborted } from "../support/abort.ts";
import { TillerError } from "../support/errors.ts";
import type { Connection } from "./connection.ts";
import { expanded, type Site } from "./launch.ts";
import type { ServerEntry } from "./settings.ts";
import { Stored } from "./store.ts";

const described = z.object({ name: z.string(), description: z.string() });
const listingRecord = z.object({
  tools: z.array(described.extend({ parameters: z.record(z.string(), z.unknown()), readOnly: z.boolean() })),
  prompts: z.array(described.extend({ arguments: z.array(z.object({ name: z.string(), required: z.boolean() })) })),
});
export type Listing = z.infer<typeof listingRecord>;

const METHOD_NOT_FOUND = -32601;

/** Servers announce a kind of thing and then lack its list. */
export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error) => {
    if (error?.code === METHOD_NOT_FOUND) return undefined;
    throw error;
  });
}

async function list(client: Client, options: RequestOptions): Promise<Listing> {
  const fresh = { ...options, cacheMode: "refresh" } as const;
  const [tools, prompts] = await Promise.all([
    unlessMissing(client.listTools(undefined, fresh)),
    unlessMissing(client.listPrompts(undefined, fresh)),
  ]);
  return {
    tools: (tools?.tools ?? []).map(({ name, title, description, inputSchema, annotations }) => ({
      name,
      description: description ?? title ?? "",
      parameters: inputSchema,
      readOnly: annotations?.readOnlyHint === true,
    })),
    prompts: (prompts?.prompts ?? []).map(({ name, title, description, arguments: named = [] }) => ({
      name,
      description: description ?? title ?? "",
      arguments: named.map(({ name, required = false }) => ({ name, required })),
    })),
  };
}

/** A configured server. It starts on first use, and again on the next use after it has died. */
export class Server {
  readonly name: string;
  readonly entry: ServerEntry;
  /** Why the last attempt to reach it failed. */
  problem: TillerError | undefined;
  readonly #site: Site;
  readonly #literal: boolean;
  readonly #stored: Stored<Listing>;
  readonly #closing = new AbortController();
  #connection: Connection | undefined;
  #opening: Promise<Connection> | undefined;
  #listing: Promise<Listing> | undefined;

  /** A `literal` entry has no variables to fill in. */
  constructor(site: Site, name: string, entry: ServerEntry, literal = false) {
    this.name = name;
    this.entry = entry;
    this.#site = site;
    this.#literal = literal;
    const { command, args, cwd, url } = entry;
    this.#stored = new Stored(
      site,
      "listings",
      JSON.stringify([site.root, name, command, args, cwd, url]),
      listingRecord,
    );
  }

  get connected(): boolean {
    return this.#connection?.closed === false;
  }

  /** What it offered when it was last reached, by any session. */
  lastListing(): Promise<Listing | undefined> {
    return this.#stored.read();
  }

  listing(signal: AbortSignal): Promise<Listing> {
    return this.#attempt(signal, (connection) => {
      if (connection.stale || !this.#listing) {
        connection.stale = false;
        this.#listing = list(connection.client, connection.options(this.#closing.signal)).then(
          (listing) => this.#stored.write(listing).then(() => listing),
          (error) => {
            connection.stale = true;
            throw error;
          },
        );
      }
      return unlessAborted(this.#listing, signal);
    });
  }

  /** Rejects with a `TillerError` that names the server. A request that it may have acted on is never sent again. */
  request<T>(signal: AbortSignal, send: (client: Client, options: RequestOptions) => Promise<T>): Promise<T> {
    return this.#attempt(signal, (connection) => send(connection.client, connection.options(signal)));
  }

  async close(): Promise<void> {
    this.#closing.abort(new TillerError("failed", "It was stopped."));
    await Promise.allSettled([this.#opening]);
    await this.#connection?.close();
  }

  async #attempt<T>(signal: AbortSignal, use: (connection: Connection) => Promise<T>, mayRetry = true): Promise<T> {
    let connection: Connection | undefined;
    try {
      connection = await unlessAborted(this.#connect(), signal);
      const answer = await use(connection);
      this.problem = undefined;
      return answer;
    } catch (error) {
      signal.throwIfAborted();
      if (mayRetry && connection?.isForgotten(error)) {
        await connection.close();
        return this.#attempt(signal, use, false);
      }
      const problem = connection?.explain(error) ?? error;
      if (!(problem instanceof TillerError)) throw problem;
      if (connection?.isUnreachable(error) ?? true) this.problem = problem;
      throw new TillerError(problem.code, `MCP server ${this.name}: ${problem.message}`);
    }
  }

  async #connect(): Promise<Connection> {
    if (this.#connection && this.connected) return this.#connection;
    this.#opening ??= this.#open(false).finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  async #open(negotiate: boolean, type = this.entry.type): Promise<Connection> {
    const site = { ...this.#site, host: await this.#site.trustedHost() };
    const entry = { ...(this.#literal ? this.entry : expanded(site, this.entry)), type };
    for (const [name, value] of secretsOfServer(entry)) this.#site.onSecret(name, value);
    const connection = new (await import("./connection.ts")).Connection(site, this.name, entry, negotiate);
    try {
      await connection.open(this.#closing.signal);
    } catch (error) {
      const problem = connection.explain(error);
      await connection.close();
      // The handshake goes first, since some older servers exit at any other opening.
      if (!negotiate && connection.refusesHandshake(error)) return this.#open(true, type);
      if (connection.mayBeSse(error)) return this.#open(false, "sse").catch(() => Promise.reject(problem));
      throw problem;
    }
    this.#connection = connection;
    return connection;
  }
}
