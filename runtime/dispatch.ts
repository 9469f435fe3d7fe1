import { turnHandlers } from "./agent/commands.ts";
import type { CommandTable, Handlers } from "./protocol/command.ts";
import type { commandTables, requestTables } from "./protocol/commands.ts";
import { COMMAND_ROUTES, REQUEST_ROUTES, type Routes } from "./protocol/routes.inline.ts";
import type { LiveSession } from "./session/live.ts";
import type { SessionRegistry } from "./session/registry.ts";
import { TillerError } from "./support/errors.ts";
import { ownEntry } from "./support/json.ts";

type Loaders<Tables extends Record<string, CommandTable>, Target> = {
  [Name in keyof Tables]: () => Promise<Handlers<Tables[Name], Target>>;
};

const COMMAND_HANDLERS: Loaders<typeof commandTables, LiveSession> = {
  turnCommands: async () => turnHandlers,
  approvalCommands: async () => (await import("./policy/commands.ts")).approvalHandlers,
  sessionCommands: async () => (await import("./session/commands.ts")).sessionHandlers,
  changeCommands: async () => (await import("./changes/commands.ts")).changeHandlers,
  contextCommands: async () => (await import("./compaction/commands.ts")).contextHandlers,
  taskCommands: async () => (await import("./agent/task-commands.ts")).taskHandlers,
  memoryCommands: async () => (await import("./memory/commands.ts")).memoryHandlers,
  teamCommands: async () => (await import("./team/commands.ts")).teamHandlers,
  serverCommands: async () => (await import("./code/lsp/commands.ts")).serverHandlers,
  mcpCommands: async () => (await import("./mcp/commands.ts")).mcpHandlers,
  extensionCommands: async () => (await import("./extensions/handlers.ts")).extensionHandlers,
  jobCommands: async () => (await import("./tools/shell/commands.ts")).jobHandlers,
};

const REQUEST_HANDLERS: Loaders<typeof requestTables, SessionRegistry> = {
  createCommands: async () => ({
    create_session: async (input, sessions) => ({ id: (await sessions.create(input)).id }),
  }),
  storeCommands: async () => (await import("./session/store-commands.ts")).storeHandlers,
  setupCommands: async () => (await import("./config/commands.ts")).setupHandlers,
  mcpSetupCommands: async () => (await import("./mcp/setup.ts")).mcpSetupHandlers,
  usageCommands: async () => (await import("./ledger/commands.ts")).usageHandlers,
  indexCommands: async () => (await import("./code/commands.ts")).indexHandlers,
};

type Handler<Target> = (input: object, target: Target) => Promise<unknown>;

async function route<Name extends string, Target>(
  routes: Routes<Name>,
  loaders: Record<Name, () => Promise<Record<string, (input: never, target: Target) => Promise<unknown>>>>,
  type: string,
): Promise<{ handle: Handler<Target>; query: boolean }> {
  const found = ownEntry(routes, type);
  if (!found) throw new TillerError("usage", `There is no command "${type}".`);
  // `Client` pairs each type with its input, and `Loaders` each type with its handler.
  return { handle: (await loaders[found.table]())[type] as Handler<Target>, query: found.query };
}

export async function dispatchCommand(
  sessions: SessionRegistry,
  id: string,
  { type, ...input }: { type: string },
): Promise<unknown> {
  const { handle, query } = await route(COMMAND_ROUTES, COMMAND_HANDLERS, type);
  return query ? sessions.read(id, (session) => handle(input, session)) : handle(input, await sessions.hold(id));
}

export async function dispatchRequest(
  sessions: SessionRegistry,
  { type, ...input }: { type: string },
): Promise<unknown> {
  return (await route(REQUEST_ROUTES, REQUEST_HANDLERS, type)).handle(input, sessions);
}
