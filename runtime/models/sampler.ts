import type { Host } from "../ports/host.ts";
import type { Message } from "../protocol/messages.ts";
import { costOf, type Usage } from "./cost.ts";
import { urlOf } from "./endpoint.ts";
import type { Failure } from "./failures.ts";
import { type Model, ModelError, type ModelReply, type ModelRequest, type SampleOptions } from "./model.ts";
import type { ProtocolName } from "./preset.ts";
import type { Target } from "./target.ts";
import { clampOutput, createGauge } from "./window.ts";
import { join } from "./wire/body.ts";
import { createDraft } from "./wire/draft.ts";
import { headersFor, obtainKey } from "./wire/headers.ts";
import type { CreateProtocol } from "./wire/protocol.ts";
import { requestEncoder } from "./wire/request.ts";
import { streamReply } from "./wire/stream.ts";

const PROTOCOLS: Record<ProtocolName, () => Promise<{ createProtocol: CreateProtocol }>> = {
  chat: () => import("./protocols/chat.ts"),
  responses: () => import("./protocols/responses.ts"),
  messages: () => import("./protocols/messages.ts"),
};

const OLLAMA_PORT = "11434";

export async function createSampler(host: Host, target: Target): Promise<Model["sample"]> {
  const { endpoint, traits, pricing } = target;
  const { clock } = host;
  const protocol = (await PROTOCOLS[endpoint.protocol]()).createProtocol(host, target);
  const isOllama = endpoint.provider === "ollama" || endpoint.url.port === OLLAMA_PORT;
  const guard = isOllama ? (await import("./ollama.ts")).truncationGuard(host, target) : undefined;
  // Ollama holds a call back until all of it is written, which takes a slow machine many minutes.
  const patient = { idle_timeout: Math.max(target.limits.idle_timeout, target.limits.first_byte_timeout) };
  const limits = { ...target.limits, ...(isOllama && patient) };
  const encoder = requestEncoder(target, protocol);
  const gauge = createGauge(target);
  const url = urlOf(endpoint, protocol.path);
  const origin = { provider: endpoint.provider, model: target.id };
  /** The last message of each request that was answered. */
  const lastAnswered = new WeakSet<Message>();
  let key: string | undefined;
  /** The buffer of a request that has been answered. Reusing it saves megabytes of garbage a step in a long session. */
  let spare: ArrayBuffer | undefined;

  async function attempt(
    request: ModelRequest,
    options: SampleOptions,
    draft: ReturnType<typeof createDraft>,
  ): Promise<ModelReply> {
    const { signal } = options;
    const routing = traits.cacheKey && "header" in traits.cacheKey && { [traits.cacheKey.header]: request.cacheKey };
    const headers = headersFor(endpoint, key, { ...traits.headers, ...routing });
    await guard?.prepare({ headers, signal });
    const prompt = encoder.prompt(request);
    const size = gauge.measure(request, prompt);
    guard?.before(size);
    const wanted = request.maxOutput ?? target.maxOutput ?? protocol.defaultOutput;
    const maxOutput = wanted && clampOutput(Math.min(wanted, traits.output ?? wanted), target.context, size);
    const body = join(encoder.body(request, prompt, maxOutput), spare);
    spare = undefined;
    const { stop, replay: record } = await streamReply(protocol, limits, { url, headers, body, signal }, draft);
    spare = body.buffer;
    for (const last of request.messages.slice(-1)) lastAnswered.add(last);
    const { text, reasoning, calls, usage } = draft;
    guard?.after(size, usage.input);
    if (traits.acceptsOverflow && (usage.input ?? 0) > target.context) {
      throw new ModelError(
        "overflow",
        `The conversation is over the ${target.context} tokens that ${target.id} can read. Start a new session.`,
      );
    }
    if (usage.input) gauge.correct(request, size, usage.input);
    const replay = record === undefined ? {} : { replay: { protocol: endpoint.protocol, record } };
    return { message: { role: "assistant", text, reasoning, calls, origin, ...replay }, stop };
  }

  function report(
    { onAttempt }: SampleOptions,
    outcome: "ok" | "error" | "aborted",
    usage: Usage,
    started: number,
  ): Promise<void> {
    const unreported = usage.input === undefined ? null : 0;
    return onAttempt({
      ...origin,
      outcome,
      inputTokens: usage.input ?? null,
      cachedTokens: usage.cached ?? unreported,
      cacheWriteTokens: usage.cacheWrite ?? unreported,
      outputTokens: usage.output ?? null,
      cost: costOf(pricing, usage, started),
      currency: pricing.currency,
      latencyMs: clock.now() - started,
    });
  }

  /** Learns from a failure. True when the next attempt will differ, and so is worth making at once. */
  async function adapt(failure: Failure, { messages }: ModelRequest, keyIsOld: boolean): Promise<boolean> {
    if (failure.context) target.context = Math.min(target.context, failure.context);
    if (failure.kind === "auth" && endpoint.credential && "command" in endpoint.credential) {
      // A token from a command may simply have expired.
      key = undefined;
      return keyIsOld;
    }
    const answered = messages.findLastIndex((message) => lastAnswered.has(message)) + 1;
    const change = (await import("./lessons.ts")).learnFrom({ target, messages, answered, failure });
    if (change) failure.reason += `. ${change}`;
    return change !== undefined;
  }

  return async (request, options) => {
    const { signal } = options;
    for (let number = 1; ; number++) {
      signal.throwIfAborted();
      const keyIsOld = key !== undefined;
      key ??= await obtainKey(host, endpoint.credential, signal);
      if (key) options.onKey?.(key);
      const draft = createDraft(request, options);
      const started = clock.now();
      const result = await attempt(request, options, draft).catch((error: unknown) => ({ error }));
      if (!("error" in result)) {
        await report(options, "ok", draft.usage, started);
        return result;
      }

      const { error } = result;
      if (signal.aborted || error instanceof ModelError) {
        const unsent = !signal.aborted && draft.usage.input === undefined;
        if (!unsent) await report(options, signal.aborted ? "aborted" : "error", draft.usage, started);
        throw signal.aborted ? signal.reason : error;
      }
      const { explainFailure } = await import("./failures.ts");
      const { nextWait } = await import("./retry.ts");
      const failure = explainFailure(endpoint, error, key, clock.now());
      const nothing = { input: 0, output: 0, billed: traits.reportsCost ? 0 : undefined };
      await report(options, "error", failure.unbilled ? nothing : draft.usage, started);
      if (await adapt(failure, request, keyIsOld)) Object.assign(failure, { patience: number, waitMs: 0 });
      const waitMs = nextWait(failure, number, limits, clock.now(), error);
      await options.onRetry?.({ attempt: number, waitMs, reason: failure.reason }, failure);
      await clock.sleep(waitMs, signal);
    }
  };
}
