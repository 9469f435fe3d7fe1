import * as z from "zod";
import type { ToolCall } from "../protocol/messages.ts";
import type { Session } from "../session/session.ts";
import { messageOf } from "../support/errors.ts";
import { isTable } from "../support/json.ts";
import { nearest } from "../support/nearest.ts";
import { TOOLS } from "./catalog.ts";
import { gateway } from "./gateway.ts";
import { isOnOffer } from "./offer.ts";
import { specOf } from "./schema.ts";
import { SOURCES } from "./sources.ts";
import { defineTool, GATEWAY, type PreparedCall, type Tool, ToolError } from "./tool.ts";

type Arguments = Record<string, unknown>;

/** Models trained on other agents add these. Any other stray argument may carry intent, so it is refused. */
const HARMLESS_EXTRAS = ["description", "explanation"];

const describeTool = defineTool<Tool>({
  name: GATEWAY,
  description: "Gives a tool's schema.",
  input: z.custom<Tool>(),
  title: ({ name }) => `describe ${name}`,
  effects: () => [],
  run: async (tool) => ({ text: JSON.stringify(specOf(tool)) }),
});

function parseArguments(name: string, text: string): Arguments {
  try {
    const value: unknown = JSON.parse(text || "{}");
    if (isTable(value)) return value;
    throw new Error("it is not an object");
  } catch (error) {
    throw new ToolError(
      "bad_json",
      `The arguments of ${name} are not a JSON object (${messageOf(error)}). Send the call again.`,
    );
  }
}

async function findTool(session: Session, name: string, signal: AbortSignal): Promise<Tool> {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const source = SOURCES.find((candidate) => name.startsWith(`${candidate.name}_`));
  if (source) return (await source.load()).find(session, name, signal);
  const { config, origin } = session;
  const names = TOOLS.map((candidate) => candidate.name).filter((known) =>
    [config.tools, origin?.tools].every((only) => isOnOffer(known, config, only)),
  );
  const guess = nearest(name, [...names, GATEWAY]);
  throw new ToolError(
    "unknown_tool",
    `There is no tool "${name}". ${guess && guess !== name ? `Did you mean ${guess}? ` : ""}Use one of: ${names.join(", ")}.`,
  );
}

function validate<Input>(
  tool: Pick<Tool<Input>, "name" | "description" | "input" | "parameters">,
  given: Arguments,
): Input {
  // Null is how many models leave out an optional argument.
  const present = tool.parameters
    ? given
    : Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  // A tool that preprocesses its input has its own idea of which names are stray.
  const known = tool.input instanceof z.ZodObject ? Object.keys(tool.input.shape) : undefined;
  const strays = Object.keys(present).filter((key) => known && !known.includes(key) && !HARMLESS_EXTRAS.includes(key));
  const { data, error } = tool.input.safeParse(present);
  if (!error && strays.length === 0) return data;
  const problems = [
    ...strays.map((key) => `${key}: unknown argument`),
    ...(error?.issues ?? []).slice(0, 10).map(({ path, message }) => `${path.join(".")}: ${message}`),
  ];
  const schema = JSON.stringify(specOf(tool).parameters);
  throw new ToolError(
    "bad_arguments",
    `Bad arguments for ${tool.name}. ${problems.join("; ").replace(/\.$/, "")}. Send the call again to fit: ${schema}`,
  );
}

export function prepare<Input>(
  session: Session,
  id: string,
  tool: Tool<Input>,
  input: Input,
  byUser = false,
): PreparedCall {
  return { id, tool, input, title: tool.title(input, session), effects: tool.effects(input, session), byUser };
}

/** Finds the tool, behind the gateway or not, and validates its arguments. Throws a `ToolError`. */
export async function prepareCall(session: Session, call: ToolCall, signal: AbortSignal): Promise<PreparedCall> {
  const given = parseArguments(call.name, call.arguments);
  // The name that models know from their own format for a call.
  if (call.name === GATEWAY && "arguments" in given && !("input" in given)) {
    given.input = given.arguments;
    delete given.arguments;
  }
  // Gemini cannot fill in an object with no named properties, so it is asked for text. Others send text unasked.
  if (call.name === GATEWAY && typeof given.input === "string") given.input = parseArguments(GATEWAY, given.input);
  const { name, input, describe } =
    call.name === GATEWAY ? validate(gateway, given) : { name: call.name, input: given, describe: false };
  const tool = await findTool(session, name, signal);
  return describe
    ? prepare(session, call.id, describeTool, tool)
    : prepare(session, call.id, tool, validate(tool, input ?? {}));
}
