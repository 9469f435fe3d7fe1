import * as z from "zod";
import { locate } from "../../session/locations.ts";
import { defineTool } from "../tool.ts";
import { pathArgument, pathForTitle } from "./arguments.ts";

const input = z.object({ from: pathArgument, to: pathArgument });
export type MoveInput = z.infer<typeof input>;

export const moveTool = defineTool<MoveInput>({
  name: "move",
  description: "Move or rename a file or folder. `to` is the whole new path and must not exist.",
  input,
  title: ({ from, to }, session) => `${pathForTitle(session, from)} → ${pathForTitle(session, to)}`,
  effects: ({ from, to }, session) => [from, to].map((path) => ({ kind: "replace", path: locate(session, path) })),
  preview: async (input, session) => (await import("./run-entries.ts")).previewMove(input, session),
  run: async (input, { session }) => (await import("./run-entries.ts")).runMove(input, session),
});
