import * as z from "zod";
import { locate } from "../../session/locations.ts";
import { defineTool } from "../tool.ts";
import { mend, pathArgument, pathForTitle } from "./arguments.ts";
import { READ_BUDGET } from "./read.ts";

const input = z.object({ path: pathArgument, content: z.string() });
export type WriteInput = z.infer<typeof input>;

export const writeTool = defineTool<WriteInput>({
  name: "write",
  description: "Create a file and its folders, or replace one you have read. Prefer edit for changes.",
  input: z.preprocess(mend, input),
  // A refusal shows the file.
  budget: READ_BUDGET,
  title: ({ path }, session) => pathForTitle(session, path),
  effects: ({ path }, session) => [{ kind: "write", path: locate(session, path) }],
  preview: async (input, session) => (await import("./run-write.ts")).previewWrite(input, session),
  run: async (input, context) => (await import("./run-write.ts")).runWrite(input, context),
});
