import type { LoadedConfig } from "../config/load.ts";
import { publicArguments, publicUrl } from "../config/secrets.ts";
import type { McpServerStatus } from "../protocol/mcp.ts";
import { TillerError } from "../support/errors.ts";
import type { Server } from "./server.ts";

function stateOf({ entry, problem, connected }: Server): McpServerStatus["state"] {
  if (entry.disabled) return "disabled";
  if (problem) return problem.code === "forbidden" ? "needs_login" : "failed";
  return connected ? "connected" : "idle";
}

export async function serverStatus(
  server: Server,
  { settings }: LoadedConfig,
  redact: (text: string) => string,
): Promise<McpServerStatus> {
  const { name, problem } = server;
  const { url, command = "", args = [], disabled } = server.entry;
  const listing = disabled ? undefined : await server.lastListing();
  return {
    name,
    target: redact(url ? publicUrl(url) : [command, ...publicArguments(args)].join(" ")),
    source: settings.find(({ path }) => path[0] === "mcp" && path[1] === name)?.source ?? "",
    state: stateOf(server),
    problem: problem && redact(problem.message),
    tools: listing?.tools.map(({ name, description }) => ({ name, description })),
    prompts: listing?.prompts ?? [],
  };
}

/** Reaches the server. A failure becomes its state. */
export async function probe(server: Server): Promise<void> {
  if (server.entry.disabled) return;
  await server.listing(new AbortController().signal).catch((error) => {
    if (!(error instanceof TillerError)) throw error;
    server.problem ??= error;
  });
}
