import { hiddenFromModel } from "../../policy/hidden.ts";
import type { SeenFiles } from "../../protocol/tools.ts";
import type { Session } from "../../session/session.ts";
import { rootHolding } from "../../session/workspace.ts";
import { diffFile } from "../../support/diff.ts";
import { messageOf } from "../../support/errors.ts";
import { contentHash } from "../../support/ids.ts";
import { displayPath } from "../../support/paths.ts";
import { decode, encode, plural } from "../../support/text.ts";
import { knowledgeOf } from "../../tools/files/rewrite.ts";
import type { Tool, ToolContext, ToolOutput } from "../../tools/tool.ts";
import { offsetsOf } from "../queries/related.ts";
import { newErrors, type Problem } from "./diagnostics.ts";
import { renderErrors } from "./new-errors.ts";
import type { Conversation } from "./server.ts";
import { requireServer } from "./start.ts";
import { languageServersOf, renameKey } from "./state.ts";
import { converse, locateSpot, openSource, type Spot } from "./target.ts";
import { applyRename, editsByPath, refusal } from "./text-edits.ts";
import { linesOf, type TextEdit, type WorkspaceEdit } from "./wire.ts";

const MOST_FILES = 500;
/** Checking a file takes two analyses. */
const MOST_CHECKED = 40;
const NAME = /^[#$\p{L}_][$\p{L}\p{M}\p{N}_]*$/u;
const INSTALLED = /\/(?:node_modules|site-packages)\//;

type Bytes = Uint8Array<ArrayBuffer>;
export type Rename = Spot & { to: string };

interface FileRewrite {
  path: string;
  shown: string;
  before: Bytes;
  after: Bytes;
}

export interface RenamePlan {
  key: string;
  symbol: string;
  to: string;
  files: FileRewrite[];
}

const sameBytes = (a: Bytes, b: Bytes | undefined): boolean =>
  a.length === b?.length && a.every((byte, at) => byte === b[at]);

async function readAffected(session: Session, path: string): Promise<Bytes> {
  const real = await session.host.files.realPath(path);
  const shown = displayPath(real, session.workspace);
  const folder = rootHolding(session.workspace, real);
  if ((await hiddenFromModel(session))(real)) throw refusal("It reaches a file that the user's rules keep from you.");
  if (!folder || INSTALLED.test(real.slice(folder.length)))
    throw refusal(`It would change ${shown}, which is not the project's own.`);
  const bytes = await session.host.files.read(real);
  if (!bytes) throw refusal(`${shown} is gone. Try again.`);
  return bytes;
}

function rewrite(shown: string, before: Bytes, edits: TextEdit[], symbol: string): Bytes {
  const text = decode(before);
  const mark = before[0] === 0xef && before[1] === 0xbb && before[2] === 0xbf ? "\ufeff" : "";
  if (!sameBytes(before, encode(mark + text))) throw refusal(`${shown} is not UTF-8. Use edit.`);
  const renamed = applyRename(text, edits, symbol);
  if (renamed === undefined) throw refusal(`The server's edits do not fit ${shown}. Try again, or use edit.`);
  return encode(mark + renamed);
}

/** Asks again until the server has been shown every file that it names, so that both count in the same text. */
async function planFiles(session: Session, talk: Conversation, params: object, symbol: string): Promise<FileRewrite[]> {
  const shownBytes = new Map<string, Bytes>();
  for (;;) {
    const { reply, partial } = await talk.ask<WorkspaceEdit>("textDocument/rename", params);
    if (partial)
      throw refusal("The language server is still reading the project, and would miss uses. Ask again later.");
    const edits = editsByPath(reply ?? {});
    if (edits.size === 0) throw refusal(`The language server cannot rename ${symbol} there.`);
    const unseen = [...edits.keys()].filter((path) => !shownBytes.has(path));
    if (shownBytes.size + unseen.length > MOST_FILES) throw refusal(`It would change over ${MOST_FILES} files.`);
    for (const path of unseen) {
      const bytes = await readAffected(session, path);
      shownBytes.set(path, bytes);
      await talk.documents.show(path, decode(bytes));
    }
    if (unseen.length > 0) continue;
    return Array.from(edits, ([path, list]) => {
      const [shown, before] = [displayPath(path, session.workspace), shownBytes.get(path) as Bytes];
      return { path, shown, before, after: rewrite(shown, before, list, symbol) };
    });
  }
}

/** Tries the rename in the server's memory. Its next job puts the disk's text back. */
async function refuseConflicts(
  session: Session,
  { documents, diagnostics }: Conversation,
  plan: RenamePlan,
): Promise<void> {
  const checked = plan.files.slice(0, MOST_CHECKED);
  const errorsIn = async (side: "before" | "after"): Promise<Problem[][]> => {
    for (const file of plan.files) await documents.show(file.path, decode(file[side]));
    const all: Problem[][] = [];
    for (const file of checked) all.push((await diagnostics.of(file.path, decode(file[side]))).errors);
    return all;
  };
  const [old, now] = [await errorsIn("before"), await errorsIn("after")];
  // An old error may quote the name.
  const nameless = (problem: Problem): Problem => ({
    ...problem,
    message: problem.message.replaceAll(plan.to, "\0").replaceAll(plan.symbol, "\0"),
  });
  const conflicts = checked.flatMap(({ shown, before, after }, at) => {
    const [was = [], is = []] = [old[at], now[at]];
    const fresh = newErrors(was.map(nameless), is.map(nameless), [linesOf(decode(before)), linesOf(decode(after))]);
    const errors = is.filter(({ line }) => fresh.some((problem) => problem.line === line));
    return errors.length > 0 ? [renderErrors(session, shown, "new error", { errors, stale: false })] : [];
  });
  const shown = (await Promise.all(conflicts)).join("\n");
  if (shown) throw refusal(`${plan.to} conflicts. Choose another name.\n${shown}`);
}

function diffOf({ files }: RenamePlan): string {
  return files.map(({ shown, before, after }) => diffFile(shown, before, after).text).join("");
}

function changedLines({ shown, before, after }: FileRewrite): string[] {
  const old = linesOf(decode(before));
  return linesOf(decode(after)).flatMap((text, at) => (text === old[at] ? [] : [`${shown}:${at + 1}: ${text.trim()}`]));
}

export async function previewRename(input: Rename, context: ToolContext, tool: Tool): Promise<ToolOutput> {
  const { session } = context;
  const { symbol, to } = input;
  languageServersOf(session).renames.delete(session);
  if (!NAME.test(to) || to === symbol) throw refusal("Give a new name of letters, digits and underscores.");
  const source = await openSource(session, input.path);
  const params = { ...(await locateSpot(session, source, input)), newName: to };
  const plan = await converse(context, await requireServer(context, tool, source.path), source, async (talk) => {
    const planned = {
      key: renameKey(session, input),
      symbol,
      to,
      files: await planFiles(session, talk, params, symbol),
    };
    await refuseConflicts(session, talk, planned);
    return planned;
  });
  languageServersOf(session).renames.set(session, plan);

  const rows = [`Preview of ${plural(plan.files.length, "file")}. Repeat the call with apply: true to make it.`];
  const taken = plan.files.filter(({ before }) => !offsetsOf(decode(before), to).next().done).map(({ shown }) => shown);
  if (taken.length > 0) rows.push(`${to} already occurs in ${taken.join(", ")}. Check that neither hides the other.`);
  if (plan.files.length > MOST_CHECKED) rows.push(`Only the first ${MOST_CHECKED} files were checked for new errors.`);
  return { text: rows.concat(plan.files.flatMap(changedLines)).join("\n"), details: { summary: "preview" } };
}

/** The previewed plan, if every file is still as it was then. */
async function currentPlan(session: Session, plan: RenamePlan | undefined): Promise<RenamePlan> {
  if (!plan) throw refusal("Preview it first: make the same call without apply.");
  for (const { path, shown, before } of plan.files) {
    if (!sameBytes(before, await session.host.files.read(path)))
      throw refusal(`${shown} has changed since the preview. Preview it again.`);
  }
  return plan;
}

export async function renameDiff(session: Session, plan: RenamePlan | undefined): Promise<string> {
  return diffOf(await currentPlan(session, plan));
}

/** All files or none. */
export async function makeRename(session: Session, previewed: RenamePlan | undefined): Promise<ToolOutput> {
  const { files } = session.host;
  const plan = await currentPlan(session, previewed);
  const seen: SeenFiles = {};
  for (const [at, { path, shown, before, after }] of plan.files.entries()) {
    try {
      await files.write(path, after);
    } catch (error) {
      for (const written of plan.files.slice(0, at)) await files.write(written.path, written.before);
      throw refusal(`${shown} could not be written: ${messageOf(error)}`);
    }
    if ((await knowledgeOf(session, path, before)) === "current") seen[path] = await contentHash(after);
  }
  languageServersOf(session).renames.delete(session);
  const summary = plural(plan.files.length, "file");
  return {
    text: `Renamed ${plan.symbol} to ${plan.to} in ${summary}.`,
    details: { summary, diff: diffOf(plan) },
    seen,
  };
}
