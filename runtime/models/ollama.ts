import * as z from "zod";
import type { Host } from "../ports/host.ts";
import { parseJson } from "../support/json.ts";
import { urlOf } from "./endpoint.ts";
import { ModelError } from "./model.ts";
import type { Target } from "./target.ts";
import type { PromptSize } from "./window.ts";
import { NO_TIMEOUT, type Post } from "./wire/protocol.ts";

// Ollama answers a prompt that is too long by dropping its oldest messages, the task among them, and says nothing.

const DEFAULT_CONTEXT = 4096;
const REPLY_ROOM = 256;
/** No tokeniser packs ordinary text tighter. */
const MOST_BYTES_PER_TOKEN = 8;

const running = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.int().optional() })) });

export interface TruncationGuard {
  before(size: PromptSize, post: Pick<Post, "headers" | "signal">): Promise<void>;
  after(size: PromptSize, inputTokens: number | undefined): void;
}

export function truncationGuard(host: Host, target: Target): TruncationGuard {
  const api = urlOf(target.endpoint, "/").replace(/(\/v1)?\/(\?.*)?$/, "/api");
  const stated = target.contextStated ? target.context : undefined;
  let asked = false;

  async function learnWindow({ headers, signal }: Pick<Post, "headers" | "signal">): Promise<void> {
    const limit = AbortSignal.timeout(Math.min(Math.ceil(target.limits.first_byte_timeout * 1000), NO_TIMEOUT));
    const init = { headers, signal: AbortSignal.any([signal, limit]), redirect: "manual" as const };
    // Only a loaded model is listed, and a request with no prompt loads it.
    const loaded = await host.fetch(`${api}/generate`, {
      ...init,
      method: "POST",
      body: JSON.stringify({ model: target.id }),
    });
    await loaded.text();
    const listed = running.safeParse(parseJson(await (await host.fetch(`${api}/ps`, init)).text())).data;
    const wanted = [target.id, `${target.id}:latest`].map((name) => name.toLowerCase());
    const actual = listed?.models.find(({ name }) => wanted.includes(name.toLowerCase()))?.context_length;
    if (actual) target.context = Math.min(actual, stated ?? actual);
    // A model that would not load is best explained by the request itself.
    else if (loaded.ok) target.context = stated ?? DEFAULT_CONTEXT;
    asked = loaded.ok;
  }

  function overflow(): ModelError {
    // The user may restart the server before trying again.
    asked = false;
    return new ModelError(
      "overflow",
      `The conversation does not fit the ${target.context} tokens that Ollama gives ${target.id}, and Ollama would silently ` +
        "drop its start. Restart Ollama with OLLAMA_CONTEXT_LENGTH=64000 or more.",
    );
  }

  return {
    async before({ tokens }, post) {
      if (!asked) await learnWindow(post);
      if (tokens + REPLY_ROOM > target.context) throw overflow();
    },
    // Dense text can overflow although the estimate fitted. The count then comes back too small for what was sent.
    after({ bytes, counted }, inputTokens) {
      const added = bytes - counted.bytes;
      const couldOverflow = counted.tokens + added > target.context;
      if (!inputTokens || !couldOverflow) return;
      if (inputTokens >= target.context - 1 || inputTokens < counted.tokens + added / MOST_BYTES_PER_TOKEN)
        throw overflow();
    },
  };
}
