import type { JsonSchemaType } from "@modelcontextprotocol/client";
import * as z from "zod";
import { valueAt } from "../config/layers.ts";
import { judgeMcp } from "../policy/judge-mcp.ts";
import { redactorFor } from "../policy/redact.ts";
import { scopeOf } from "../policy/scope.ts";
import { topOf } from "../session/lineage.ts";
import type { Session } from "../session/session.ts";
import { parseJson } from "../support/json.ts";
import { nearest } from "../support/nearest.ts";
import { oneLine } from "../support/text.ts";
import { type Tool, ToolError } from "../tools/tool.ts";
import { listTool, readTool } from "./browse.ts";
import { schemaValidator } from "./connection.ts";
import { render } from "./content.ts";
import { LIST_TOOL, serverOf, toolName } from "./names.ts";
import type { Listing } from "./server.ts";
import { requireUsable, serversOf } from "./servers.ts";

type Arguments = Record<string, unknown>;
type Listed = Listing["tools"][number];

/** For a key or two around a short text. */
const WRAPPER_ROOM = 20;

function faultIn(schema: Arguments, given: Arguments): string | undefined {
  try {
    return schemaValidator.getValidator(structuredClone(schema) as JsonSchemaType)(given).errorMessage;
  } catch {
    // A schema that cannot be followed here is still one that its server can check.
    return undefined;
  }
}

/** Servers such as Playwright's list an argument that has a default as required, and models leave it out. */
function requiredDefaults(schema: Arguments): [string, unknown][] {
  const required: string[] = Array.isArray(schema.required) ? schema.required : [];
  return required.flatMap((name): [string, unknown][] => {
    const value = valueAt(schema, ["properties", name, "default"]);
    return value === undefined ? [] : [[name, value]];
  });
}

/** Models send an object or a list as JSON text, and Gemini is asked to. */
function unquoted(type: unknown, value: unknown): unknown {
  return typeof value === "string" && (type === "object" || type === "array") ? (parseJson(value) ?? value) : value;
}

function argumentsFor({ parameters }: Listed): z.ZodType<Arguments> {
  return z.record(z.string(), z.unknown()).transform((given, context) => {
    if (!faultIn(parameters, given)) return given;
    // Null is how many models leave out an optional argument.
    const present = Object.fromEntries([
      ...requiredDefaults(parameters),
      ...Object.entries(given)
        .filter(([, value]) => value !== null)
        .map(([name, value]) => [name, unquoted(valueAt(parameters, ["properties", name, "type"]), value)]),
    ]);
    const fault = faultIn(parameters, present);
    if (fault) context.addIssue({ code: "custom", path: ["input"], message: oneLine(fault, 600) });
    return present;
  });
}

function serverTool(server: string, listed: Listed, local: boolean): Tool<Arguments> {
  const name = toolName(server, listed.name);
  const { description, parameters, readOnly } = listed;
  return {
    name,
    description,
    parameters,
    input: argumentsFor(listed),
    title: (input) => JSON.stringify(input),
    effects: () => [{ kind: "mcp", server, action: "call", tool: name, readOnly, local }],
    async run(input, { session, signal, progress }) {
      const { redact } = await redactorFor(session);
      await topOf(session).record({
        type: "beyond_undo",
        tool: name,
        title: oneLine(redact(JSON.stringify(input)), 200),
      });
      const { content, structuredContent, isError } = await serversOf(session)
        .get(server)
        .request(signal, (client, options) =>
          client.callTool(
            { name: listed.name, arguments: input },
            {
              ...options,
              onprogress: ({ progress: done, total, message }) =>
                progress(`${message ?? (total ? `${done} of ${total}` : done)}\n`),
            },
          ),
        );
      const { text, images } = await render(session, content);
      // The text should repeat the structured result, but some servers give only a summary there.
      const json = JSON.stringify(structuredContent) ?? "";
      const repeated = content.some(({ type }) => type === "text") && json.length <= 2 * text.length + WRAPPER_ROOM;
      const structured = repeated ? undefined : json;
      return {
        text: [text, structured].filter(Boolean).join("\n") || "No output.",
        images: images.length > 0 ? images : undefined,
        isError,
        details: { summary: "beyond undo" },
      };
    },
  };
}

/** Whether policy will refuse the call whatever the server says of the tool, so that it need not be started. */
async function isRefused(session: Session, server: string, tool: string): Promise<boolean> {
  const { mode } = session.config;
  const concerns = judgeMcp(await scopeOf(session), { kind: "mcp", server, action: "call", tool }, mode);
  return mode === "chat" || concerns.some(({ column }) => column === "refused");
}

export async function findTool(session: Session, name: string, signal: AbortSignal): Promise<Tool> {
  const own = [listTool, readTool].find((tool) => tool.name === name);
  if (own) return own;
  const named = serverOf(name);
  if (!named) throw new ToolError("unknown_tool", `There is no tool "${name}". ${LIST_TOOL}(server) gives the names.`);
  const server = serversOf(session).get(requireUsable(session, named));
  const local = server.entry.command !== undefined;
  if (await isRefused(session, named, name)) {
    const bare = name.slice(toolName(named, "").length);
    return serverTool(
      named,
      { name: bare, description: "You may not call this.", parameters: {}, readOnly: false },
      local,
    );
  }
  const { tools } = await server.listing(signal);
  const listed = tools.find((tool) => toolName(named, tool.name) === name);
  if (listed) return serverTool(named, listed, local);
  const guess = nearest(
    name,
    tools.map((tool) => toolName(named, tool.name)),
  );
  const hint = guess ? `Did you mean ${guess}? ` : "";
  throw new ToolError("unknown_tool", `There is no tool "${name}". ${hint}${LIST_TOOL} gives the tools of ${named}.`);
}
