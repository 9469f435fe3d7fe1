import { TIERS, type Tier } from "@tiller/runtime/protocol/choices";
import type { Client } from "@tiller/runtime/protocol/client";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import type { Privilege } from "@tiller/runtime/protocol/remote";
import type { Installation } from "@tiller/runtime/session/session";

export interface Settings {
  address: string;
  port: number;
  maxPermissionMode: Tier;
  privileges: readonly Privilege[];
  /** Names by which the server may be reached, besides its address. */
  hosts: readonly string[];
  /** Pages that may call it, besides its own. */
  origins: readonly string[];
  /** What each session begins with. */
  options: RunOptions;
  maxTurns: number;
  maxBodyBytes: number;
  /** How long a streamed task waits for an answer to an approval. */
  answerMs: number;
  idleMs: number;
}

export const DEFAULTS: Settings = {
  address: "127.0.0.1",
  port: 7878,
  maxPermissionMode: "yolo",
  privileges: [],
  hosts: [],
  origins: [],
  options: {},
  maxTurns: 256,
  maxBodyBytes: 16 << 20,
  answerMs: 300_000,
  idleMs: 60_000,
};

export interface ServerContext extends Settings, Installation {
  client: Client;
  /** Where a session works unless it is told otherwise. It and the roots have their links resolved. */
  cwd: string;
  roots: readonly string[];
  token: string;
  version: string;
  log(line: string): void;
  /** Sets out the sample project, and adds its folder to the roots. */
  prepareDemo?(): Promise<{ cwd: string; prompt: string; options: RunOptions }>;
}

export function exceeds(tier: Tier, cap: Tier): boolean {
  return TIERS.indexOf(tier) > TIERS.indexOf(cap);
}
