import * as z from "zod";
import type { SeenRequest } from "./script.ts";

// What one vendor refuses although the protocol allows it. A model's id tells whose rules apply.

const absent = z.undefined("is not accepted by this model").optional();
const effort = (...levels: string[]): z.ZodType => z.enum(levels).optional();
const eachTool = (tool: z.ZodType): z.ZodType => z.array(tool).optional();

/** Applies `rule` to the messages of one role. */
function each(role: string, rule: z.ZodType): z.ZodType {
  return z.preprocess((list) => [list].flat().filter((said) => Object(said).role === role), z.array(rule));
}

/** Draft 2020-12, with `items` on every array. */
const modernSchema: z.ZodType = z.lazy(() =>
  z
    .object({
      type: z.unknown().optional(),
      items: modernSchema.optional(),
      properties: z.record(z.string(), modernSchema).optional(),
    })
    .refine(({ type, items }) => type !== "array" || items, "array schema missing items"),
);

const geminiSchema: z.ZodType = z.lazy(() =>
  z
    .strictObject({
      type: z.enum(["string", "number", "integer", "boolean", "array", "object"]),
      description: z.string(),
      enum: z.array(z.string()),
      items: geminiProperty,
      properties: z.record(z.string(), geminiProperty),
      required: z.array(z.string()),
      anyOf: z.array(geminiProperty),
      minimum: z.number(),
      maximum: z.number(),
      minItems: z.int(),
      maxItems: z.int(),
    })
    .partial()
    .refine(({ type, items }) => type !== "array" || items, "items: missing field"),
);
const geminiProperty: z.ZodType = geminiSchema.refine((schema) => {
  const { type, properties = {} } = Object(schema);
  return type !== "object" || Object.keys(properties).length > 0;
}, "properties: should be non-empty for OBJECT type");

const claude = z
  .strictObject({
    model: z.string(),
    stream: z.boolean(),
    max_tokens: z.int().max(128_000),
    system: z.unknown().optional(),
    messages: z.unknown(),
    cache_control: z.unknown().optional(),
    temperature: z.number().optional(),
    output_config: z.strictObject({ effort: effort("low", "medium", "high", "xhigh", "max") }).optional(),
    thinking: z.looseObject({ budget_tokens: z.int().min(1024).optional() }).optional(),
    tools: eachTool(z.object({ input_schema: modernSchema })),
  })
  .refine(
    ({ thinking, max_tokens }) => (thinking?.budget_tokens ?? 0) < max_tokens,
    "the budget must be below max_tokens",
  )
  .refine((body) => JSON.stringify(body).split('"cache_control":').length <= 5, "at most 4 blocks with cache_control");

const gemini = z.strictObject({
  model: z.string(),
  stream: z.boolean(),
  stream_options: z.unknown(),
  max_tokens: z.int().optional(),
  temperature: z.number().optional(),
  reasoning_effort: effort("low", "medium", "high"),
  tools: eachTool(z.object({ function: z.object({ parameters: geminiSchema }) })),
  messages: z.unknown(),
});
const signedCall = z.object({ extra_content: z.object({ google: z.object({ thought_signature: z.string() }) }) });

const RULES: [SeenRequest["protocol"], RegExp, z.ZodType][] = [
  ["messages", /^claude-/, claude],
  ["messages", /^claude-\w+-(4-[7-9]|5)/, z.object({ temperature: absent })],
  [
    "messages",
    /^claude-\w+-4-5/,
    z.object({ thinking: z.object({ type: z.enum(["enabled", "disabled"]) }).optional() }),
  ],
  [
    "messages",
    /^claude-(opus|sonnet)-5-/,
    z.object({ thinking: z.object({ type: z.literal("adaptive") }).optional() }),
  ],
  ["responses", /^gpt-/, z.object({ tools: eachTool(z.object({ parameters: modernSchema })) })],
  ["responses", /^gpt-4/, z.object({ reasoning: absent, include: absent })],
  ["responses", /^gpt-[56]/, z.object({ temperature: absent, prompt_cache_key: z.string().max(64).optional() })],
  [
    "responses",
    /^gpt-5\.[2-5]/,
    z.object({ reasoning: z.object({ effort: effort("none", "low", "medium", "high", "xhigh") }) }),
  ],
  [
    "responses",
    /^gpt-6\.\d-(sol|astra)/,
    z.object({ reasoning: z.object({ effort: effort("low", "medium", "high", "xhigh", "max") }) }),
  ],
  ["chat", /^gpt-[56]/, z.object({ max_tokens: absent })],
  ["chat", /^gemini-/, gemini],
  ["chat", /^gemini-/, z.object({ messages: each("tool", z.object({ name: z.string().min(1) })) })],
  [
    "chat",
    /^gemini-/,
    z.object({ messages: each("assistant", z.object({ tool_calls: z.tuple([signedCall], z.unknown()).optional() })) }),
  ],
  [
    "chat",
    /^(deepseek[-/](?!ai)|kimi-)/,
    z.object({ messages: each("assistant", z.object({ reasoning_content: z.string() })) }),
  ],
  ["chat", /^kimi-/, z.object({ temperature: absent })],
];

/** Throws for what the model's own vendor would refuse. */
export function checkVendorRules({ protocol, body, headers }: SeenRequest): void {
  for (const [spoken, model, rule] of RULES)
    if (spoken === protocol && model.test(String(body.model))) rule.parse(body);
  if (String(body.model).startsWith("claude-") && protocol === "messages" && !headers["anthropic-version"])
    throw new Error("anthropic-version: header is required");
  if (Object(body.thinking).block_binding && !headers["anthropic-beta"]?.includes("thinking-binding-controls"))
    throw new Error("thinking.block_binding: Extra inputs are not permitted");
}
