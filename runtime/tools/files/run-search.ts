import { hiddenFromModel } from "../../policy/hidden.ts";
import { redactorFor } from "../../policy/redact.ts";
import { type Redact, redactCut } from "../../policy/redact-cut.ts";
import type { FoundLine, Search, SearchScope } from "../../ports/search.ts";
import type { Session } from "../../session/session.ts";
import { rootHolding } from "../../session/workspace.ts";
import { TillerError } from "../../support/errors.ts";
import { globProblem } from "../../support/globs.ts";
import { dirname } from "../../support/path-syntax.ts";
import { childOf, displayPath } from "../../support/paths.ts";
import { plural } from "../../support/text.ts";
import { type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import { type GlobInput, splitGlob } from "./glob.ts";
import type { GrepInput } from "./grep.ts";
import { withoutKeyLines } from "./key-lines.ts";
import { fitting } from "./listing.ts";
import { explained, findTarget, notFound, refuseHidden, refuseSpecial, type Target } from "./target.ts";

const MAX_LINES = 250;
const MAX_FILES = 250;
const MAX_CONTEXT = 50;
const MAX_PATTERN = 10_000;

const searchOf = (session: Session): Promise<Search> => session.host.openSearch();

function scopeOf(session: Session, { real, info }: Target): SearchScope {
  return {
    root: rootHolding(session.workspace, real) ?? (info?.kind === "directory" ? real : dirname(real)),
    start: real,
  };
}

/** The part of a found path that lies beneath the start of the search. */
function beneath({ root, start }: SearchScope, path: string): string {
  return childOf(root, path).slice(childOf(start, "").length);
}

async function globMatcher(glob: string): Promise<(path: string) => boolean> {
  const problem = globProblem(glob);
  if (problem) throw new ToolError("bad_pattern", `Use a simpler pattern: ${problem}.`);
  const { default: picomatch } = await import("picomatch");
  // Folder names such as (auth) are common, and picomatch would read them as groups.
  return picomatch(glob.replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, "\\($1\\)"), { dot: true });
}

/** Models write the filter relative to the searched folder or to their own, so either counts. */
async function fileFilter(session: Session, scope: SearchScope, glob: string): Promise<(path: string) => boolean> {
  const excludes = glob.startsWith("!");
  const pattern = glob.slice(Number(excludes)).replace(/\/$/, "/**");
  const anchored = pattern.includes("/") ? pattern : `**/${pattern}`;
  // Excluding a folder excludes what it holds.
  const matches = await globMatcher(excludes ? `${anchored}{,/**}` : anchored);
  const { cwd } = session.workspace;
  return (path) => excludes !== (matches(beneath(scope, path)) || matches(beneath({ ...scope, start: cwd }, path)));
}

function lineRows(found: FoundLine[], nameOf: (path: string) => string, spaced: boolean, redact: Redact): string[] {
  return found.map(({ path, line, isMatch, text, cut }, index) => {
    const previous = found[index - 1];
    let lead = "";
    if (previous?.path !== path) lead = `${nameOf(path)}\n`;
    else if (spaced && previous.line !== line - 1) lead = "--\n";
    const body = cut
      ? `…${redactCut(redact, [cut.before, text, cut.after])}… [Line cut. See more with read offset=${line} column=${cut.column}]`
      : text;
    return `${lead}${line}${isMatch ? ":" : "-"}${body}`;
  });
}

export function runGrep(input: GrepInput, { session, budget, signal }: ToolContext): Promise<ToolOutput> {
  const { pattern, path = ".", glob, literal = false, ignore_case = false, files_only = false } = input;
  return explained(path, async () => {
    if (!pattern || pattern.length > MAX_PATTERN || /[\0\n]/.test(pattern))
      throw new ToolError("bad_pattern", `The pattern must be one line of 1 to ${MAX_PATTERN} characters.`);
    const target = await findTarget(session, path);
    if (!target.info) throw await notFound(session, target);
    refuseSpecial(target);
    if (target.info.kind === "file") await refuseHidden(session, target.real);
    const scope = scopeOf(session, target);
    const hidden = await hiddenFromModel(session);
    const chosen = glob && target.info.kind === "directory" ? await fileFilter(session, scope, glob) : undefined;
    const context = files_only ? 0 : Math.min(MAX_CONTEXT, Math.floor(input.context ?? 0));
    const include = (file: string): boolean => (chosen?.(file) ?? true) && !hidden(childOf(scope.root, file));
    const options = { pattern, literal, ignoreCase: ignore_case, firstOnly: files_only, context, include };
    const search = await session.service(searchOf);
    const found = await search.findLines({ ...scope, ...options, limit: MAX_LINES + 1 }, signal).catch((error) => {
      if (!(error instanceof TillerError && error.isUsage)) throw error;
      throw new ToolError("bad_pattern", `${error.message}\nFix the regex, or set literal to search for plain text.`);
    });
    if (found.length === 0)
      return { text: "No matches. Ignored and binary files were skipped.", details: { summary: "no matches" } };

    const nameOf = (file: string): string => displayPath(childOf(scope.root, file), session.workspace);
    const page = found.slice(0, MAX_LINES);
    const rows = fitting(
      files_only
        ? page.map((line) => nameOf(line.path))
        : lineRows(
            await withoutKeyLines(search, scope, page, signal),
            nameOf,
            context > 0,
            (await redactorFor(session)).redact,
          ),
      budget,
    );
    const more = rows.length < found.length;
    const count = page.slice(0, rows.length).filter((line) => line.isMatch).length;
    return {
      text: rows.join("\n") + (more ? "\n[More matches follow. Narrow the pattern, path or glob]" : ""),
      details: { summary: `${more ? "first " : ""}${plural(count, files_only ? "file" : "line")}` },
    };
  });
}

export function runGlob(input: GlobInput, { session, budget, signal }: ToolContext): Promise<ToolOutput> {
  const { folder, rest } = splitGlob(input);
  return explained(folder, async () => {
    const target = await findTarget(session, folder);
    if (target.info?.kind !== "directory")
      return { text: `No files match: there is no folder ${target.shown}.`, details: { summary: "0 files" } };
    const scope = scopeOf(session, target);
    const matches = await globMatcher(rest);
    const search = await session.service(searchOf);
    const paths = await search.listFiles(scope.root, signal, scope.start, (path) => matches(beneath(scope, path)));
    const names = paths.slice(0, MAX_FILES).map((path) => displayPath(childOf(scope.root, path), session.workspace));
    const rows = fitting(names, budget);
    const note = rows.length < paths.length ? `\n[${paths.length - rows.length} more. Narrow the pattern]` : "";
    const text = rows.length > 0 ? rows.join("\n") + note : "No files match. Ignored files were skipped.";
    return { text, details: { summary: plural(paths.length, "file") } };
  });
}
