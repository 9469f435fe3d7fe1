import * as z from "zod";
import type { CommandTable } from "./command.ts";

const symbolKind = z.enum([
  ...["function", "method", "initializer", "prototype", "macro", "variable"],
  ...["class", "interface", "type", "enum", "module"],
] as const);
export type SymbolKind = z.infer<typeof symbolKind>;

const path = z.string().describe("Relative to the starting folder");
const sourceLine = z.object({ line: z.int(), text: z.string() });
const place = sourceLine.extend({ path });
export type Place = z.infer<typeof place>;

const searchResult = z.object({ path, score: z.number(), lines: z.array(sourceLine) });
export type SearchResult = z.infer<typeof searchResult>;

const mapped = sourceLine.extend({
  name: z.string(),
  kind: symbolKind,
  references: z.int().describe("Other files that use it"),
});
const codeMap = z.object({
  files: z.array(z.object({ path, symbols: z.array(mapped) })),
  omitted: z.int().describe("Symbols that did not fit"),
});
export type CodeMap = z.infer<typeof codeMap>;

const related = z.object({
  definitions: z.array(place.extend({ kind: symbolKind, container: z.string().optional() })),
  callers: z.array(place),
  importers: z.array(place),
  references: z.array(place).describe("Uses that are neither calls nor imports"),
  more: z.boolean().describe("The limit left some out"),
});
export type Related = z.infer<typeof related>;

const indexProgress = z.object({ done: z.int(), total: z.int().describe("Files to read; 0 when none are") });
export type IndexProgress = z.infer<typeof indexProgress>;

const project = z.object({
  cwd: z.string(),
  session: z.string().optional().describe("Its rules apply, in place of the configured ones"),
});
const scoped = project.extend({ folder: z.string().optional().describe("Only results beneath it") });
export type CodeTarget = z.infer<typeof scoped>;
const limit = z.int().positive().optional();
const access = { query: true, remote: { fields: { session: "session", folder: "folders" } } } as const;

export const indexCommands = {
  code_search: {
    summary: "Files ranked for some words",
    input: scoped.extend({ text: z.string(), limit }),
    output: z.object({ results: z.array(searchResult) }),
    ...access,
  },
  code_map: {
    summary: "The most referenced symbols",
    input: scoped.extend({ tokens: limit }),
    output: codeMap,
    ...access,
  },
  code_related: {
    summary: "A symbol's definitions, callers and importers",
    input: scoped.extend({ symbol: z.string(), limit }),
    output: related,
    ...access,
  },
  index_progress: { summary: "How far the code index is built", input: project, output: indexProgress, ...access },
} satisfies CommandTable;

const languageServer = z.object({
  language: z.string(),
  command: z.string().optional(),
  state: z.enum(["missing", "installed", "starting", "running", "ended"]),
  reason: z.string().optional().describe("Why it ended"),
});
export type LanguageServerStatus = z.infer<typeof languageServer>;

const control = { input: z.object({ language: z.string() }), output: z.object({}) };

export const serverCommands = {
  language_servers: {
    summary: "Language servers and their state",
    input: z.object({}),
    output: z.object({ servers: z.array(languageServer) }),
    query: true,
    remote: true,
  },
  start_language_server: { summary: "Start or restart a language server", ...control, remote: { needs: "commands" } },
  stop_language_server: { summary: "Stop a language server", ...control, remote: true },
} satisfies CommandTable;
