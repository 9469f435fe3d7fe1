import { authorize, runsUnasked } from "../../policy/authorize.ts";
import { rulesInForce } from "../../policy/scope.ts";
import { topOf } from "../../session/lineage.ts";
import type { Session } from "../../session/session.ts";
import { isWithin } from "../../support/paths.ts";
import { type PreparedCall, type Tool, type ToolContext, ToolError } from "../../tools/tool.ts";
import { findServer, languageOf, type ServerSpec } from "./find.ts";
import { KNOWN, programOf } from "./known.ts";
import { LanguageServer } from "./server.ts";
import { languageServersOf } from "./state.ts";

/** A server that keeps dying is left alone until the user starts it. */
export const MOST_STARTS = 3;
const INSTEAD = "Use related or grep instead.";

export function startServer(session: Session, spec: ServerSpec, starts = 1): LanguageServer {
  const top = topOf(session);
  const server = new LanguageServer(top, spec);
  languageServersOf(top).servers.set(spec.language, { server, starts });
  top.onClose(() => server.stop("was closed with the session."));
  return server;
}

/** The server that was approved earlier, started again if it has died. */
function approvedServer(session: Session, language: string): LanguageServer | undefined {
  const known = languageServersOf(session).servers.get(language);
  if (!known?.server.ending || known.starts >= MOST_STARTS) return known?.server;
  return startServer(session, known.server.spec, known.starts + 1);
}

/** Policy judges a server as it would the same command line given to bash. */
function launchOf(id: string, tool: Tool, { language, command }: ServerSpec): PreparedCall {
  const effect = { kind: "command", command, background: true, network: false, unsandboxed: false } as const;
  return { id, tool, input: {}, title: `Start the ${language} language server`, effects: [effect], byUser: false };
}

/** A sub-agent's own copy of the project is out of the shared server's sight. */
function isServed(session: Session, path: string): boolean {
  const { root, linked } = topOf(session).workspace;
  return [root, ...linked].some((folder) => isWithin(folder, path));
}

/** For a call that needs a server. Asks where the tier says to. */
export async function requireServer(
  { session, callId, signal }: ToolContext,
  tool: Tool,
  path: string,
): Promise<LanguageServer> {
  const unavailable = (why: string): ToolError => new ToolError("no_language_server", `${why} ${INSTEAD}`);
  const language = languageOf(session, path);
  if (!session.config.lsp.enabled) throw unavailable("Language servers are off (lsp.enabled).");
  if (!language) throw unavailable("No language server is known for this kind of file.");
  if (!isServed(session, path)) throw unavailable("Language servers see only the user's workspace.");

  const start = async (): Promise<LanguageServer> => {
    const approved = approvedServer(session, language);
    if (approved) return approved;
    const spec = await findServer(topOf(session), language);
    const wanted = KNOWN[language]?.commands.map(programOf).join(" or ") ?? `lsp.servers.${language}.command`;
    if (!spec) throw unavailable(`No ${language} language server is installed (looked for ${wanted}).`);
    const verdict = await authorize(session, launchOf(callId, tool, spec), signal);
    signal.throwIfAborted();
    // The task can be done without it, so this is no denial that would end a run as blocked.
    if ("denial" in verdict) throw unavailable(`\`${spec.command}\` was not started. ${verdict.denial.reason}`);
    return startServer(session, spec);
  };
  return languageServersOf(session).asking(start);
}

/** For an edit, which asks nobody: only a server that is running, or that a rule or the config names, will do. */
export async function standingServer(
  session: Session,
  call: PreparedCall,
  path: string,
): Promise<LanguageServer | undefined> {
  const language = languageOf(session, path);
  if (!language || !isServed(session, path)) return undefined;
  if (!languageServersOf(session).servers.has(language)) {
    const spec = await findServer(topOf(session), language);
    if (!spec) return undefined;
    const ruled = rulesInForce(session).allow.some((rule) => programOf(rule) === programOf(spec.command));
    const named = ruled || Object.hasOwn(session.config.lsp.servers, language);
    if (!named || !(await runsUnasked(session, launchOf(call.id, call.tool, spec)))) return undefined;
    if (!languageServersOf(session).servers.has(language)) return startServer(session, spec);
  }
  const server = approvedServer(session, language);
  return server?.ending ? undefined : server;
}
