import type { Effort } from "../../protocol/choices.ts";
import type { ToolSpec } from "../../protocol/messages.ts";
import { isTable } from "../../support/json.ts";
import { encode } from "../../support/text.ts";
import type { ModelRequest } from "../model.ts";
import type { Fields, Level } from "../preset.ts";
import type { Target } from "../target.ts";
import { type Piece, remembered } from "./body.ts";
import { wellFormedJson } from "./json.ts";
import type { Protocol } from "./protocol.ts";
import { portableSchema } from "./schemas.ts";

/** For each effort, the levels to ask for, best first. */
const LEVELS: Record<Effort, [Level, ...Level[]]> = {
  off: ["none", "low", "medium", "high"],
  low: ["low", "medium", "high"],
  medium: ["medium", "high"],
  high: ["high", "xhigh"],
  max: ["max", "xhigh", "high"],
};

const CACHE_KEY_LENGTH = 64;

export interface RequestEncoder {
  /** The tools and the conversation: all that takes up the window. */
  prompt(request: ModelRequest): Piece[];
  body(request: ModelRequest, prompt: Piece[], maxOutput: number | undefined): Piece[];
}

export function requestEncoder(target: Target, protocol: Protocol): RequestEncoder {
  const { traits, endpoint } = target;
  const start = remembered((tools: readonly ToolSpec[]) => {
    const specs = tools.map(({ name, description, parameters }) =>
      protocol.tool({ name, description, parameters: portableSchema(parameters, traits.schemas) }),
    );
    return encode(`${wellFormedJson({ model: target.id, tools: specs.length > 0 ? specs : undefined }).slice(0, -1)},`);
  });

  function reasoning(effort: Effort | undefined, maxOutput: number | undefined): Fields | undefined {
    const level = effort && (LEVELS[effort].find((name) => traits.levels?.includes(name)) ?? LEVELS[effort][0]);
    return traits.reasoning ? traits.reasoning(level, maxOutput) : level && protocol.reasoning(level);
  }

  return {
    prompt: (request) => [start(request.tools), ...protocol.conversation(request)],
    body(request, prompt, maxOutput) {
      const thinking = reasoning(request.effort ?? target.effort, maxOutput);
      const budgeted = isTable(thinking?.thinking) && "budget_tokens" in thinking.thinking;
      const fields = {
        stream: true,
        ...protocol.fields(maxOutput),
        // Claude refuses a temperature beside a thinking budget.
        temperature: budgeted ? undefined : target.temperature,
        ...thinking,
        ...(request.tools.length > 0 && traits.toolsBody),
        ...(traits.cacheKey &&
          "field" in traits.cacheKey && { [traits.cacheKey.field]: request.cacheKey.slice(0, CACHE_KEY_LENGTH) }),
      };
      return [
        ...prompt,
        encode(`,${wellFormedJson(merged(merged(fields, target.corrections), endpoint.extraBody)).slice(1)}`),
      ];
    },
  };
}

/** Tables merge; anything else in `extra` replaces. */
function merged(fields: Fields, extra: Fields): Fields {
  const result = { ...fields };
  for (const [name, value] of Object.entries(extra)) {
    const own = fields[name];
    result[name] = isTable(own) && isTable(value) ? merged(own, value) : value;
  }
  return result;
}
