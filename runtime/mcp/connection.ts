import {
  Client,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { LATE, within } from "../support/abort.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { RUN_FLAGS } from "../support/grants.ts";
import { basename } from "../support/path-syntax.ts";
import { oneLine } from "../support/text.ts";
import { fetchThrough } from "./fetch.ts";
import { HttpTransport } from "./http.ts";
import { addressOf, programOf, type Site } from "./launch.ts";
import { CALL_SECONDS, LONGEST_CALL_SECONDS, MOST_PAGES, STARTUP_SECONDS } from "./limits.ts";
import { storedTokens } from "./oauth.ts";
import type { ServerEntry } from "./settings.ts";
import { StdioTransport } from "./stdio.ts";

const GOODBYE_MS = 500;

/** It interprets a schema. The default compiles a server's schema to code, and warns on the console. */
export const schemaValidator = new CfWorkerJsonSchemaValidator();

function transportFor(site: Site, name: string, entry: ServerEntry): Transport {
  if (entry.command) {
    if (!site.host.grants.run) throw new TillerError("config", `To start it, Deno needs ${RUN_FLAGS}.`);
    return new StdioTransport(site.host, programOf(site, entry));
  }
  const url = addressOf(entry);
  const { headers = {} } = entry;
  const hasOwnKey = Object.keys(headers).some((header) => header.toLowerCase() === "authorization");
  const options = {
    fetch: fetchThrough(site.host),
    requestInit: { headers },
    authProvider: hasOwnKey ? undefined : storedTokens(site, name, url),
  };
  return entry.type === "sse" ? new SSEClientTransport(url, options) : new HttpTransport(url, options);
}

/** One life of a server: a process, or an HTTP session. */
export class Connection {
  readonly client: Client;
  closed = false;
  /** Set when the server announces that its tools or prompts have changed. */
  stale = true;
  readonly #entry: ServerEntry;
  readonly #transport: Transport;

  /** `entry` has its variables filled in. With `negotiate`, it first asks for a revision that has no handshake. */
  constructor(site: Site, name: string, entry: ServerEntry, negotiate: boolean) {
    this.#entry = entry;
    this.#transport = transportFor(site, name, entry);
    const changed = {
      autoRefresh: false,
      debounceMs: 0,
      onChanged: (): void => {
        this.stale = true;
      },
    };
    this.client = new Client(
      { name: "tiller", version: "1" },
      {
        // A remote server has no use for this machine's paths.
        capabilities: entry.command ? { roots: {} } : {},
        jsonSchemaValidator: schemaValidator,
        listMaxPages: MOST_PAGES,
        listChanged: { tools: changed, prompts: changed },
        versionNegotiation: { mode: negotiate ? "auto" : "legacy" },
        logger: {},
      },
    );
    if (entry.command) {
      const uri = `file://${site.root.replace(/^\/?/, "/").split("/").map(encodeURIComponent).join("/")}`;
      this.client.setRequestHandler("roots/list", () => ({ roots: [{ uri, name: basename(site.root) }] }));
    }
    this.client.onclose = (): void => {
      this.closed = true;
    };
  }

  async open(signal: AbortSignal): Promise<void> {
    const seconds = this.#entry.startup_timeout ?? STARTUP_SECONDS;
    signal.throwIfAborted();
    // The SDK's own limit covers the handshake, but not a transport that is still opening.
    const connecting = this.client.connect(this.#transport, { timeout: 2 * seconds * 1000 });
    if ((await within(connecting, seconds * 1000, signal)) === LATE)
      throw new TillerError("failed", `It did not answer within ${seconds} s. Its startup_timeout sets that.`);
  }

  options(signal: AbortSignal): RequestOptions {
    const seconds = this.#entry.timeout ?? CALL_SECONDS;
    const maxTotalTimeout = Math.max(seconds, LONGEST_CALL_SECONDS) * 1000;
    return { signal, timeout: seconds * 1000, resetTimeoutOnProgress: true, maxTotalTimeout };
  }

  /** The server has forgotten the session, so it did not act on the request. Some say so with 400. */
  isForgotten(error: unknown): boolean {
    return error instanceof SdkHttpError && [400, 404].includes(error.status) && !!this.#transport.sessionId;
  }

  /** As against a fault of one request, such as a bad argument or a slow answer. */
  isUnreachable(error: unknown): boolean {
    return (
      this.closed || error instanceof SdkHttpError || !(error instanceof ProtocolError || error instanceof SdkError)
    );
  }

  refusesHandshake(error: unknown): boolean {
    return error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400);
  }

  /** An entry with no type may be a server of the older transport, which takes no POST at its address. */
  mayBeSse(error: unknown): boolean {
    return !this.#entry.type && error instanceof SdkHttpError && [404, 405].includes(error.status);
  }

  explain(error: unknown): TillerError {
    if (error instanceof TillerError) return error;
    const failed = (text: string): TillerError => new TillerError("failed", text);
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
      const seconds = this.#entry.timeout ?? CALL_SECONDS;
      return failed(
        `It did not answer within ${seconds} s and was told to stop; it may have acted. Its timeout sets that.`,
      );
    }
    if (error instanceof SdkHttpError) {
      const hint = { 401: " Check its headers or login.", 404: " Check its url.", 405: " Check its url and type." };
      return failed(`It answered with HTTP ${error.status}.${hint[error.status as keyof typeof hint] ?? ""}`);
    }
    const ending =
      this.#transport instanceof StdioTransport && !(error instanceof ProtocolError) && this.#transport.ending;
    return failed(ending || oneLine(messageOf(error), 4000));
  }

  async close(): Promise<void> {
    const transport = this.#transport;
    if (transport instanceof HttpTransport && !this.closed) {
      // A courtesy: the server expires the session anyway.
      const timer = setTimeout(() => void transport.close(), GOODBYE_MS);
      await Promise.allSettled([transport.terminateSession()]);
      clearTimeout(timer);
    }
    this.closed = true;
    await transport.close();
  }
}
