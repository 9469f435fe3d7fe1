import type { Client } from "../protocol/client.ts";
import type { RunOptions } from "../protocol/options.ts";
import type { SessionStatus } from "../protocol/sessions.ts";
import type { Transcript } from "./transcript.ts";

export type Content =
  | { kind: "text" | "markdown" | "diff" | "command" | "log"; text: string }
  /** Without a heading, the first column holds labels. */
  | {
      kind: "table";
      /** The last column only illustrates, and may be left out where it does not fit. */
      illustrated?: boolean;
      heading?: string[];
      rows: string[][];
    };

export interface Choice<Value> {
  label: string;
  hint?: string;
  value: Value;
  /** Picks it at once. */
  key?: string;
  /** Shown while the choice is highlighted. */
  preview?(): Promise<Content[]>;
}

export interface Menu<Value> {
  title: string;
  body?: Content[];
  choices: Choice<Value>[];
  initial?: number;
  /** Typing narrows the list. A long list without shortcuts does so anyway. */
  filter?: boolean;
  /** Other things to do with the highlighted choice. */
  actions?: { key: string; label: string }[];
  /** Called about twice a second while the menu is open. Choices keep their places. */
  refresh?(): Promise<Pick<Menu<Value>, "body" | "choices">>;
}

export interface Picked<Value> {
  value: Value;
  index: number;
  /** The action's key, when one was used. */
  action?: string;
}

export interface Question {
  title: string;
  body?: Content[];
  initial?: string;
  secret?: boolean;
}

/** What a slash command may ask of the interface. A dismissed dialog resolves to undefined. */
export interface FrontEnd {
  /** A passing remark; an empty one takes the last away. */
  say(text: string): void;
  show(title: string, ...body: Content[]): Promise<void>;
  choose<Value>(menu: Menu<Value>): Promise<Picked<Value> | undefined>;
  ask(question: Question): Promise<string | undefined>;
  copy(text: string): Promise<void>;
  /** Hands the user a file and resolves to where it went. */
  save(name: string, text: string): Promise<string>;
  /** Puts text in the composer. */
  draft(text: string): void;
  /** Leaves this session for a stored one, or for a new one. */
  open(session?: string): Promise<void>;
  /** Leaves this session for a new one on a branch and folder of its own. */
  openWorktree(): Promise<void>;
  /** Changes options of this session and of those begun after it. */
  configure(options: RunOptions): Promise<void>;
  /** The interface's keys and what they do. */
  keys(): string[][];
  exit(): void;
  /** For an interface with a place of its own for the side chat. */
  sideChat?(question: string): Promise<void>;
  watchDemo?: (() => Promise<void>) | undefined;
}

export interface SlashContext {
  client: Client;
  front: FrontEnd;
  /** As it was when the command began; `status.id` names the session. */
  status: SessionStatus;
  transcript: Transcript;
}

export function plain(text: string): Content {
  return { kind: "text", text };
}
