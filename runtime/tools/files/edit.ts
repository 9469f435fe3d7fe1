import * as z from "zod";
import { locate } from "../../session/locations.ts";
import { isTable } from "../../support/json.ts";
import { defineTool } from "../tool.ts";
import { mend, pathArgument, pathForTitle } from "./arguments.ts";

const edit = z.object({ old: z.string(), new: z.string(), all: z.boolean().optional() });
const input = z.object({ path: pathArgument, edits: z.array(edit).min(1) });
export type Edit = z.infer<typeof edit>;
export type EditInput = z.infer<typeof input>;

/** A lone edit may come without its list, or beside the path. */
function mendEdits(given: unknown): unknown {
  const call = mend(given);
  if (!isTable(call)) return call;
  const edits = "edits" in call ? call.edits : "old" in call ? call : undefined;
  return typeof edits === "object" ? { ...call, edits: [edits].flat().map(mend) } : call;
}

export const editTool = defineTool<EditInput>({
  name: "edit",
  description:
    "Replace text in a file. Copy each `old` exactly, without line numbers; it must match once unless `all`. " +
    "Edits apply in order, all or none.",
  input: z.preprocess(mendEdits, input),
  title: ({ path }, session) => pathForTitle(session, path),
  effects: ({ path }, session) => [{ kind: "write", path: locate(session, path) }],
  preview: async (input, session) => (await import("./run-edit.ts")).previewEdit(input, session),
  run: async (input, { session }) => (await import("./run-edit.ts")).runEdit(input, session),
});
