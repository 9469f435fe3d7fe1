import type { MessageConnection } from "vscode-jsonrpc/browser";
import { LATE, within } from "../../support/abort.ts";
import type { Documents } from "./documents.ts";
import type { Ask } from "./request.ts";
import { type Capabilities, type Diagnostic, pathOf, uriOf } from "./wire.ts";

const TSSERVER = "typescript.tsserverRequest";

export interface Problem {
  line: number;
  message: string;
}

export interface Report {
  errors: Problem[];
  /** The server may have been speaking of an earlier state of the files. */
  stale: boolean;
}

interface Published {
  uri: string;
  version?: number | null;
  diagnostics: Diagnostic[];
}

function errorsAmong(diagnostics: Diagnostic[]): Problem[] {
  return diagnostics
    .filter(({ severity = 1 }) => severity === 1)
    .map(({ range, message }) => ({ line: range.start.line + 1, message }));
}

/** An error is old if one with its message was there before, first on a line with the same text, then anywhere. */
export function newErrors(before: Problem[], after: Problem[], texts: [before: string[], after: string[]]): Problem[] {
  const sides = { old: before, fresh: after };
  for (const byLine of [true, false]) {
    const keyOf = ({ line, message }: Problem, lines: string[]): string =>
      byLine ? `${lines[line - 1]?.trim()}\n${message}` : message;
    const waiting = new Map<string, Problem[]>();
    for (const problem of sides.old) {
      const key = keyOf(problem, texts[0]);
      if (!waiting.get(key)?.push(problem)) waiting.set(key, [problem]);
    }
    sides.fresh = sides.fresh.filter((problem) => !waiting.get(keyOf(problem, texts[1]))?.pop());
    sides.old = [...waiting.values()].flat();
  }
  return sides.fresh;
}

/** Asks for a file's errors where the server allows it, and otherwise waits until it publishes them. */
export class Diagnostics {
  capabilities: Capabilities = {};
  readonly #rpc: MessageConnection;
  readonly #documents: Documents;
  readonly #published = new Map<string, Published & { revision: number }>();
  readonly #ask: Ask;
  readonly #patienceMs: number;
  #registered = false;
  #wake: (() => void) | undefined;

  constructor(rpc: MessageConnection, documents: Documents, ask: Ask, patienceMs: number) {
    this.#ask = ask;
    this.#patienceMs = patienceMs;
    this.#rpc = rpc;
    this.#documents = documents;
    rpc.onNotification("textDocument/publishDiagnostics", (published: Published) => {
      const path = pathOf(published.uri);
      if (path && documents.versionOf(path)) this.#published.set(path, { ...published, revision: documents.revision });
      this.#wake?.();
    });
    rpc.onRequest("client/registerCapability", ({ registrations }: { registrations: { method: string }[] }) => {
      this.#registered ||= registrations.some(({ method }) => method === "textDocument/diagnostic");
      this.#wake?.();
      return null;
    });
  }

  async of(path: string, text: string): Promise<Report> {
    await this.#documents.show(path, text);
    if (this.capabilities.executeCommandProvider?.commands.includes(TSSERVER)) return this.#askTsserver(path);
    const version = this.#documents.versionOf(path) ?? 0;
    const deadline = performance.now() + this.#patienceMs;
    while (!this.#registered && !this.capabilities.diagnosticProvider) {
      const last = this.#published.get(path);
      // Versions are revisions, so one that came later than the text did is at least as high.
      if (last && (last.version ?? last.revision) >= version) {
        const stale = typeof last.version !== "number" || last.revision < this.#documents.revision;
        return { errors: errorsAmong(last.diagnostics), stale };
      }
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      // Some servers say nothing when a file's errors are what they were.
      if ((await within(woken, Math.max(0, deadline - performance.now()))) === LATE)
        return { errors: errorsAmong(last?.diagnostics ?? []), stale: true };
    }
    const request = { textDocument: { uri: uriOf(path) } };
    const { reply, partial } = await this.#ask<{ items: Diagnostic[] }>("textDocument/diagnostic", request);
    return { errors: errorsAmong(reply?.items ?? []), stale: partial };
  }

  /** typescript-language-server publishes in instalments with no version, so its tsserver is asked directly. */
  async #askTsserver(path: string): Promise<Report> {
    type Reply = { body?: { start: { line: number }; text: string; category: string }[] };
    const ask = async (command: string): Promise<Problem[]> => {
      const request = { command: TSSERVER, arguments: [command, { file: uriOf(path) }] };
      const { body } = await this.#rpc.sendRequest<Reply>("workspace/executeCommand", request);
      if (!body) throw new Error("tsserver gave no answer");
      const errors = body.filter(({ category }) => category === "error");
      return errors.map(({ start, text }) => ({ line: start.line, message: text }));
    };
    return {
      errors: [...(await ask("syntacticDiagnosticsSync")), ...(await ask("semanticDiagnosticsSync"))],
      stale: false,
    };
  }
}
