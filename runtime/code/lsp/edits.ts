import { rulesInForce } from "../../policy/scope.ts";
import type { Session } from "../../session/session.ts";
import type { PreparedCall, ToolOutput } from "../../tools/tool.ts";
import { KNOWN_PROGRAMS, programOf } from "./known.ts";
import { languageServersOf } from "./state.ts";

export type AddErrors = (output: ToolOutput, signal: AbortSignal) => Promise<ToolOutput>;

/**
 * Called before a call runs. What it returns adds the errors that the call's edit brought.
 * Where no server is running or named, nothing is loaded, looked for or read.
 */
export function watchEdit(session: Session, call: PreparedCall): Promise<AddErrors | undefined> | undefined {
  const [effect, ...others] = call.effects;
  const { enabled, servers } = session.config.lsp;
  if (effect?.kind !== "write" || others.length > 0 || !enabled) return undefined;
  const inUse =
    languageServersOf(session).servers.size > 0 ||
    Object.keys(servers).length > 0 ||
    rulesInForce(session).allow.some((rule) => KNOWN_PROGRAMS.has(programOf(rule)));
  if (!inUse) return undefined;
  return import("./new-errors.ts").then(({ prepareCheck }) => prepareCheck(session, call, effect.path));
}
