// @ts-types="../../types/anthropic.d.ts"
import { BaseAnthropic } from "@anthropic-ai/sdk/client";
// @ts-types="../../types/anthropic.d.ts"
import { APIError } from "@anthropic-ai/sdk/core/error";
import type { Host } from "../../ports/host.ts";
import { asPosted, type Sdk } from "../wire/protocol.ts";
import { Refusal } from "../wire/refusal.ts";

type Options = Parameters<BaseAnthropic["buildRequest"]>[0];
type Built = Awaited<ReturnType<BaseAnthropic["buildRequest"]>>;

class Client extends BaseAnthropic {
  readonly #host: Host;

  constructor(host: Host) {
    // Given no key, the SDK looks for one in the environment and in profile files.
    super({ apiKey: "in-each-request", maxRetries: 0, logLevel: "off", openTelemetry: false });
    this.#host = host;
  }

  override async buildRequest(options: Options): Promise<Built> {
    return asPosted<Built["req"]>(options);
  }

  // Tiller keeps its own time and uses no middleware, for whose sake the SDK would load Node's slow `Headers`.
  override fetchWithTimeout(url: RequestInfo, init: RequestInit | undefined): Promise<Response> {
    return this.#host.fetch(String(url), { ...init, redirect: "manual" });
  }
}

export function anthropicSdk(host: Host): Sdk {
  const client = new Client(host);
  return {
    async post({ url, ...options }) {
      try {
        return await client.post(url, options).asResponse();
      } catch (error) {
        if (!(error instanceof APIError && error.status)) throw error;
        throw new Refusal(error.error ?? error.message.replace(/^\d+ /, ""), error.status, error.headers);
      }
    },
  };
}
