import * as z from "zod";
import { locate } from "../../session/locations.ts";
import { defineTool } from "../tool.ts";
import { mend, pathForTitle } from "./arguments.ts";

const input = z.object({
  pattern: z.string(),
  path: z.string().optional(),
  glob: z.string().optional(),
  context: z.number().min(0).optional(),
  ignore_case: z.boolean().optional(),
  literal: z.boolean().optional(),
  files_only: z.boolean().optional(),
});
export type GrepInput = z.infer<typeof input>;

export const grepTool = defineTool<GrepInput>({
  name: "grep",
  description: "Search file contents by regex, line by line. Skips ignored files.",
  input: z.preprocess(mend, input),
  title: ({ pattern, path }, session) => (path ? `${pattern} in ${pathForTitle(session, path)}` : pattern),
  effects: ({ path = "." }, session) => [{ kind: "read", path: locate(session, path) }],
  run: async (input, context) => (await import("./run-search.ts")).runGrep(input, context),
});
