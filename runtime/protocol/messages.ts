import * as z from "zod";

export const image = z.object({
  mediaType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
  data: z.string().describe("Base64"),
});
export type Image = z.infer<typeof image>;

const toolCall = z.object({
  id: z.string().describe("Unique within the session"),
  name: z.string(),
  arguments: z.string().describe("As the model wrote them; not always valid JSON"),
});
export type ToolCall = z.infer<typeof toolCall>;

export const assistantMessage = z.object({
  role: z.literal("assistant"),
  text: z.string(),
  reasoning: z.string(),
  calls: z.array(toolCall),
  origin: z.object({ provider: z.string(), model: z.string() }),
  replay: z.unknown().optional().describe("The provider's own record, sent back unchanged to that model alone"),
});
export type AssistantMessage = z.infer<typeof assistantMessage>;

export interface UserMessage {
  role: "user";
  text: string;
  images?: Image[];
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  text: string;
  images?: Image[];
  isError: boolean;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

export const toolSpec = z.object({
  name: z.string(),
  description: z.string(),
  parameters: z.record(z.string(), z.unknown()).describe("JSON Schema"),
});
export type ToolSpec = z.infer<typeof toolSpec>;
