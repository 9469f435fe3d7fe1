import * as z from "zod";
import { serverName } from "./plain.ts";

const texts = z.record(z.string(), z.string());
/** A day; timers overflow not far above it. */
const seconds = z.number().positive().max(86_400);

export const serverEntry = z
  .strictObject({
    command: z.string().trim().min(1).optional().describe("The program of a local [server](mcp.md)"),
    args: z.array(z.string()).optional().describe("Its arguments"),
    env: texts.optional().describe("Variables for it"),
    cwd: z.string().optional().describe("Where it starts; else the project's root"),
    url: z.string().trim().min(1).optional().describe("The address of a remote server"),
    type: z.enum(["stdio", "http", "sse"]).optional().describe("The transport; else found by trying"),
    headers: texts.optional().describe("Sent to a remote server"),
    client_id: z
      .string()
      .optional()
      .describe("An OAuth client that you registered yourself; else one is registered at login"),
    client_secret: z.string().optional().describe("That client's secret"),
    callback_port: z
      .int()
      .min(1)
      .max(65_535)
      .optional()
      .describe("The port of that client's redirect, `http://127.0.0.1:PORT/callback`; else any free one"),
    timeout: seconds.optional().describe("Seconds that a call may go without an answer or progress; else 120"),
    startup_timeout: seconds.optional().describe("Seconds to start or connect; else 60"),
    roles: z.array(z.string()).optional().describe("The only agents that may use it; yours is `main`"),
    disabled: z.boolean().optional().describe("Keeps the entry without offering it"),
  })
  .refine(({ command, url }) => !command !== !url, "must have either a command or a url")
  .refine(
    ({ url, type }) => !type || !url === (type === "stdio"),
    "must have a command for stdio, and a url otherwise",
  );
export type ServerEntry = z.infer<typeof serverEntry>;

export const serverTable = z
  .record(z.string(), serverEntry)
  .refine(
    (servers) => Object.keys(servers).every((name) => name && name === serverName(name)),
    "must name its servers with letters, digits, hyphens and single inner underscores",
  );

export const mcpSettings = { mcp: serverTable.default({}) };
