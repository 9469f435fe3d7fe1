import { OpenAI } from "openai/client";
import { APIError } from "openai/core/error";
import type { Host } from "../../ports/host.ts";
import { asPosted, type Sdk } from "../wire/protocol.ts";
import { Refusal } from "../wire/refusal.ts";

type Options = Parameters<OpenAI["buildRequest"]>[0];
type Built = Awaited<ReturnType<OpenAI["buildRequest"]>>;

class Client extends OpenAI {
  override async buildRequest(options: Options): Promise<Built> {
    return asPosted<Built["req"]>(options);
  }

  // The SDK keeps only a body's `error` member, which Gemini, vLLM and others do not have.
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, body ?? { message: text }, undefined, headers);
  }
}

export function openaiSdk(host: Host): Sdk {
  const client = new Client({
    apiKey: "in-each-request",
    maxRetries: 0,
    logLevel: "off",
    fetch: (url, init) => host.fetch(String(url), { ...init, redirect: "manual" }),
  });
  return {
    async post({ url, ...options }) {
      try {
        return await client.post(url, options).asResponse();
      } catch (error) {
        throw error instanceof APIError && error.status ? new Refusal(error.error, error.status, error.headers) : error;
      }
    },
  };
}
