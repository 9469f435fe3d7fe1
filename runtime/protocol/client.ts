import type { Command, CommandReply, CommandType, Request, RequestReply, RequestType } from "./commands.ts";
import type { SessionEvent } from "./events.ts";

export interface Subscription {
  /** Stored events with a higher `seq` are replayed first; 0 replays them all. */
  after: number;
  onEvent(event: SessionEvent): void;
  /** Asked after each portion of a replay in this process, which waits for it. True ends the subscription. */
  hasEnough?(): boolean | Promise<boolean>;
  /** A remote client reports losing its connection, and passes undefined once it is back. */
  onConnection?(problem: string | undefined): void;
}

/** How every front end talks to the agent, in process or over HTTP. Expected failures are `TillerError`s. */
export interface Client {
  send<Type extends CommandType>(session: string, command: { type: Type } & Command<Type>): Promise<CommandReply<Type>>;
  request<Type extends RequestType>(request: { type: Type } & Request<Type>): Promise<RequestReply<Type>>;
  /** Delivers events in order, with no gap or repeat, until the returned function is called. */
  subscribe(session: string, subscription: Subscription): Promise<() => void>;
  close(): Promise<void>;
}
