import type { RunOptions } from "@tiller/runtime/protocol/options";
import { withoutUndefined } from "@tiller/runtime/session/options";
import { type Command, Option } from "commander";
import { addRunOptions, collect, type RunFlags, toRunOptions, wholeNumber } from "./run-options.ts";

export interface RunnerFlags extends RunFlags {
  parallel: number;
  attach?: string[];
  sample?: number;
  out?: string;
  queue?: string;
  detach?: boolean;
  cancel?: boolean;
  json?: boolean;
  cwd?: string;
}

/** What `eval` and `batch` share. */
export function addRunnerOptions(command: Command): Command {
  return addRunOptions(
    command
      .option("--parallel <n>", "how many tasks run at once", wholeNumber(1), 4)
      .option("--sample <n>", "only this many tasks, the same ones each time", wholeNumber(1))
      .option("--out <dir>", "where results go; a rerun does only what is missing there")
      .option("--queue <url>", "hand the tasks to `tiller worker` processes through this Redis")
      .option("--detach", "with --queue: submit and leave")
      .addOption(new Option("--cancel", "with --queue: withdraw the tasks that have not started").conflicts("detach"))
      .option("--attach <file>", "send a text file or an image with each task's prompt; repeatable", collect)
      .option("--json", "print the report as JSON"),
  ).addHelpText("after", "\n--timeout is for each task (1800 by default). --max-cost is for the whole run.");
}

/** The options that were given, and no others, so that they can be spread over defaults. */
export function givenOptions(flags: RunFlags): RunOptions {
  return withoutUndefined(toRunOptions(flags));
}

/** What each task starts from. The cost limit belongs to the run. */
export function taskDefaults(flags: RunnerFlags): RunOptions {
  const { parallel, attach, sample, out, queue, detach, cancel, json, cwd, maxCost, ...runFlags } = flags;
  return givenOptions(runFlags);
}
