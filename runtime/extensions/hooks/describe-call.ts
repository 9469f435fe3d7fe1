import { isTable } from "../../support/json.ts";
import type { EditInput } from "../../tools/files/edit.ts";
import type { PreparedCall } from "../../tools/tool.ts";

/** Claude Code's names for the same tools. Scripts are given the first, and matchers fit any. */
const CLAUDE_NAMES: Record<string, string[]> = {
  bash: ["Bash"],
  read: ["Read"],
  edit: ["Edit", "MultiEdit"],
  write: ["Write"],
  grep: ["Grep"],
  glob: ["Glob"],
  agent: ["Agent", "Task"],
  todo: ["TodoWrite"],
  ask: ["AskUserQuestion"],
  web_fetch: ["WebFetch"],
  web_search: ["WebSearch"],
};

export function namesOf({ tool }: PreparedCall): string[] {
  return [...(CLAUDE_NAMES[tool.name] ?? []), tool.name];
}

/** Several edits are joined, so that a script that expects one still sees all the text. */
function editFields({ edits }: EditInput): Record<string, unknown> {
  return {
    old_string: edits.map((edit) => edit.old).join("\n"),
    new_string: edits.map((edit) => edit.new).join("\n"),
  };
}

/** The call's own arguments, and beside them those that a script written for Claude Code looks for. */
export function describeCall(call: PreparedCall): Record<string, unknown> {
  const { id, tool, input, effects } = call;
  return {
    tool_name: namesOf(call)[0],
    tool_use_id: id,
    tool_input: {
      file_path: effects.find((effect) => "path" in effect)?.path,
      ...(isTable(input) && input),
      ...(tool.name === "edit" && editFields(input as EditInput)),
    },
  };
}

/** A call of `delete`, `move` or `rename` as the writes that a guard on Claude Code's file tools would look at. */
export function describeAsWrites({ id, tool, effects }: PreparedCall): Record<string, unknown>[] {
  if (tool.name in CLAUDE_NAMES) return [];
  return effects.flatMap((effect) =>
    effect.kind === "write" || effect.kind === "replace"
      ? { tool_name: "Write", tool_use_id: id, tool_input: { file_path: effect.path, content: "" } }
      : [],
  );
}
