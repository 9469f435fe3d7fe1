import * as z from "zod";

export const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "Stop",
  "SubagentStop",
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** Plain names match whole, and anything else is a regular expression. */
export function matcherPattern(matcher = ""): RegExp {
  if (matcher === "" || matcher === "*") return /^/;
  return new RegExp(/^[\w|, -]+$/.test(matcher) ? `^(?:${matcher.split(/[|, ]+/).join("|")})$` : matcher, "i");
}

function compiles(matcher: string): boolean {
  try {
    return !!matcherPattern(matcher);
  } catch {
    return false;
  }
}

export const hookEntry = z.strictObject({
  command: z.string().min(1),
  matcher: z.string().refine(compiles, "must be names parted by |, or a regular expression").optional(),
  timeout: z.number().positive().max(3600).optional().describe("Seconds"),
  optional: z.boolean().optional().describe("Its failure is a warning, and holds nothing up"),
});
export type Hook = z.infer<typeof hookEntry>;

const hookList = z.array(hookEntry).optional().describe("The [hooks](extensions.md#hooks) for this event");
const byEvent = Object.fromEntries(HOOK_EVENTS.map((event) => [event, hookList])) as Record<HookEvent, typeof hookList>;

export const extensionSettings = {
  hooks: z
    .strictObject({
      ...byEvent,
      from_claude: z
        .boolean()
        .optional()
        .describe("Whether the hooks in `~/.claude/settings.json` apply; they do unless your own file says not"),
    })
    .default({}),
};
