import { hiddenFromModel } from "../../policy/hidden.ts";
import { redactorFor } from "../../policy/redact.ts";
import type { Session } from "../../session/session.ts";
import { sessionState } from "../../session/state.ts";
import { tellModel } from "../../session/tell.ts";
import { LATE, within } from "../../support/abort.ts";
import { messageOf } from "../../support/errors.ts";
import { displayPath } from "../../support/paths.ts";
import { oneLine, plural } from "../../support/text.ts";
import type { PreparedCall } from "../../tools/tool.ts";
import { newErrors, type Report } from "./diagnostics.ts";
import { readText } from "./documents.ts";
import type { AddErrors } from "./edits.ts";
import type { Conversation, LanguageServer } from "./server.ts";
import { standingServer } from "./start.ts";
import { linesOf } from "./wire.ts";

const MOST_ERRORS = 20;
const MESSAGE_WIDTH = 300;

export async function renderErrors(
  session: Session,
  shown: string,
  noun: string,
  { errors, stale }: Report,
): Promise<string> {
  const { redact } = await redactorFor(session);
  const rows = errors
    .slice(0, MOST_ERRORS)
    .map(({ line, message }) => `${shown}:${line}: ${oneLine(redact(message), MESSAGE_WIDTH)}`);
  const cut = errors.length > rows.length ? `; the first ${rows.length}` : "";
  return [
    `${plural(errors.length, noun)}${stale ? " (may be stale)" : ""}${cut}${rows.length > 0 ? ":" : "."}`,
    ...rows,
  ].join("\n");
}

async function compare({ diagnostics }: Conversation, path: string, before: string, after: string): Promise<Report> {
  const old = before ? await diagnostics.of(path, before) : { errors: [], stale: false };
  const { errors, stale } = await diagnostics.of(path, after);
  return { errors: newErrors(old.errors, errors, [linesOf(before), linesOf(after)]), stale: stale || old.stale };
}

/** What to tell the model. Empty when the edit broke nothing. */
async function check(session: Session, server: LanguageServer, path: string, texts: [string, string]): Promise<string> {
  const shown = displayPath(path, session.workspace);
  try {
    const { errors, stale } = await server.run(path, (conversation) => compare(conversation, path, ...texts));
    if (errors.length === 0 && !stale) return "";
    return await renderErrors(session, shown, "new error", {
      errors,
      stale: stale || (await readText(session, path)) !== texts[1],
    });
  } catch (error) {
    return `${shown} was not checked for errors. ${messageOf(error)}`;
  }
}

async function tellLater(session: Session, shown: string, checking: Promise<string>): Promise<void> {
  const { turn } = session.view(sessionState);
  const text = (await checking) || "No new errors.";
  const { redact } = await redactorFor(session);
  const now = session.view(sessionState);
  if (now.running && now.turn === turn)
    await tellModel(session, "diagnostics", redact(`After your edit of ${shown}: ${text}`));
}

export async function prepareCheck(
  session: Session,
  call: PreparedCall,
  given: string,
): Promise<AddErrors | undefined> {
  const path = await session.host.files.realPath(given);
  if ((await hiddenFromModel(session))(path)) return undefined;
  const server = await standingServer(session, call, path);
  if (!server) return undefined;
  const before = (await readText(session, path)) ?? "";

  return async (output, signal) => {
    const after = output.isError ? undefined : await readText(session, path);
    if (after === undefined || after === before) return output;
    // A server that is behind already would make every edit wait in vain.
    const patience = server.pending > 0 ? 0 : session.config.lsp.wait_ms;
    const checking = check(session, server, path, [before, after]);
    const [waited] = await Promise.allSettled([within(checking, patience, signal)]);
    // An interrupt ends only the wait: the edit is made.
    let note = waited.status === "fulfilled" ? waited.value : "";
    if (note === LATE) {
      note = "The check for new errors is pending.";
      void Promise.allSettled([tellLater(session, displayPath(path, session.workspace), checking)]);
    }
    return note ? { ...output, text: `${output.text}\n${note}` } : output;
  };
}
