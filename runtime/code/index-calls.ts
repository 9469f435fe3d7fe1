import { LATE, within } from "../support/abort.ts";
import type { ToolContext, ToolOutput } from "../tools/tool.ts";
import { askIndex } from "./ask.ts";
import { indexProgress } from "./index/open.ts";
import { mapCode } from "./queries/map.ts";
import { relatedTo } from "./queries/related.ts";
import type { QueryScope } from "./queries/scope.ts";
import { searchFor } from "./queries/search.ts";
import { renderMap, renderRelated, renderSearch } from "./render.ts";
import { readerOf } from "./session-reader.ts";

const PATIENCE_SECONDS = 20;

async function call<T>(
  { session, signal, progress }: ToolContext,
  folder: string | undefined,
  query: (scope: QueryScope) => Promise<T>,
  render: (answer: T) => string,
): Promise<ToolOutput> {
  const asking = askIndex(await readerOf(session), folder, query);
  let status = "The index is being built";
  for (let second = 0; second < PATIENCE_SECONDS; second++) {
    const answer = await within(asking, 1000, signal);
    if (answer !== LATE) return { text: render(answer) };
    const { done, total } = indexProgress({ host: session.host, root: session.workspace.root });
    if (total > 0) status = `Indexed ${done} of ${total} files so far`;
    progress(`${status}\n`);
  }
  return { text: `${status}; it goes on in the background. Use grep meanwhile, or call again.`, waited: true };
}

interface Scoped {
  folder?: string | undefined;
  limit?: number | undefined;
}

export function search({ text, folder, limit }: Scoped & { text: string }, context: ToolContext): Promise<ToolOutput> {
  return call(context, folder, searchFor(text, limit), renderSearch);
}

export function map({ folder, tokens }: Scoped & { tokens?: number }, context: ToolContext): Promise<ToolOutput> {
  return call(context, folder, (scope) => mapCode(scope, tokens), renderMap);
}

export function related(input: Scoped & { symbol: string }, context: ToolContext): Promise<ToolOutput> {
  return call(context, input.folder, relatedTo(input.symbol, input.limit), renderRelated);
}
