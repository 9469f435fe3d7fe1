import type { Call } from "../agents.ts";

export interface ApiCall {
  /** `{session}` stands for the project's latest session. */
  path: string;
  /** Makes it a POST. */
  body?: object;
}

/** Something that a user asks for, and how each interface that offers it is asked. */
export interface Request {
  name: string;
  /** Must be in what comes back. */
  proof: string;
  command?: string[];
  api?: ApiCall;
  /** With `keys` the time runs from the last of them; without, from the start. `shows` replaces the proof. */
  terminal?: { args?: string[]; keys?: string; confirms?: boolean; shows?: string };
}

export interface Step {
  name: string;
  call: Call;
  /** Must be in the call's result. */
  proof: string;
}

/** A prompt, timed to its first request and then step by step. Every interface offers it. */
export interface Task {
  name: string;
  steps: Step[];
  /** Goes on with this session, or with the last. */
  resume?: string | true;
}

export type Feature = (Request | Task) & {
  /** Derived files under TILLER_HOME to remove first. */
  without?: string[];
  /** The one interface to use, for work that is too long to repeat. */
  only?: string;
  /** Runs first, untimed. */
  after?(home: string): void;
};

export interface Cost {
  ms: number;
  /** With that of the programs it waited for. A step has none of its own. */
  cpuMs?: number;
  /** Of Tiller's own process. */
  peakMegabytes?: number;
}
