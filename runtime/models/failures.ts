import { isTable, parseJson } from "../support/json.ts";
import { harmless, oneLine } from "../support/text.ts";
import { ANY_RETRIES, explainConnection, FEW_RETRIES } from "./connection-failures.ts";
import type { Endpoint } from "./endpoint.ts";
import type { ModelErrorKind } from "./model.ts";
import { amount } from "./wire/json.ts";
import { Refusal } from "./wire/refusal.ts";
import { StreamError } from "./wire/stream.ts";

export interface Failure {
  kind: ModelErrorKind;
  /** What happened, as one sentence without its full stop. */
  reason: string;
  remedy: string;
  /** The most retries that it deserves, whatever the configured number. */
  patience: number;
  /** How long the provider asked to be left alone. */
  waitMs?: number;
  /** The request was turned away, so it cost nothing. */
  unbilled: boolean;
  /** The connection itself failed, in a way that may pass. */
  offline?: boolean;
  /** The window, if the error gave it. */
  context?: number;
  /** The provider's own words and code, from which there may be something to learn. */
  said?: string;
}

const STREAM_PROBLEMS: Record<StreamError["problem"], Pick<Failure, "patience" | "remedy">> = {
  first_byte: { patience: FEW_RETRIES, remedy: "If the model is just slow, raise that limit." },
  idle: { patience: ANY_RETRIES, remedy: "If the model is just slow, raise that limit." },
  broken: { patience: ANY_RETRIES, remedy: "Try again later." },
  garbled: { patience: FEW_RETRIES, remedy: "Check the provider's protocol and base URL." },
  endless: { patience: 0, remedy: "Set `max_output` for the model." },
};

// Providers agree on no codes for these, so their wording is all there is to go by.
const QUOTA =
  /insufficient_quota|billing_error|credit balance is too low|insufficient balance|(usage|spend)_limit_reached|reached your specified.{0,12}API usage limits|key limit exceeded/i;
/** Sent as a rate limit, but no wait lets one request through that is over the limit by itself. */
const OVER_RATE = /Request too large for .{0,200}?Limit (\d+)/;
const THROTTLE = /rate[_ ]limit|too many requests/i;
const OVERFLOW = new RegExp(
  [
    "prompt (is )?too long",
    "request_too_large",
    "context_length_exceeded",
    "exceeds the context window",
    "maximum context length",
    "maximum (prompt|allowed input) length",
    "(greater|longer) than the (model's )?context length",
    "exceeds the (available context size|context length)",
    "input is too long",
    "reduce the length of the messages",
    "input token exceed the limit",
    "range of input length should be",
    "exceeded model token limit",
    "prompt exceeds max length",
    "context window exceeds limit",
    "input token count.{0,40}exceeds the maximum",
    "exceed_context_size_error",
    "exceed context limit",
  ].join("|"),
  "i",
);
const STATUS_OF_TYPE: [RegExp, number][] = [
  [/authentication_error|invalid_api_key/, 401],
  [/permission_error/, 403],
  [/invalid_request_error|not_found_error|"code":"(invalid_\w+|\w*image\w*|\w+_policy|data_residency\w+)"/, 400],
];

/** Decides what a failed attempt means. `key` is kept out of what is reported. */
export function explainFailure(endpoint: Endpoint, error: unknown, key: string | undefined, now: number): Failure {
  const shown = (text: string): string =>
    harmless(oneLine(key && key.length >= 8 ? text.replaceAll(key, "[key]") : text, 500)).replace(/\.$/, "");
  if (error instanceof Refusal) return explainRefusal(endpoint, error, shown, now);
  if (!(error instanceof StreamError)) return explainConnection(endpoint, error, shown);
  return { kind: "unavailable", reason: shown(error.message), ...STREAM_PROBLEMS[error.problem], unbilled: false };
}

function explainRefusal(endpoint: Endpoint, refusal: Refusal, shown: (text: string) => string, now: number): Failure {
  const { provider, preset, credential, url } = endpoint;
  const { headers } = refusal;
  const body = shallow(refusal.body);
  const json = JSON.stringify(body ?? "").slice(0, 20_000);
  const status = refusal.status === 200 ? impliedStatus(json) : (refusal.status ?? impliedStatus(json));
  const text = `${status} ${json}`;
  const said = shown(wordsOf(body));
  const reason = `${provider} ${refusal.status ? `answered ${refusal.status}` : "failed mid-reply"}${said && `: ${said}`}`;
  const waitMs = requestedWait(headers, json, now);
  const advised = headers?.get("x-should-retry");
  const failure = (kind: ModelErrorKind, retry: boolean, remedy: string): Failure => {
    const again = kind === "quota" || kind === "overflow" || !advised ? retry : advised === "true";
    return {
      kind,
      reason,
      remedy,
      waitMs,
      said: `${said} ${/"code":"(\w+)"/.exec(json)?.[1] ?? ""}`,
      patience: again ? ANY_RETRIES : 0,
      unbilled: refusal.status !== undefined,
    };
  };

  const { quota, throttle, overflow } = preset.errors ?? {};
  if (quota?.test(text) || (!throttle?.test(text) && (status === 402 || QUOTA.test(text)))) {
    return failure(
      "quota",
      false,
      "Add credit, wait for the quota to reset or choose another model, then continue the session.",
    );
  }
  const rate = OVER_RATE.exec(text)?.[1];
  if (!rate && (status === 429 || throttle?.test(text) || (!status && THROTTLE.test(text)))) {
    return failure("rate_limit", true, "Continue the session later, or choose another model.");
  }
  if (rate || status === 413 || overflow?.test(text) || OVERFLOW.test(text)) {
    const context = amount(
      Number(rate ?? /(?:"n_ctx\\?":|maximum context length (?:is |of |\())(\d+)(?!,\d)/.exec(text)?.[1]),
    );
    return { ...failure("overflow", false, "Start a new session, or choose a model with a larger window."), context };
  }
  if (
    status === 401 ||
    (status === 403 && !/moderation|flagged/i.test(said)) ||
    (status === 400 && /valid API key/i.test(said))
  ) {
    const region = preset.chinaUrl ? " A key works only in its own region, China or global." : "";
    const check = credential ? `Check ${credential.source}` : "No key was sent. Set TILLER_API_KEY";
    return failure("auth", false, `${check}, or run \`tiller setup\`.${region}`);
  }
  if (status && status >= 300 && status < 400) {
    const location = shown(headers?.get("location") ?? "another URL");
    return failure("rejected", false, `It redirects to ${location}, where the key was not sent. Correct the base URL.`);
  }
  if (!status && refusal.status)
    return failure("rejected", false, `That is not an event stream. Check the base URL, ${url.origin}${url.pathname}.`);
  if (!status || status === 408 || status === 409 || status >= 500) {
    return failure("unavailable", true, "Try again later.");
  }
  if (status === 404)
    return failure("rejected", false, `Check the model's name and the base URL, ${url.origin}${url.pathname}.`);
  return failure("rejected", false, "Check the model's name and settings.");
}

/** Drops what nests far deeper than any real error, and would overflow the stack. */
function shallow(value: unknown, levels = 20): unknown {
  if (levels === 0) return undefined;
  if (Array.isArray(value)) return value.map((item) => shallow(item, levels - 1));
  if (!isTable(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shallow(item, levels - 1)]));
}

/** An error inside a successful response often names the status that it would have had. */
function impliedStatus(json: string): number | undefined {
  const code = /"(?:code|status)":"?([45]\d\d)\b/.exec(json)?.[1];
  return code ? Number(code) : STATUS_OF_TYPE.find(([type]) => type.test(json))?.[1];
}

function wordsOf(body: unknown): string {
  if (Array.isArray(body)) return wordsOf(body[0]);
  if (!isTable(body))
    return String(body ?? "")
      .slice(0, 5000)
      .replace(/<\/?(html|head|title|body|center|h\d|hr|p|!doctype)\b[^<>]*>/gi, " ");
  // OpenRouter says only that its provider failed, and quotes that provider's own answer.
  const quoted = isTable(body.metadata) && body.metadata.raw;
  if (typeof quoted === "string" && quoted) return wordsOf(shallow(parseJson(quoted) ?? quoted));
  const inner = body.error ?? body.message ?? body.base_resp ?? body.status_msg ?? body.detail ?? body.msg;
  return inner === undefined ? JSON.stringify(body) : wordsOf(inner);
}

function requestedWait(headers: Headers | undefined, json: string, now: number): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
    Number(/(?:retry|try again) in ([\d.]+)s/i.exec(json)?.[1]) * 1000,
    Number(/try again in (\d+)ms/i.exec(json)?.[1]),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
