import type { MessageConnection } from "vscode-jsonrpc/browser";
import { LATE, within } from "../../support/abort.ts";

/** Progress of other kinds, such as a build's or an error that stays on show, leaves the answers whole. */
const READING_PROJECT = /^(?!error).*(index|load|initializ|import|scan|setting up)/i;
/** A server asks for a token before it says what for, and need never use it. */
const UNUSED_TOKEN_MS = 500;

type Token = string | number;

/** Whether a server is still reading the project. Until it has, it answers from the part that it knows and does not say so. */
export class Indexing {
  /** Tokens that have not begun, each with the timer that forgets it. */
  readonly #unused = new Map<Token, ReturnType<typeof setTimeout>>();
  readonly #reading = new Set<Token>();
  #starts = 0;
  /** rust-analyzer's own word, which also covers the gaps between its stages. */
  #quiescent: boolean | undefined;
  #wake: (() => void) | undefined;

  constructor(rpc: MessageConnection) {
    rpc.onRequest("window/workDoneProgress/create", ({ token }: { token: Token }) => {
      const forget = setTimeout(() => this.#close(token), UNUSED_TOKEN_MS);
      this.#unused.set(token, forget);
      return null;
    });
    rpc.onUnhandledProgress(({ token, value: { kind, title } }) => {
      if (kind === "report") return;
      this.#close(token);
      if (kind !== "begin" || !READING_PROJECT.test(title)) return;
      this.#reading.add(token);
      this.#starts++;
    });
    rpc.onNotification("experimental/serverStatus", ({ quiescent }: { quiescent: boolean }) => {
      this.#quiescent = quiescent;
      this.#wake?.();
    });
  }

  get #busy(): boolean {
    return this.#quiescent === undefined ? this.#reading.size > 0 : !this.#quiescent;
  }

  /** Returns a function that tells whether the server has been reading at any time since. */
  watch(): () => Promise<boolean> {
    const [wasBusy, starts] = [this.#busy, this.#starts];
    return async () => {
      await this.#while(() => this.#unused.size > 0, UNUSED_TOKEN_MS);
      return wasBusy || this.#busy || this.#starts > starts;
    };
  }

  /** Waits until the server has finished, but no longer than `ms`. */
  finished(ms: number): Promise<void> {
    return this.#while(() => this.#busy, ms);
  }

  async #while(holds: () => boolean, ms: number): Promise<void> {
    const deadline = performance.now() + ms;
    while (holds()) {
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      if ((await within(woken, Math.max(0, deadline - performance.now()))) === LATE) return;
    }
  }

  #close(token: Token): void {
    clearTimeout(this.#unused.get(token));
    this.#unused.delete(token);
    this.#reading.delete(token);
    this.#wake?.();
  }
}
