import { isSecretFile } from "../policy/secret-names.ts";
import type { Installation, Session } from "../session/session.ts";
import { existingFolder, rootHolding } from "../session/workspace.ts";
import { TillerError } from "../support/errors.ts";
import { relative } from "../support/path-syntax.ts";
import { isWithin, nameOf } from "../support/paths.ts";
import { oneLine } from "../support/text.ts";
import { withIndex } from "./index/open.ts";
import type { QueryScope } from "./queries/scope.ts";

export const LINE_WIDTH = 160;
/** Enough of a long line that a secret which starts in the part shown is seen whole. */
const REDACTED_WIDTH = 10_000;

/** Whoever asks the index, and what they may see. */
export interface Reader extends Installation, Pick<Session, "workspace"> {
  hidden(realPath: string): boolean;
  redact(text: string): string;
  signal: AbortSignal;
}

/** Answers from the index of the workspace folder that holds `folder`, or else of the root. */
export async function askIndex<T>(
  { host, home, workspace, hidden, redact, signal }: Reader,
  folder: string | undefined,
  query: (scope: QueryScope) => Promise<T>,
): Promise<T> {
  const start = folder ? await existingFolder(host, folder, workspace.cwd) : workspace.root;
  const root = rootHolding(workspace, start);
  if (!root) throw new TillerError("usage", `${folder} is outside ${workspace.root}. Name a folder inside it.`);
  // Even where a rule lets the model read a secret file, its words are not stored.
  const isHidden = (path: string): boolean => isSecretFile(nameOf(path)) || hidden(`${root}/${path}`);
  return withIndex({ host, home, root, hidden: isHidden, signal }, (view) =>
    query({
      view,
      includes: (path) => isWithin(start, `${root}/${path}`) && !isHidden(path),
      shownPath: (path) => (root === workspace.root ? relative(workspace.cwd, `${root}/${path}`) : `${root}/${path}`),
      shownLine: (text) => oneLine(redact(text.trimStart().slice(0, REDACTED_WIDTH)), LINE_WIDTH),
    }),
  );
}
