import * as z from "zod";
import type { Host } from "../ports/host.ts";
import { LONGEST_TIMER_MS } from "../support/abort.ts";
import { parseJson } from "../support/json.ts";
import { urlOf } from "./endpoint.ts";
import { ModelError } from "./model.ts";
import type { Fields } from "./preset.ts";
import type { Target } from "./target.ts";
import type { PromptSize } from "./window.ts";
import { amount } from "./wire/json.ts";
import type { Post } from "./wire/protocol.ts";

// Ollama answers a prompt that is too long by dropping its oldest messages, the task among them, and says nothing.

const DEFAULT_CONTEXT = 4096;
const CLOUD_TAG = /:([\w.-]+-)?cloud$/i;
const REPLY_ROOM = 256;
/** No tokeniser packs ordinary text tighter. */
const MOST_BYTES_PER_TOKEN = 8;

const running = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.int().optional() })) });

const shown = z.object({
  capabilities: z.array(z.string()).optional(),
  parameters: z.string().default(""),
  remote_host: z.string().optional(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
});
type Shown = z.infer<typeof shown>;

export interface TruncationGuard {
  /** Asks Ollama about the model, once. */
  prepare(post: Pick<Post, "headers" | "signal">): Promise<void>;
  before(size: PromptSize): void;
  after(size: PromptSize, inputTokens: number | undefined): void;
}

function fitModel(target: Target, { capabilities, parameters }: Shown): void {
  if (capabilities?.includes("vision") === false) target.images = false;
  if (capabilities?.includes("thinking") === false) target.traits.reasoning = (): Fields => ({});
  // Over /v1, Ollama replaces the model's own sampling settings with 1 unless the request repeats them.
  const own = (name: string): number | undefined =>
    amount(Number(new RegExp(`^${name} +(\\S+)`, "m").exec(parameters)?.[1]));
  target.temperature ??= own("temperature");
  target.corrections.top_p = own("top_p");
}

export function truncationGuard(host: Host, target: Target): TruncationGuard {
  const api = urlOf(target.endpoint, "/").replace(/(\/v1)?\/(\?.*)?$/, "/api");
  const stated = target.contextStated ? target.context : undefined;
  let asked = false;

  async function prepare({ headers, signal }: Pick<Post, "headers" | "signal">): Promise<void> {
    if (asked) return;
    const limit = AbortSignal.timeout(Math.min(Math.ceil(target.limits.first_byte_timeout * 1000), LONGEST_TIMER_MS));
    const init = { headers, signal: AbortSignal.any([signal, limit]), redirect: "manual" as const };
    const ask = async (path: string, body?: string): Promise<unknown> => {
      const response = await host.fetch(`${api}/${path}`, { ...init, method: body ? "POST" : "GET", body });
      const answer = parseJson(await response.text());
      return response.ok ? answer : undefined;
    };
    const named = JSON.stringify({ model: target.id });
    const model = shown.safeParse(await ask("show", named)).data;
    if (model) fitModel(target, model);
    let actual: number | undefined;
    if (model?.remote_host || CLOUD_TAG.test(target.id)) {
      // It is never loaded here, and has its whole window.
      const info = model?.model_info ?? {};
      actual = amount(info[`${info["general.architecture"]}.context_length`]) ?? target.context;
    } else {
      // Only a loaded model is listed, and a request with no prompt loads it.
      // One that will not load is best explained by the request itself.
      if (!(await ask("generate", named))) return;
      const wanted = [target.id, `${target.id}:latest`].map((name) => name.toLowerCase());
      const listed = running.safeParse(await ask("ps")).data;
      actual = listed?.models.find(({ name }) => wanted.includes(name.toLowerCase()))?.context_length;
    }
    target.context = actual ? Math.min(actual, stated ?? actual) : (stated ?? DEFAULT_CONTEXT);
    asked = true;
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
    prepare,
    before({ tokens }) {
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
