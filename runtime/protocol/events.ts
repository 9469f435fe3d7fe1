import * as z from "zod";
import { approvalEvents, approvalRequested, denial } from "./approvals.ts";
import { change, changeEvents } from "./changes.ts";
import { contextEvents, history } from "./context.ts";
import { jobEvents } from "./jobs.ts";
import { assistantMessage, image, toolSpec } from "./messages.ts";
import { runOptions } from "./options.ts";
import { check, finding, goal, taskEvents } from "./tasks.ts";
import { teamEvents } from "./team.ts";
import { seenFiles, todo, toolDetails } from "./tools.ts";
import { requestRecord, usageTotal } from "./usage.ts";

const images = z.array(image).optional();
const wordsEnd = z.int().optional().describe("Where the user's own words end in `text`, when attached files follow");

export const resultEvent = z.object({
  type: z.literal("result"),
  status: z.enum(["done", "failed", "checks_failed", "limit", "blocked", "interrupted"]),
  session: z.string(),
  turn: z.int(),
  text: z.string().describe("The model's last reply"),
  reason: z.string().optional().describe("Why the status is not `done`"),
  changes: z.array(change),
  commands: z.array(z.object({ command: z.string(), exitCode: z.int().nullable() })),
  checks: z.array(check),
  unverified: z.boolean().optional().describe("Code was changed, and nothing ran afterwards"),
  failedEdits: z
    .array(z.string())
    .optional()
    .describe("Files that a file tool failed to change, and nothing changed later"),
  fallbacks: z.array(z.string()).optional().describe("Models that answered in place of the chosen one"),
  goal: goal.optional(),
  findings: z.array(finding).optional().describe("Of a review"),
  output: z.unknown().optional().describe("The answer, once it fits the output schema"),
  beyondUndo: z.array(z.string()).optional().describe("Calls whose effects outside the workspace cannot be reversed"),
  denied: z.array(denial),
  usage: usageTotal,
  durationMs: z.number(),
});
export type Result = z.infer<typeof resultEvent>;

const questionAsked = z.object({
  type: z.literal("question_asked"),
  id: z.string(),
  question: z.string(),
  options: z.array(z.string()),
});

export const fact = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("session_started"),
    version: z.int(),
    cwd: z.string(),
    root: z.string(),
    forkedFrom: z.string().optional(),
    ancestors: z.array(z.string().regex(/^\w+$/)).optional().describe("Every session whose conversation it carries on"),
  }),
  z.object({ type: z.literal("session_renamed"), title: z.string() }),
  z.object({ type: z.literal("folder_changed"), cwd: z.string() }),
  z.object({ type: z.literal("options_changed"), options: runOptions }),
  z.object({ type: z.literal("prompt_frozen"), system: z.string(), tools: z.array(toolSpec) }),
  z.object({
    type: z.literal("turn_started"),
    turn: z.int(),
    cwd: z.string().describe("Repeated here so that a damaged first record loses nothing"),
    root: z.string(),
    branch: z.string().optional(),
    head: z.string().optional(),
  }),
  z.object({
    type: z.literal("user_message"),
    text: z.string(),
    wordsEnd,
    images,
    queued: z.string().optional().describe("The id it had while it waited"),
  }),
  z.object({
    type: z.literal("context_added"),
    source: z.string().describe("What Tiller is telling the model about, such as `environment`"),
    text: z.string(),
    seen: seenFiles.optional(),
    lasting: z.boolean().optional().describe("It survives compaction, until its source says something else"),
  }),
  z.object({
    type: z.literal("input_queued"),
    id: z.string(),
    kind: z.enum(["steer", "follow_up"]),
    text: z.string(),
    wordsEnd,
    images,
  }),
  z.object({ type: z.literal("input_withdrawn"), id: z.string() }),
  z.object({ type: z.literal("request_finished"), request: requestRecord }),
  z.object({
    type: z.literal("assistant_message"),
    message: assistantMessage,
    cutOff: z.boolean().optional().describe("It hit the output limit"),
  }),
  z.object({
    type: z.literal("tool_started"),
    callId: z.string(),
    tool: z.string(),
    title: z.string(),
    byUser: z.boolean().optional().describe("The user's own command or check, not the model's call"),
  }),
  z.object({
    type: z.literal("tool_finished"),
    callId: z.string(),
    text: z.string(),
    images,
    isError: z.boolean(),
    details: toolDetails.optional(),
    seen: seenFiles.optional(),
    denial: denial.optional(),
  }),
  questionAsked,
  z.object({ type: z.literal("question_answered"), id: z.string(), answer: z.string().nullable() }),
  z.object({ type: z.literal("todos_updated"), todos: z.array(todo) }),
  z.object({
    type: z.literal("conversation_rewound"),
    turn: z.int().describe("This turn and later ones are dropped"),
    history: history.optional().describe("What is left, when a compaction had rewritten it"),
  }),
  z.object({ type: z.literal("notice"), level: z.enum(["info", "warning", "error"]), text: z.string() }),
  resultEvent,
  z.object({ type: z.literal("beyond_undo"), tool: z.string(), title: z.string() }),
  ...approvalEvents,
  ...changeEvents,
  ...jobEvents,
  ...taskEvents,
  ...teamEvents,
  ...contextEvents,
]);

/** Something that happened, before the log numbers it. */
export type Fact = z.infer<typeof fact>;

export const stamp = z.object({ seq: z.int(), at: z.number().describe("Milliseconds since the epoch") });
export type StoredEvent = Fact & z.infer<typeof stamp>;

/** Passes to clients and is not stored. */
export const passingEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text_delta"), text: z.string() }),
  z.object({ type: z.literal("reasoning_delta"), text: z.string() }),
  z
    .object({ type: z.literal("reply_so_far"), reasoning: z.string(), text: z.string() })
    .describe("Follows the replay for a client that joins or returns mid-reply, and replaces any deltas it has of it"),
  z
    .object({
      type: z.literal("still_waiting"),
      requests: z.array(z.discriminatedUnion("type", [approvalRequested, questionAsked])),
    })
    .describe("Follows the replay, with the open approvals and questions from before the place where it began"),
  z.object({ type: z.literal("tool_output"), callId: z.string(), text: z.string() }),
  z
    .object({ type: z.literal("retrying"), attempt: z.int(), waitMs: z.number(), reason: z.string() })
    .describe("The deltas since the last stored message are void"),
  z
    .object({ type: z.literal("turn_lost"), reason: z.string() })
    .describe("The turn is over, but the log could not take its result"),
]);
export type PassingEvent = z.infer<typeof passingEvent>;

export type SessionEvent = StoredEvent | PassingEvent;
export type EventOf<Type extends SessionEvent["type"]> = Extract<SessionEvent, { type: Type }>;
