import type * as z from "zod";
import type { Image } from "../protocol/messages.ts";
import type { SeenFiles, ToolDetails } from "../protocol/tools.ts";
import type { Session } from "../session/session.ts";

export const GATEWAY = "use_tool";

/** Paths are absolute, with links unresolved. Permissions, scheduling and checkpoints all read these. */
export type Effect =
  | { kind: "read"; path: string }
  /** Writes a file's content, through any link. */
  | { kind: "write"; path: string }
  /** Creates or removes the entry itself: a link and not its target, or a whole folder. */
  | { kind: "replace"; path: string }
  | { kind: "command"; command: string; background: boolean; network: boolean; unsandboxed: boolean }
  /** Lists what an MCP server offers, reads a resource, or calls a tool, which is beyond undo. */
  | {
      kind: "mcp";
      server: string;
      action: "list" | "read" | "call";
      tool?: string;
      /** On the server's own word. */
      readOnly?: boolean;
      /** The server runs on this machine, so it may write the workspace. */
      local?: boolean;
    }
  /** Opens one host port or Unix socket to this project's sandboxed commands. */
  | { kind: "host"; target: string }
  /** Reads a page from this host, or with none, searches the web. */
  | { kind: "web"; host?: string }
  /** Needs no permission. It runs alone and in order, or if `shared` beside others like it, which queue by themselves. */
  | { kind: "session"; shared?: boolean };

/** What policy grants a command; the sandbox enforces it. */
export interface CommandAccess {
  /** False for a command classed read-only, which gets a read-only workspace. */
  writes: boolean;
  /** Whether it runs git, and so may write `.git`. */
  git: boolean;
  network: boolean;
  unsandboxed: boolean;
  /** Whether it runs git in the foreground, even if only to read. */
  readsIndex?: boolean;
  /** The paths that it writes, if it is made of file utilities that wait for nothing and run no other program. */
  plainWrites?: readonly string[] | undefined;
}

export interface ToolContext {
  session: Session;
  callId: string;
  signal: AbortSignal;
  access: CommandAccess;
  /** The characters that this result may hold. A tool that pages sizes its page by it. */
  budget: number;
  /** Shows live output to the user. Pass whole lines, so that redaction never sees half a secret. */
  progress(text: string): void;
}

export interface ToolOutput {
  text: string;
  images?: Image[];
  isError?: boolean;
  details?: ToolDetails;
  seen?: SeenFiles;
  /** The call only waited for something still under way, so repeating it is no sign of being stuck. */
  waited?: boolean;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** A JSON Schema that came ready-made, shown in place of `input`'s. Arguments then reach `input` untouched. */
  parameters?: Record<string, unknown>;
  /** The most characters a result may hold. Past it the pipeline keeps head and tail, and stores the whole. */
  budget?: number;
  /** The call's subject for people, such as its path or command. */
  title(input: Input, session: Session): string;
  effects(input: Input, session: Session): Effect[];
  /** A unified diff for the approval. Throws what `run` would, so that nobody approves a doomed call. */
  preview?(input: Input, session: Session): Promise<string>;
  run(input: Input, context: ToolContext): Promise<ToolOutput>;
}

/** A validated call, ready for policy. */
export interface PreparedCall {
  id: string;
  tool: Tool;
  input: unknown;
  title: string;
  effects: Effect[];
  /** The user's own commands and checks need no approval. */
  byUser: boolean;
}

export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

/** A failure that the model can recover from. The message says how. */
export class ToolError extends Error {
  readonly code: string;
  /** Set when the message shows the model a file's present content. */
  readonly seen: SeenFiles | undefined;

  constructor(code: string, message: string, seen?: SeenFiles) {
    super(message);
    this.code = code;
    this.seen = seen;
  }
}
