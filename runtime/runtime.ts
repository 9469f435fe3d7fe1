import { dispatchCommand, dispatchRequest } from "./dispatch.ts";
import type { Client } from "./protocol/client.ts";
import type { CommandReply, RequestReply } from "./protocol/commands.ts";
import { SessionRegistry } from "./session/registry.ts";
import type { Installation } from "./session/session.ts";

/** The agent, in this process. */
export function createRuntime(installation: Installation): Client {
  const sessions = new SessionRegistry(installation);

  return {
    send: (session, command) =>
      dispatchCommand(sessions, session, command) as Promise<CommandReply<typeof command.type>>,
    request: (input) => dispatchRequest(sessions, input) as Promise<RequestReply<typeof input.type>>,
    subscribe: (session, subscription) => sessions.subscribe(session, subscription),
    close: () => sessions.releaseAll(),
  };
}
