import type * as z from "zod";
import { approvalCommands } from "./approvals.ts";
import { changeCommands } from "./changes.ts";
import { indexCommands, serverCommands } from "./code.ts";
import type { CommandTable, InputOf } from "./command.ts";
import { contextCommands } from "./context.ts";
import { extensionCommands } from "./extensions.ts";
import { jobCommands } from "./jobs.ts";
import { mcpCommands, mcpSetupCommands } from "./mcp.ts";
import { memoryCommands } from "./memory.ts";
import { createCommands, sessionCommands, storeCommands } from "./sessions.ts";
import { setupCommands } from "./setup.ts";
import { taskCommands } from "./tasks.ts";
import { teamCommands } from "./team.ts";
import { turnCommands } from "./turns.ts";
import { usageCommands } from "./usage.ts";

/** The tables of commands aimed at one session. `dispatch.ts` names the handlers of each. */
export const commandTables = {
  turnCommands,
  approvalCommands,
  sessionCommands,
  changeCommands,
  jobCommands,
  mcpCommands,
  extensionCommands,
  serverCommands,
  taskCommands,
  teamCommands,
  memoryCommands,
  contextCommands,
};

/** The tables of those aimed at Tiller as a whole. */
export const requestTables = {
  createCommands,
  storeCommands,
  setupCommands,
  mcpSetupCommands,
  usageCommands,
  indexCommands,
};

/** The intersection of an object's values. */
type Joined<Tables> = { [Name in keyof Tables]: (table: Tables[Name]) => void }[keyof Tables] extends (
  all: infer All,
) => void
  ? All
  : never;

export const commands: Joined<typeof commandTables> = Object.assign({}, ...Object.values(commandTables));
export const requests: Joined<typeof requestTables> = Object.assign({}, ...Object.values(requestTables));

type Tagged<Table extends CommandTable, Type extends keyof Table> = {
  [T in Type]: { type: T } & InputOf<Table[T]>;
}[Type];

export type CommandType = keyof typeof commands;
export type Command<Type extends CommandType = CommandType> = Tagged<typeof commands, Type>;
export type CommandReply<Type extends CommandType> = z.infer<(typeof commands)[Type]["output"]>;

export type RequestType = keyof typeof requests;
export type Request<Type extends RequestType = RequestType> = Tagged<typeof requests, Type>;
export type RequestReply<Type extends RequestType> = z.infer<(typeof requests)[Type]["output"]>;
