import type { Target } from "../judge-path.ts";

/** Stands in a word for whatever is known only once the command runs. No real argument can hold it. */
export const UNKNOWN = "\0";

export interface Arg {
  text: string;
  /** False when the text holds `UNKNOWN`, or is a best guess from a variable. */
  exact: boolean;
  glob: boolean;
}

export const literal = (text: string): Arg => ({ text, exact: true, glob: false });
export const unknownArg: Arg = { text: UNKNOWN, exact: false, glob: false };
export const textsOf = (args: Arg[]): string[] => args.map(({ text }) => text);

/** A path that a program is told to use. */
export interface Named {
  kind: Target["kind"];
  arg: Arg;
  /** What is there now is lost. */
  destroys?: boolean;
  /** If the path is a folder, it is these that are written in it. */
  into?: string[];
  /** The shell itself opens it. */
  redirect?: boolean;
}

/** A git command that throws work away. */
export interface Danger {
  what: string;
  identity: string[];
  /** The arguments of read-only git commands that list what would go. */
  previews: string[][];
}

/** What one program does with its arguments. */
export interface Behaviour {
  kind: "read" | "check" | "other";
  paths?: Named[];
  /** Commands that it starts. */
  runs?: Arg[][];
  /** Shell source that it runs. */
  script?: Arg;
  /** The folder that it works in. */
  folder?: Arg | undefined;
  /** Its arguments without the options that do not alter what it is. */
  args?: Arg[];
  /** What "always" remembers of its arguments, where that is not simply their start. */
  identity?: string[];
  danger?: Danger | undefined;
  /** Why it cannot be taken at its word. */
  doubt?: string | undefined;
}

export interface Invocation {
  /** The program and its arguments, as written and then without options that do not matter. */
  forms: [Arg[], Arg[]];
  /** What "always" would remember; undefined when any rule would say too much. */
  identity: string[] | undefined;
  /** `inner` is started by a runner such as npx, and is allowed or not along with it. */
  kind: Behaviour["kind"] | "inner";
  cwd: string;
  danger?: Danger | undefined;
}

export interface Analysis {
  invocations: Invocation[];
  paths: (Named & { cwd: string })[];
  /** Why parts of it could not be understood. */
  doubts: Set<string>;
}
