import { type MessageConnection, ResponseError } from "vscode-jsonrpc/browser";
import type { Indexing } from "./indexing.ts";

/** ContentModified and ServerCancelled: the server asks to be asked again. */
const ASK_AGAIN = [-32801, -32802];
const TRIES = 5;

interface Answer<Reply> {
  reply: Reply | null;
  /** The server had not read the whole project yet. */
  partial: boolean;
}

export type Ask = <Reply>(method: string, params: object) => Promise<Answer<Reply>>;

/** Asks again once the server has read the project, if that takes under `patienceMs`. A question often starts the reading. */
export function asker(rpc: MessageConnection, indexing: Indexing, patienceMs: number): Ask {
  return async <Reply>(method: string, params: object) => {
    const deadline = performance.now() + patienceMs;
    for (let tries = 1; ; tries++) {
      const [wasReading, last] = [indexing.watch(), tries === TRIES];
      try {
        const reply = await rpc.sendRequest<Reply | null>(method, params);
        const partial = await wasReading();
        if (!partial || last || performance.now() >= deadline) return { reply, partial };
      } catch (error) {
        const early = error instanceof ResponseError && (ASK_AGAIN.includes(error.code) || (await wasReading()));
        if (!early || last) throw error;
      }
      await indexing.finished(deadline - performance.now());
    }
  };
}
