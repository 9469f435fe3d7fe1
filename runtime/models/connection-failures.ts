import { codeOf, messageOf, TillerError } from "../support/errors.ts";
import { isLoopback } from "./credential.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Failure } from "./failures.ts";

export const ANY_RETRIES = Number.POSITIVE_INFINITY;

export const FEW_RETRIES = 2;

export function explainConnection({ url, preset }: Endpoint, error: unknown, shown: (text: string) => string): Failure {
  let cause = error;
  while (cause instanceof Error && !codeOf(cause) && cause.cause instanceof Error) cause = cause.cause;
  // The host itself refused, as Deno does without a network permission, and its message has the remedy.
  if (cause instanceof TillerError) throw cause;
  const code = codeOf(cause) ?? "";
  const message = messageOf(cause);
  const reason = `The connection to ${url.host} failed: ${shown(message.includes(code) ? message : `${message} (${code})`)}`;
  const unsent = (patience: number, remedy: string): Failure => ({
    kind: "unavailable",
    reason,
    remedy,
    patience,
    unbilled: true,
    offline: patience > 0,
  });
  const text = `${code} ${message.replaceAll(url.hostname, "")}`;

  if (/CERT|certificate/i.test(text)) {
    return unsent(0, "If a company authority signs it, set NODE_EXTRA_CA_CERTS to that authority's PEM file.");
  }
  if (/\bproxy\b/i.test(text)) return unsent(FEW_RETRIES, "Check HTTPS_PROXY, or list the host in NO_PROXY.");
  if (/EPROTO|WRONG_VERSION|HPE_/.test(text))
    return unsent(0, "Check whether the base URL should start with http:// or https://.");
  if (/ECONNREFUSED|connection refused/i.test(text)) {
    if (!isLoopback(url)) return unsent(FEW_RETRIES + 1, "Check the base URL and that the server is up.");
    return unsent(
      FEW_RETRIES,
      `Nothing is listening there. Start the server${preset.start ? ` (\`${preset.start}\`)` : ""}, or correct the base URL.`,
    );
  }
  if (/ENOTFOUND|dns error/.test(text)) return unsent(FEW_RETRIES + 1, "Check the base URL and your network.");
  return { ...unsent(ANY_RETRIES, "Check your network, then continue the session."), unbilled: false };
}
