import * as z from "zod";
import { locate } from "../../session/locations.ts";
import type { Session } from "../../session/session.ts";
import { pathArgument as path } from "../../tools/files/arguments.ts";
import { defineTool, type Effect, type Tool } from "../../tools/tool.ts";
import type { RenamePlan } from "./rename.ts";
import { languageServersOf, renameKey } from "./state.ts";

const lookups = (): Promise<typeof import("./lookup.ts")> => import("./lookup.ts");
const renames = (): Promise<typeof import("./rename.ts")> => import("./rename.ts");

const line = z.int().positive();
const symbol = z.string().min(1);
const spot = { path, line, symbol, nth: line.optional().describe("Which occurrence on the line") };
const reads = (session: Session, file: string): Effect[] => [{ kind: "read", path: locate(session, file) }];

/** A call keeps the plan that its effects were declared for, whatever is previewed before it runs. */
const declared = new WeakMap<object, RenamePlan>();

const lookupTool: Tool = defineTool({
  name: "lookup",
  description: "what is definition, references, implementations or hover.",
  input: z.object({ what: z.enum(["definition", "references", "implementations", "hover"]), ...spot }),
  title: (input) => `${input.what} ${input.symbol}`,
  effects: (input, session) => reads(session, input.path),
  run: async (input, context) => (await lookups()).lookUp(input, context, lookupTool),
});

const diagnosticsTool: Tool = defineTool({
  name: "diagnostics",
  description: "A file's type errors.",
  input: z.object({ path }),
  title: (input) => input.path,
  effects: (input, session) => reads(session, input.path),
  run: async (input, context) => (await lookups()).listErrors(input.path, context, diagnosticsTool),
});

const renameTool: Tool = defineTool({
  name: "rename",
  description: "Across files; preview, then apply.",
  input: z.object({ ...spot, to: symbol, apply: z.boolean().optional() }),
  title: (input) => `${input.symbol} → ${input.to}`,
  effects(input, session) {
    const plan = languageServersOf(session).renames.get(session);
    if (!input.apply || plan?.key !== renameKey(session, input)) return reads(session, input.path);
    declared.set(input, plan);
    return plan.files.map((file) => ({ kind: "write", path: file.path }));
  },
  preview: async (input, session) => (input.apply ? (await renames()).renameDiff(session, declared.get(input)) : ""),
  async run(input, context) {
    const { makeRename, previewRename } = await renames();
    return input.apply ? makeRename(context.session, declared.get(input)) : previewRename(input, context, renameTool);
  },
});

export const languageTools: Tool[] = [lookupTool, diagnosticsTool, renameTool];
