import { hiddenFromModel } from "../../policy/hidden.ts";
import { redactorFor } from "../../policy/redact.ts";
import type { Session } from "../../session/session.ts";
import { rootHolding } from "../../session/workspace.ts";
import { displayPath } from "../../support/paths.ts";
import { oneLine } from "../../support/text.ts";
import type { Tool, ToolContext, ToolOutput } from "../../tools/tool.ts";
import { LINE_WIDTH } from "../ask.ts";
import { comparePaths } from "../queries/scope.ts";
import { placeRow } from "../render.ts";
import { readText } from "./documents.ts";
import { renderErrors } from "./new-errors.ts";
import { requireServer } from "./start.ts";
import { converse, locateSpot, openSource, type Spot } from "./target.ts";
import { type Hover, type Location, linesOf, pathOf } from "./wire.ts";

const MOST_PLACES = 100;
const METHODS = {
  definition: "textDocument/definition",
  references: "textDocument/references",
  implementations: "textDocument/implementation",
  hover: "textDocument/hover",
};

/** A place outside the workspace is named but not quoted, since reading there needs leave. */
async function renderLocations(session: Session, locations: Location[]): Promise<string> {
  const [hidden, { redact }] = [await hiddenFromModel(session), await redactorFor(session)];
  const places: { path: string; line: number }[] = [];
  for (const location of locations) {
    const [uri, range] =
      "uri" in location ? [location.uri, location.range] : [location.targetUri, location.targetSelectionRange];
    const named = pathOf(uri);
    const path = named && (await session.host.files.realPath(named));
    if (!path || !hidden(path)) places.push({ path: path ?? uri, line: range.start.line + 1 });
  }
  places.sort((a, b) => comparePaths(a.path, b.path) || a.line - b.line);

  const rows = new Set<string>();
  let file = { path: "", lines: [""] };
  for (const { path, line } of places.slice(0, MOST_PLACES)) {
    if (file.path !== path)
      file = { path, lines: linesOf((rootHolding(session.workspace, path) && (await readText(session, path))) ?? "") };
    const text = oneLine(redact(file.lines[line - 1] ?? ""), LINE_WIDTH);
    rows.add(placeRow({ path: displayPath(path, session.workspace), line, text }));
  }
  if (places.length > MOST_PLACES) rows.add(`and ${places.length - MOST_PLACES} more`);
  return [...rows].join("\n");
}

export async function lookUp(
  input: Spot & { what: keyof typeof METHODS },
  context: ToolContext,
  tool: Tool,
): Promise<ToolOutput> {
  const source = await openSource(context.session, input.path);
  const params = { ...(await locateSpot(context.session, source, input)), context: { includeDeclaration: true } };
  const server = await requireServer(context, tool, source.path);
  const { reply: answer, partial } = await converse(context, server, source, ({ ask }) =>
    ask<Hover | Location | Location[]>(METHODS[input.what], params),
  );
  const text =
    answer && "contents" in answer
      ? [answer.contents]
          .flat()
          .map((part) => (typeof part === "string" ? part : part.value))
          .join("\n")
      : await renderLocations(context.session, [answer ?? []].flat());
  const found = text.trim() || `The language server found no ${input.what} for ${input.symbol}.`;
  return { text: partial ? `${found}\nIt is still reading the project, so this may be incomplete.` : found };
}

export async function listErrors(path: string, context: ToolContext, tool: Tool): Promise<ToolOutput> {
  const source = await openSource(context.session, path);
  const server = await requireServer(context, tool, source.path);
  const report = await converse(context, server, source, ({ diagnostics }) => diagnostics.of(source.path, source.text));
  return { text: await renderErrors(context.session, source.shown, "error", report) };
}
