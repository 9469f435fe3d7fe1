import * as z from "zod";
import { locate } from "../../session/locations.ts";
import { defineTool } from "../tool.ts";
import { mend, pathArgument, pathForTitle } from "./arguments.ts";

const input = z.object({ path: pathArgument, recursive: z.boolean().optional() });
export type DeleteInput = z.infer<typeof input>;

export const deleteTool = defineTool<DeleteInput>({
  name: "delete",
  description: "Delete a file, a link or a folder. A folder that is not empty needs `recursive`.",
  input: z.preprocess(mend, input),
  title: ({ path }, session) => pathForTitle(session, path),
  effects: ({ path }, session) => [{ kind: "replace", path: locate(session, path) }],
  preview: async (input, session) => (await import("./run-entries.ts")).previewDelete(input, session),
  run: async (input, { session }) => (await import("./run-entries.ts")).runDelete(input, session),
});
