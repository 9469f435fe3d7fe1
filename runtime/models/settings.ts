import * as z from "zod";
import { EFFORTS } from "../protocol/choices.ts";

const perMillion = z.number().min(0);

const provider = z.strictObject({
  protocol: z.enum(["chat", "responses", "messages"]).optional().describe("The preset's by default, else `chat`"),
  base_url: z.string().optional().describe("Where requests go"),
  region: z.enum(["global", "china"]).optional().describe("For a preset that has both"),
  api_key_env: z.string().optional().describe("The name of the variable that holds the key"),
  api_key_command: z.string().optional().describe("A command that prints the key"),
  headers: z.record(z.string(), z.string()).optional().describe("Sent with each request"),
  extra_body: z.record(z.string(), z.unknown()).optional().describe("Fields added to each request"),
});

const model = z.strictObject({
  provider: z.string().optional().describe("Who serves it; else the chosen provider"),
  id: z.string().optional().describe("The provider's name for it; else `NAME`"),
  context: z.int().positive().optional().describe("The window, in tokens"),
  max_output: z.int().positive().optional().describe("The most tokens in one reply"),
  temperature: z.number().min(0).optional().describe("Sent unless the model is known to refuse it"),
  effort: z.enum(EFFORTS).optional().describe("Its usual reasoning effort"),
  images: z.boolean().optional().describe("Whether it accepts images"),
  price: z
    .strictObject({
      input: perMillion.describe("Per million tokens, in `currency.code`"),
      output: perMillion.describe("Per million tokens; give both prices or neither"),
      cache_read: perMillion.optional().describe("Per million tokens; else the input price"),
      cache_write: perMillion.optional().describe("Per million tokens; else the input price"),
    })
    .optional(),
  fallback: z.array(z.string()).optional().describe("The models that [take over](routing.md) when it fails, in order"),
  tags: z.array(z.string()).optional().describe("Labels by which a call for a [sub-agent](agents.md) can ask for it"),
});

export const modelSettings = {
  provider: z
    .string()
    .optional()
    .describe("A [preset](models.md), or a name under `[providers]`; else one that has a key"),
  model: z
    .string()
    .optional()
    .describe("A name under `[models]`, a provider's model id, or [`auto`](routing.md); else the preset's"),
  base_url: z.string().optional().describe("Replaces the chosen provider's URL"),
  api_key_env: z.string().optional().describe("Replaces the chosen provider's key variable"),
  context: z.int().positive().optional().describe("Replaces the chosen model's window, in tokens"),
  effort: z.enum(EFFORTS).optional().describe("How hard the model thinks; else the model's usual effort"),
  providers: z.record(z.string(), provider).default({}),
  models: z.record(z.string(), model).default({}),
  roles: z
    .strictObject({
      coder: z.string().optional().describe("The model for sub-agents that write; else the main one"),
      researcher: z.string().optional().describe("The model for sub-agents that read; else the preset's fast one"),
      reviewer: z.string().optional().describe("The model that reviews; else the preset's fast one"),
      fast: z.string().optional().describe("The model for summaries and other small jobs; else the preset's fast one"),
      title: z
        .string()
        .optional()
        .describe("The model that names sessions; without one, no request is spent on a name"),
    })
    .default({}),
  requests: z
    .strictObject({
      first_byte_timeout: z.number().positive().default(600).describe("Seconds to wait for a reply to start"),
      idle_timeout: z.number().positive().default(300).describe("Seconds of silence allowed within a reply"),
      retries: z.int().min(0).default(8).describe("Further attempts after a failure that may pass"),
      max_wait: z
        .number()
        .positive()
        .default(300)
        .describe("Seconds; a provider that asks for a longer wait ends the turn"),
    })
    .prefault({}),
  currency: z
    .strictObject({
      code: z.string().default("USD").describe("The currency of costs, and of your own prices"),
      per_usd: z
        .number()
        .positive()
        .optional()
        .describe("Converts the presets' prices, which are otherwise unknown in another currency"),
    })
    .prefault({}),
};
