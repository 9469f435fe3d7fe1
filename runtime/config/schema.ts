import * as z from "zod";
import { agentSettings } from "../agent/settings.ts";
import { changeSettings } from "../changes/settings.ts";
import { codeSettings } from "../code/settings.ts";
import { compactionSettings } from "../compaction/settings.ts";
import { extensionSettings } from "../extensions/settings.ts";
import { mcpSettings } from "../mcp/settings.ts";
import { modelSettings } from "../models/settings.ts";
import { policySettings } from "../policy/settings.ts";
import { routingSettings } from "../routing/settings.ts";
import { sandboxSettings } from "../sandbox/settings.ts";
import { teamSettings } from "../team/settings.ts";
import { shellSettings } from "../tools/shell/settings.ts";
import { webSettings } from "../web/settings.ts";

export const configSchema = z.strictObject({
  version: z.literal(1).optional().describe("The file's format; a newer one is refused"),
  language: z.enum(["en", "zh"]).optional().describe("Of the interface; the locale's by default"),
  ...modelSettings,
  ...routingSettings,
  ...compactionSettings,
  ...agentSettings,
  ...policySettings,
  ...sandboxSettings,
  ...shellSettings,
  ...webSettings,
  ...changeSettings,
  ...codeSettings,
  ...teamSettings,
  ...mcpSettings,
  ...extensionSettings,
});

export type Config = z.output<typeof configSchema>;
