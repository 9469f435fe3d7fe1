import { redactorFor } from "../../policy/redact.ts";
import type { Session } from "../../session/session.ts";
import { LATE, within } from "../../support/abort.ts";
import { oneLine } from "../../support/text.ts";
import { findTarget, notFound } from "../../tools/files/target.ts";
import { type ToolContext, ToolError } from "../../tools/tool.ts";
import { LINE_WIDTH } from "../ask.ts";
import { offsetsOf } from "../queries/related.ts";
import { readText } from "./documents.ts";
import type { Conversation, LanguageServer } from "./server.ts";
import { linesOf, type Position, uriOf } from "./wire.ts";

/** Models cannot count columns, so a place is a name on a line. */
export interface Spot {
  path: string;
  line: number;
  symbol: string;
  nth?: number | undefined;
}

export interface Source {
  path: string;
  shown: string;
  text: string;
}

export async function openSource(session: Session, given: string): Promise<Source> {
  const target = await findTarget(session, given);
  if (!target.info) throw await notFound(session, target);
  const text = await readText(session, target.real);
  if (text === undefined) throw new ToolError("not_source", `${target.shown} is not a source file of ordinary size.`);
  return { path: target.real, shown: target.shown, text };
}

export async function locateSpot(
  session: Session,
  { path, shown, text }: Source,
  { line, symbol, nth = 1 }: Spot,
): Promise<{ textDocument: { uri: string }; position: Position }> {
  const content = linesOf(text)[line - 1];
  const character = [...offsetsOf(content ?? "", symbol)][nth - 1];
  if (character !== undefined) return { textDocument: { uri: uriOf(path) }, position: { line: line - 1, character } };
  const { redact } = await redactorFor(session);
  const found = content === undefined ? "is past the end" : `reads: ${oneLine(redact(content), LINE_WIDTH)}`;
  const wanted = nth > 1 ? `${symbol} ${nth} times` : symbol;
  throw new ToolError("not_found", `Line ${line} of ${shown} does not have ${wanted}. It ${found}`);
}

/** Runs a job with `source` open, for as long as a turn should wait. */
export async function converse<T>(
  { session, signal }: ToolContext,
  server: LanguageServer,
  source: Source,
  job: (conversation: Conversation) => Promise<T>,
): Promise<T> {
  const work = server.run(source.path, async (conversation) => {
    await conversation.documents.show(source.path, source.text);
    return job(conversation);
  });
  const answer = await within(work, session.config.lsp.timeout * 1000, signal);
  if (answer !== LATE) return answer;
  const state = server.ready ? "busy" : "still starting";
  throw new ToolError(
    "pending",
    `Pending: the ${server.spec.language} language server is ${state}. Ask again later, or use related or grep.`,
  );
}
