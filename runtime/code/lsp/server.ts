import type { Session } from "../../session/session.ts";
import { LATE, within } from "../../support/abort.ts";
import { messageOf } from "../../support/errors.ts";
import { basename } from "../../support/path-syntax.ts";
import { ToolError } from "../../tools/tool.ts";
import { type Connection, connect } from "./connection.ts";
import { Diagnostics } from "./diagnostics.ts";
import { Documents } from "./documents.ts";
import type { ServerSpec } from "./find.ts";
import { Indexing } from "./indexing.ts";
import { type Ask, asker } from "./request.ts";
import { type Capabilities, CLIENT_CAPABILITIES, uriOf } from "./wire.ts";

/** A server that takes this many times `lsp.timeout` over one job is ended. */
const HUNG_FACTOR = 8;
const DEFAULT_OPTIONS: Record<string, object> = {
  // A second, syntax-only tsserver would answer from one file while the project loads.
  typescript: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never" } },
  go: { pullDiagnostics: true },
};

export interface Conversation {
  documents: Documents;
  diagnostics: Diagnostics;
  ask: Ask;
}

/** One running server. Jobs take turns, since each sets what the server takes the files to hold. */
export class LanguageServer {
  readonly spec: ServerSpec;
  /** Why it is gone, once it is. */
  ending: string | undefined;
  ready = false;
  /** Jobs that have not finished. */
  pending = 0;
  readonly #session: Session;
  readonly #connection: Promise<Connection>;
  readonly #conversation: Promise<Conversation>;
  /** Rejects each job that is waiting when the server goes. */
  readonly #gone = new AbortController();
  #queue: Promise<unknown>;

  constructor(session: Session, spec: ServerSpec) {
    this.spec = spec;
    this.#session = session;
    this.#connection = connect(session, spec.command);
    this.#conversation = this.#connection.then((connection) => this.#initialize(connection));
    this.#queue = this.#watched(this.#conversation).catch((error) => this.stop(`did not start: ${messageOf(error)}`));
  }

  /** Runs once the server knows the files as they are on disk, apart from `own`, which the job shows it. */
  run<T>(own: string, job: (conversation: Conversation) => Promise<T>): Promise<T> {
    const work = async (): Promise<T> => {
      this.#gone.signal.throwIfAborted();
      const conversation = await this.#conversation;
      await conversation.documents.catchUp(own);
      return job(conversation);
    };
    this.pending++;
    const result = this.#queue.then(() => this.#watched(work())).finally(() => this.pending--);
    this.#queue = Promise.allSettled([result]);
    return result.catch((error) => {
      if (error instanceof ToolError) throw error;
      const what = this.ending ?? `answered: ${messageOf(error)}`;
      throw new ToolError("language_server", `The ${this.spec.language} language server ${what}`);
    });
  }

  async stop(why: string): Promise<void> {
    this.#end(why);
    const [started] = await Promise.allSettled([this.#connection]);
    if (started.status === "rejected") return;
    started.value.child.kill();
    await started.value.ended;
  }

  #end(why: string): void {
    this.ending ??= why;
    this.#gone.abort(new Error(why));
  }

  async #watched<T>(work: Promise<T>): Promise<T> {
    const outcome = await within(work, this.#session.config.lsp.timeout * 1000 * HUNG_FACTOR, this.#gone.signal);
    if (outcome !== LATE) return outcome;
    await this.stop("stopped answering, and was ended.");
    throw this.#gone.signal.reason;
  }

  async #initialize({ rpc, ended }: Connection): Promise<Conversation> {
    void ended.then((why) => this.#end(why));
    const { root } = this.#session.workspace;
    const workspaceFolders = [{ uri: uriOf(root), name: basename(root) }];
    const documents = new Documents(this.#session, this.spec, rpc);
    const patienceMs = this.#session.config.lsp.timeout * 1000;
    const ask = asker(rpc, new Indexing(rpc), patienceMs / 2);
    const diagnostics = new Diagnostics(rpc, documents, ask, patienceMs);
    rpc.onRequest("workspace/configuration", ({ items }: { items: unknown[] }) => items.map(() => null));
    rpc.onRequest("workspace/workspaceFolders", () => workspaceFolders);
    rpc.onRequest("workspace/applyEdit", () => ({ applied: false }));
    rpc.onRequest(() => null);
    rpc.listen();
    const { capabilities } = await rpc.sendRequest<{ capabilities: Capabilities }>("initialize", {
      // Tiller's own id means nothing inside the sandbox, and a server that cannot find its parent exits.
      processId: null,
      clientInfo: { name: "Tiller" },
      rootUri: uriOf(root),
      workspaceFolders,
      capabilities: CLIENT_CAPABILITIES,
      initializationOptions: { ...DEFAULT_OPTIONS[this.spec.language], ...this.spec.options },
    });
    diagnostics.capabilities = capabilities;
    await rpc.sendNotification("initialized", {});
    this.ready = true;
    return { documents, diagnostics, ask };
  }
}
