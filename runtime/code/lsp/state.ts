import { topOf } from "../../session/lineage.ts";
import { locate } from "../../session/locations.ts";
import type { Session } from "../../session/session.ts";
import { type Serial, serial } from "../../support/serial.ts";
import type { Rename, RenamePlan } from "./rename.ts";
import type { LanguageServer } from "./server.ts";

export interface ServersState {
  /** By language. One that has ended stays until it is replaced. */
  servers: Map<string, { server: LanguageServer; starts: number }>;
  /** The rename that each session last previewed. */
  renames: WeakMap<Session, RenamePlan>;
  /** Approvals are asked one at a time, so that two calls never ask about one server. */
  asking: Serial;
}

/** The same for a preview and for the call that applies it. */
export function renameKey(session: Session, { path, line, nth = 1, symbol, to }: Rename): string {
  return JSON.stringify([locate(session, path), line, nth, symbol, to]);
}

const createState = (): ServersState => ({ servers: new Map(), renames: new WeakMap(), asking: serial() });

/** A session and its children share their servers. */
export function languageServersOf(session: Session): ServersState {
  return topOf(session).service(createState);
}
