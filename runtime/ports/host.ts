import type { CheckpointOptions, Checkpoints } from "./checkpoints.ts";
import type { Files } from "./files.ts";
import type { Environment, Processes } from "./processes.ts";
import type { Search } from "./search.ts";
import type { Shell, ShellOptions } from "./shell.ts";
import type { Web } from "./web.ts";

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Rejects with the signal's reason when it aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /**
   * Comes before a stretch of work that keeps the thread busy. Callers go on one at a time, and whatever has arrived
   * is handled in between, so one session's text does not wait for every other session's step.
   */
  giveWay(): Promise<void>;
}

export interface System {
  platform: "linux" | "darwin" | "windows";
  runtime: "node" | "deno";
  pid: number;
  homeDirectory: string;
  tempDirectory: string;
  /** Holds the files shipped beside the program, such as the demo project and WebAssembly. */
  assetDirectory: string;
}

/** What the runtime's own permissions leave to Tiller. Node leaves everything. */
export interface Grants {
  run: boolean;
  network: boolean;
  canWrite(path: string): boolean;
}

/** Everything the agent needs from outside. The heavier ports load on first use. */
export interface Host {
  system: System;
  env: Environment;
  grants: Grants;
  files: Files;
  processes: Processes;
  clock: Clock;
  /** Honours the proxy and certificate variables. Sets no time limit of its own. */
  fetch(url: string | URL, init?: RequestInit): Promise<Response>;
  openShell(options: ShellOptions): Promise<Shell>;
  openWeb(): Promise<Web>;
  openSearch(): Promise<Search>;
  openCheckpoints(options: CheckpointOptions): Promise<Checkpoints>;
}
