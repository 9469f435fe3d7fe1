import type { MessageConnection } from "vscode-jsonrpc/browser";
import { hiddenFromModel } from "../../policy/hidden.ts";
import type { Session } from "../../session/session.ts";
import { settledStamp, stampOf } from "../../support/stamps.ts";
import { decode } from "../../support/text.ts";
import { extensionOf, grammarFor } from "../index/grammars.ts";
import { lookAt, passOver } from "../look.ts";
import { closingOf } from "../session-reader.ts";
import type { ServerSpec } from "./find.ts";
import { FILE_EVENT, uriOf } from "./wire.ts";

const MOST_OPEN = 60;
const LARGEST_FILE = 2_000_000;
const LANGUAGE_IDS: Record<string, string> = { tsx: "typescriptreact", jsx: "javascriptreact", c: "c" };
/** Files that say how a project is built. */
const PROJECT_FILE =
  /(?:^|\/)(?:[jt]sconfig.*\.json|package\.json|pyrightconfig\.json|pyproject\.toml|go\.(?:mod|work)|Cargo\.toml|pom\.xml|compile_commands\.json)$/;

/** Undefined for what is absent or too large to hand to a server. */
export async function readText({ host: { files } }: Session, path: string): Promise<string | undefined> {
  const info = await lookAt(files, path);
  const bytes = info?.kind === "file" && info.size <= LARGEST_FILE && (await files.read(path).catch(passOver));
  return bytes ? decode(bytes) : undefined;
}

/** What one server has been told about the project's files. */
export class Documents {
  /** Rises whenever the server is told of a change. */
  revision = 0;
  readonly #session: Session;
  readonly #spec: ServerSpec;
  readonly #rpc: MessageConnection;
  /** The least recently used first. */
  readonly #open = new Map<string, { text: string; version: number }>();
  #stamps: Map<string, number> | undefined;

  constructor(session: Session, spec: ServerSpec, rpc: MessageConnection) {
    this.#session = session;
    this.#spec = spec;
    this.#rpc = rpc;
  }

  versionOf(path: string): number | undefined {
    return this.#open.get(path)?.version;
  }

  /** Makes `text` what the server takes the file to hold, whatever is on disk. */
  async show(path: string, text: string): Promise<void> {
    const known = this.#open.get(path);
    const version = known?.text === text ? known.version : ++this.revision;
    this.#open.delete(path);
    this.#open.set(path, { text, version });
    const uri = uriOf(path);
    if (!known) {
      const languageId = LANGUAGE_IDS[extensionOf(path)] ?? grammarFor(path) ?? this.#spec.language;
      await this.#rpc.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId, version, text } });
    } else if (known.version !== version) {
      const change = { textDocument: { uri, version }, contentChanges: [{ text }] };
      await this.#rpc.sendNotification("textDocument/didChange", change);
    }
  }

  /** Tells the server of whatever commands, the user or an undo have done since it last heard, except to `own`. */
  async catchUp(own?: string): Promise<void> {
    const changes = (await this.#changes()).filter(({ path, type }) => path !== own || type !== FILE_EVENT.changed);
    if (changes.length > 0) {
      this.revision++;
      const events = changes.map(({ path, type }) => ({ uri: uriOf(path), type }));
      await this.#rpc.sendNotification("workspace/didChangeWatchedFiles", { changes: events });
    }
    for (const path of [...this.#open.keys()].slice(0, -MOST_OPEN)) await this.#close(path);
    // A server that watches for itself may not have noticed yet, but it cannot miss a file that is opened.
    const sources = changes.map(({ path }) => path).filter((path) => this.#spec.extensions.includes(extensionOf(path)));
    for (const path of new Set([...this.#open.keys(), ...sources.slice(0, MOST_OPEN)])) {
      if (path === own) continue;
      const text = await readText(this.#session, path);
      await (text === undefined ? this.#close(path) : this.show(path, text));
    }
  }

  async #close(path: string): Promise<void> {
    if (!this.#open.delete(path)) return;
    await this.#rpc.sendNotification("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
  }

  async #changes(): Promise<{ path: string; type: number }[]> {
    const session = this.#session;
    const { host, workspace } = session;
    const [before, now] = [this.#stamps, new Map<string, number>()];
    const changes: { path: string; type: number }[] = [];
    const lookedAt = host.clock.now();
    for (const name of await (await host.openSearch()).listFiles(workspace.root, closingOf(session))) {
      if (!this.#spec.extensions.includes(extensionOf(name)) && !PROJECT_FILE.test(name)) continue;
      const path = `${workspace.root}/${name}`;
      const info = await lookAt(host.files, path);
      now.set(path, settledStamp(info, lookedAt));
      if (before && before.get(path) !== stampOf(info))
        changes.push({ path, type: before.has(path) ? FILE_EVENT.changed : FILE_EVENT.created });
    }
    for (const path of before?.keys() ?? []) if (!now.has(path)) changes.push({ path, type: FILE_EVENT.deleted });
    this.#stamps = now;
    const hidden = await hiddenFromModel(session);
    return changes.filter(({ path }) => !hidden(path));
  }
}
