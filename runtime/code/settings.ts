import * as z from "zod";

const server = z.strictObject({
  command: z
    .string()
    .min(1)
    .optional()
    .describe("A command line that speaks the protocol on stdin and stdout; else the installed server"),
  extensions: z
    .array(z.string().min(1))
    .optional()
    .describe("The files that it serves; else those of a known language"),
  options: z.record(z.string(), z.unknown()).optional().describe("Sent as `initializationOptions`"),
});

export const codeSettings = {
  lsp: z
    .strictObject({
      enabled: z.boolean().default(true).describe("Whether [language servers](language-servers.md) may start"),
      wait_ms: z.int().min(0).max(60_000).default(1500).describe("How long an edit waits for its new errors"),
      timeout: z.number().positive().max(600).default(15).describe("Seconds that a tool waits for a server"),
      servers: z.record(z.string(), server).default({}),
    })
    .prefault({}),
};
