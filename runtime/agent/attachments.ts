import type { Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { READ_BUDGET } from "../tools/files/read.ts";
import { runAttach } from "../tools/files/run-read.ts";
import { ToolError, type ToolOutput } from "../tools/tool.ts";

export function readAttachments(session: Session, paths: readonly string[]): Promise<ToolOutput[]> {
  const read = async (path: string): Promise<ToolOutput> => {
    try {
      return await runAttach(path, { session, budget: READ_BUDGET });
    } catch (error) {
      if (error instanceof ToolError) throw new TillerError("usage", `Cannot attach ${path}. ${error.message}`);
      throw error;
    }
  };
  return Promise.all(paths.map(read));
}
