import * as z from "zod";
import { EFFORTS, MODES, TIERS } from "./choices.ts";
import type { CommandTable } from "./command.ts";
import { runOptions } from "./options.ts";
import { usageTotal } from "./usage.ts";

const sessionSummary = z.object({
  id: z.string(),
  title: z.string(),
  cwd: z.string(),
  root: z.string(),
  createdAt: z.number(),
  updatedAt: z.number(),
  turns: z.int(),
  live: z.boolean().describe("Some process holds it open"),
  state: z.enum(["new", "working", "needs_you", "done", "failed", "checks_failed", "limit", "blocked", "interrupted"]),
});
export type SessionSummary = z.infer<typeof sessionSummary>;

const sessionStatus = sessionSummary.extend({
  model: z
    .object({ name: z.string(), provider: z.string(), context: z.int(), images: z.boolean() })
    .optional()
    .describe("Absent until one is configured"),
  modelProblem: z.string().optional(),
  effort: z.enum(EFFORTS).optional(),
  mode: z.enum(MODES),
  verify: z.array(z.string()).describe("The checks in force"),
  permissionMode: z.enum(TIERS),
  web: z.boolean().describe("Whether the web tools are on"),
  addDirs: z.array(z.string()),
  language: z.string().optional(),
  contextTokens: z.int().describe("The size of the next request, estimated from the last"),
  usage: usageTotal,
  lastSeq: z.int(),
  warnings: z.array(z.string()),
});
export type SessionStatus = z.infer<typeof sessionStatus>;

const nothing = z.object({});
const sessionId = z.object({ id: z.string() });
const sessions = z.object({ sessions: z.array(sessionSummary) });

export const sessionCommands = {
  status: {
    summary: "The session's model, tier and totals",
    remote: true,
    input: nothing,
    output: sessionStatus,
    query: true,
  },
  sandbox_status: {
    summary: "Which sandbox contains this session's commands",
    remote: true,
    input: nothing,
    output: z.object({ backend: z.string().describe("`none` or `off` without one"), reason: z.string().optional() }),
    query: true,
  },
  configure: {
    summary: "Change run options; lists add to what is there",
    remote: { options: true },
    input: runOptions,
    output: sessionStatus,
  },
  reload: {
    summary: "Read the config files and project rules again",
    remote: true,
    input: nothing,
    output: sessionStatus,
  },
  rename: { summary: "Set the title", remote: true, input: z.object({ title: z.string().min(1) }), output: nothing },
  set_cwd: {
    summary: "Move the starting folder within the workspace",
    remote: true,
    input: z.object({ cwd: z.string().min(1) }),
    output: sessionStatus,
  },
  fork: {
    summary: "Copy the conversation into a new session",
    remote: { creates: true },
    input: nothing,
    output: sessionId,
    query: true,
  },
  export: {
    summary: "The whole session as text",
    remote: true,
    input: z.object({ format: z.enum(["markdown", "jsonl"]) }),
    output: z.object({ text: z.string() }),
    query: true,
  },
  files: {
    summary: "The files beneath the starting folder that are not ignored",
    remote: true,
    input: nothing,
    output: z.object({ paths: z.array(z.string()) }),
    query: true,
  },
} satisfies CommandTable;

/** Apart from the others, since it is on the way to a first request. */
export const createCommands = {
  create_session: {
    summary: "Begin a session. It is stored once something happens in it",
    remote: { options: true },
    input: runOptions.extend({
      cwd: z.string(),
      worktree: z.boolean().optional(),
      store: z.boolean().optional().describe("Store it at once"),
    }),
    output: sessionId,
  },
} satisfies CommandTable;

export const storeCommands = {
  resume_session: {
    summary: "Become the writer of a stored session, named by its id or a unique prefix",
    remote: { options: true, fields: { id: "session" } },
    input: runOptions.extend({ id: z.string() }),
    output: sessionId.extend({ after: z.int().describe("The last `seq` before it was opened; warnings may follow") }),
  },
  close_session: {
    summary: "Stop its work and its jobs, and let go of it",
    remote: { fields: { id: "session" } },
    input: sessionId.extend({
      keepOptions: z.boolean().optional().describe("If this process opens it again, its tier and limits come back"),
    }),
    output: nothing,
  },
  delete_session: {
    summary: "Remove its log for good",
    remote: { fields: { id: "session" } },
    input: sessionId,
    output: nothing,
  },
  list_sessions: {
    summary: "Stored sessions, the most recently used first",
    remote: { lists: "sessions" },
    input: z.object({
      cwd: z.string().optional().describe("Only those of the project that holds this folder"),
      limit: z.int().positive().optional(),
    }),
    output: sessions,
    query: true,
  },
  search_sessions: {
    summary: "Sessions whose conversation holds the text, in any letter case",
    remote: { lists: "sessions" },
    input: z.object({ text: z.string().min(1), cwd: z.string().optional() }),
    output: z.object({ sessions: z.array(sessionSummary.extend({ excerpt: z.string() })) }),
    query: true,
  },
  reindex_sessions: {
    summary: "Rebuild the session index from the logs",
    remote: { lists: "sessions" },
    input: nothing,
    output: sessions,
  },
} satisfies CommandTable;
