import { explanationOf, TillerError } from "@tiller/runtime/support/errors";
import { CommanderError } from "commander";
import { flushed, warn } from "./print.ts";
import { runProgram } from "./program.ts";

function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const expected = error instanceof TillerError || (error instanceof Error && "syscall" in error);
  warn(`tiller: ${!expected && error instanceof Error ? error.stack : explanationOf(error)}`);
  return error instanceof TillerError && error.isUsage ? 2 : 1;
}

export async function main(args: string[], assetDirectory: string): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    // A reader that has left, as `head` does, must not end a task halfway.
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
    });
  }
  const code = await runProgram(args, assetDirectory).catch(reportFailure);
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  process.exit(code);
}
