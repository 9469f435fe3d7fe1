import type { Host } from "../../ports/host.ts";
import type { IndexProgress } from "../../protocol/code.ts";
import type { Pace } from "../../support/pacer.ts";

/** Who wants which project indexed. */
export interface Asker {
  host: Host;
  home: string;
  root: string;
  /** Takes a path relative to the root. Such a file is neither read nor shown. */
  hidden(path: string): boolean;
  /** Stops the work. What is stored by then is kept. */
  signal: AbortSignal;
}

export interface Job extends Asker {
  directory: string;
  progress: IndexProgress;
  pause: Pace;
}
