import * as z from "zod";
import type { CommandTable } from "./command.ts";

export const change = z.object({
  id: z.string().describe("Unique across sessions"),
  path: z.string().describe("Relative to the workspace root; absolute outside it"),
  kind: z.enum(["created", "modified", "deleted", "renamed"]),
  from: z.string().optional().describe("The old path of a rename"),
  turn: z.int(),
  cause: z.object({
    tool: z.string(),
    title: z.string(),
    callId: z.string().optional(),
    agent: z.string().optional().describe("The sub-agent whose work was merged"),
  }),
});
export type Change = z.infer<typeof change>;

export const version = z.object({
  kind: z.enum(["file", "link", "directory", "skipped"]),
  id: z.string().describe("Of the content in the checkpoint store; for something skipped, a stamp that a rename keeps"),
  mode: z.int(),
  reason: z.enum(["large", "quota", "unreadable", "special", "repository", "rebuildable", "home"]).optional(),
});
/** What a path held at one moment. */
export type Version = z.infer<typeof version>;

const sides = { before: version.optional(), after: version.optional() };
export const edit = z.object({ path: z.string().describe("Absolute"), ...sides });
/** A missing side means that nothing was there. */
export type Edit = z.infer<typeof edit>;

const recorded = change.extend({
  ...sides,
  doubtful: z.boolean().optional().describe("Someone else may have made it while the command ran"),
});
export type RecordedChange = z.infer<typeof recorded>;

const part = z.object({ id: z.string(), hunks: z.array(z.int()).optional().describe("From 1; absent for the whole") });
export type Part = z.infer<typeof part>;

export const changeEvents = [
  z.object({
    type: z.literal("changes_recorded"),
    batch: z.string(),
    changes: z.array(recorded),
    folders: z.array(edit).describe("Made or removed along with the files in them"),
  }),
  z.object({ type: z.literal("changes_accepted"), parts: z.array(part) }),
  z.object({
    type: z.literal("changes_reversed"),
    batch: z.string(),
    redoes: z.string().optional().describe("For a redo, the batch of the undo that it reverses"),
    rewinds: z.int().optional().describe("For a restore of the conversation too, its turn"),
    parts: z.array(part),
    edits: z.array(edit),
    files: z.array(z.string()),
  }),
  z.object({ type: z.literal("head_moved"), turn: z.int(), head: z.string() }).describe("By a command, as in a commit"),
] as const;

const reviewed = change.extend({ state: z.enum(["pending", "accepted", "undone", "partly_undone"]) });
export type ReviewedChange = z.infer<typeof reviewed>;

const hunk = z.object({
  oldStart: z.int(),
  newStart: z.int(),
  lines: z.array(z.string()),
  undone: z.boolean(),
  accepted: z.boolean(),
});
const skipConflicts = z.boolean().optional().describe("Leave the files that conflict as they are and reverse the rest");
const confirm = z.boolean().optional().describe("Go ahead where the answer would be `needs_confirmation`");
const preview = z.boolean().optional().describe("Report what would happen and change nothing");

const reversal = z.object({
  outcome: z.enum(["applied", "previewed", "needs_confirmation", "conflict", "nothing"]),
  files: z.array(z.string()).describe("What was changed, or would be"),
  conflicts: z.array(z.object({ path: z.string(), reason: z.string() })),
  notes: z.array(z.string()),
});
export type Reversal = z.infer<typeof reversal>;

export const changeCommands = {
  changes: {
    summary: "Every change, oldest first",
    remote: true,
    input: z.object({}),
    output: z.object({
      changes: z.array(reviewed),
      unsettled: z
        .boolean()
        .describe("A change is under way, or was when Tiller died; resuming the session settles it"),
    }),
    query: true,
  },
  change: {
    summary: "One change with its diff",
    remote: true,
    input: z.object({ id: z.string() }),
    output: reviewed.extend({ patch: z.string(), hunks: z.array(hunk) }),
    query: true,
  },
  diff: {
    summary: "The net effect of the session or of one turn, as a patch for `git apply`",
    remote: true,
    input: z.object({ turn: z.int().optional() }),
    output: z.object({ patch: z.string() }),
    query: true,
  },
  accept: {
    summary: "Mark a change or one of its hunks as reviewed; every change when no id is given",
    remote: true,
    input: z.object({ id: z.string().optional(), hunk: z.int().optional() }),
    output: z.object({ accepted: z.array(z.string()) }),
  },
  undo: {
    summary: "Reverse a change, a hunk (from 1), a file or a turn; the last turn by default",
    remote: true,
    input: z.object({
      id: z.string().optional(),
      hunk: z.int().optional(),
      file: z.string().optional(),
      turn: z.int().optional(),
      confirm,
      preview,
      skipConflicts,
    }),
    output: reversal,
  },
  redo: {
    summary: "Reverse the last undo, or the last that took back the given change",
    remote: true,
    input: z.object({ id: z.string().optional(), confirm, preview, skipConflicts }),
    output: reversal,
  },
  checkpoints: {
    summary: "The start of each turn",
    remote: true,
    input: z.object({}),
    output: z.object({
      checkpoints: z.array(
        z.object({
          turn: z.int(),
          at: z.number(),
          prompt: z.string(),
          branch: z.string().optional(),
          head: z.string().optional(),
          files: z.array(z.string()).describe("What the turn changed"),
        }),
      ),
    }),
    query: true,
  },
  restore: {
    summary: "Go back to how things stood before a turn",
    remote: true,
    input: z.object({
      turn: z.int(),
      what: z.enum(["files", "conversation", "both"]).optional(),
      confirm,
      preview,
      skipConflicts,
    }),
    output: reversal,
  },
} satisfies CommandTable;
