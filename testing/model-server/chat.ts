import * as z from "zod";
import { content, jsonArguments, parameters, textOf } from "./content.ts";
import type { Dialect, Entry } from "./script.ts";

const call = z.object({
  id: z.string(),
  type: z.literal("function"),
  function: z.object({ name: z.string(), arguments: jsonArguments }),
});

const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer"]), content }),
  z.object({ role: z.literal("user"), content }),
  z.object({
    role: z.literal("tool"),
    tool_call_id: z.string(),
    content: z.union([z.string().min(1), z.array(z.object({ type: z.literal("text"), text: z.string() }))]),
  }),
  z
    .object({
      role: z.literal("assistant"),
      content: z.string().default(""),
      reasoning_content: z.string().optional(),
      tool_calls: z.array(call).min(1).optional(),
    })
    .refine((said) => said.content.trim() || said.tool_calls, "an assistant message needs content or tool_calls"),
]);

const request = z.object({
  model: z.string(),
  stream: z.literal(true),
  max_tokens: z.int().positive().optional(),
  messages: z.array(message).min(1),
  tools: z
    .array(z.object({ type: z.literal("function"), function: z.object({ name: z.string(), parameters }) }))
    .min(1)
    .optional(),
});

function entriesOf(said: z.infer<typeof message>): Entry[] {
  const text = textOf(said.content);
  if (said.role === "user") return [{ kind: "user", text }];
  if (said.role === "tool") return [{ kind: "result", id: said.tool_call_id, text }];
  if (said.role !== "assistant") return [];
  const reasoning: Entry[] = said.reasoning_content ? [{ kind: "reasoning", text: said.reasoning_content }] : [];
  const calls = (said.tool_calls ?? []).map(({ id, function: { name } }): Entry => ({ kind: "call", id, name }));
  return [...reasoning, { kind: "assistant", text }, ...calls];
}

export const chat: Dialect = {
  path: "/chat/completions",
  callId: /^.{1,40}$/,
  overflow: (tokens, window) =>
    `This model's maximum context length is ${window} tokens. However, you requested ${tokens}.`,
  read(body) {
    const { model, messages, tools = [], max_tokens } = request.parse(body);
    return {
      model,
      system: textOf(messages.find(({ role }) => role === "system" || role === "developer")?.content),
      tools: tools.map((tool) => tool.function.name),
      entries: messages.flatMap(entriesOf),
      maxOutput: max_tokens,
    };
  },
  events({ text, reasoning, calls, usage, stop, split }) {
    const chunk = (delta: object, finish: string | null = null): object => ({
      choices: [{ index: 0, delta, finish_reason: finish }],
    });
    return [
      chunk({ role: "assistant", content: "" }),
      ...split(reasoning).map((part) => chunk({ reasoning_content: part })),
      ...split(text).map((part) => chunk({ content: part })),
      ...calls.flatMap(({ id, name, json }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
        ...split(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
      chunk({}, stop === "refusal" ? "content_filter" : (stop ?? (calls.length > 0 ? "tool_calls" : "stop"))),
      {
        choices: [],
        usage: {
          prompt_tokens: usage.input,
          completion_tokens: usage.output,
          total_tokens: usage.input + usage.output,
          prompt_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.cacheWrite },
        },
      },
      "data: [DONE]\n\n",
    ];
  },
};
