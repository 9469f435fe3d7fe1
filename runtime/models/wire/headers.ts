import type { Host } from "../../ports/host.ts";
import { oneLine } from "../../support/text.ts";
import type { Credential } from "../credential.ts";
import type { Endpoint } from "../endpoint.ts";
import { checkKey } from "../keys.ts";
import { ModelError } from "../model.ts";

const COMMAND_LIMIT_MS = 60_000;

export async function obtainKey(
  host: Host,
  credential: Credential | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!credential || "key" in credential) return credential?.key;
  const { capture } = await import("../../support/capture.ts");
  const windows = host.system.platform === "windows";
  const limit = AbortSignal.timeout(COMMAND_LIMIT_MS);
  const fail = (problem: string): ModelError =>
    new ModelError("auth", `api_key_command ${problem}. It must print the key and exit 0.`);
  try {
    // Not in the project, whose files could stand in for the ones that the command means.
    const { code, stdout, stderr } = await capture(host, {
      program: windows ? "cmd.exe" : "/bin/sh",
      args: [windows ? "/c" : "-c", credential.command],
      cwd: host.system.homeDirectory,
      env: credential.env,
      signal: AbortSignal.any([signal, limit]),
    });
    if (code !== 0) throw fail(`exited with ${code}${stderr.trim() && ` (${oneLine(stderr, 200)})`}`);
    if (!stdout.trim()) throw fail("printed nothing");
    // Password managers print notes after the first line.
    return checkKey(stdout.trim().split("\n")[0] ?? "", "The output of api_key_command");
  } catch (error) {
    signal.throwIfAborted();
    throw limit.aborted ? fail("did not finish in a minute") : error;
  }
}

/** Every header that a request carries. `own` are the model's; the user's outrank them. */
export function headersFor(
  endpoint: Endpoint,
  key: string | undefined,
  own: Record<string, string> = {},
): Record<string, string> {
  const messages = endpoint.protocol === "messages";
  const betas = [own["anthropic-beta"], endpoint.headers["anthropic-beta"]].filter(Boolean).join(",");
  return {
    "content-type": "application/json",
    "user-agent": "tiller",
    ...(key && { authorization: `Bearer ${key}` }),
    // Not the SDK's 2026-10-21, which only removes things, `temperature` among them, and which not every gateway knows.
    ...(messages && { "anthropic-version": "2023-06-01" }),
    // Anthropic's SDK now sends the key as a bearer token; some compatible servers still want the older header.
    ...(messages && key && !endpoint.official && { "x-api-key": key }),
    ...own,
    ...endpoint.headers,
    ...(betas && { "anthropic-beta": betas }),
  };
}
