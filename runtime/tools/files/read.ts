import * as z from "zod";
import { locate } from "../../session/locations.ts";
import { defineTool } from "../tool.ts";
import { mend, pathArgument, pathForTitle } from "./arguments.ts";

export const READ_BUDGET = 50_000;

const input = z.object({
  path: pathArgument,
  offset: z.number().min(0).optional().describe("First line"),
  limit: z.number().min(1).optional().describe("Lines; usually left out"),
  column: z.number().min(0).optional().describe("To page along one long line"),
});
export type ReadInput = z.infer<typeof input>;

export const readTool = defineTool<ReadInput>({
  name: "read",
  description: "Read a text file (lines come numbered), view an image or list a folder.",
  input: z.preprocess(mend, input),
  budget: READ_BUDGET,
  title: ({ path }, session) => pathForTitle(session, path),
  effects: ({ path }, session) => [{ kind: "read", path: locate(session, path) }],
  run: async (input, context) => (await import("./run-read.ts")).runRead(input, context),
});
