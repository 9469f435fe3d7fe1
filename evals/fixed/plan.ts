import type { RunOptions } from "@tiller/runtime/protocol/options";
import { TillerError } from "@tiller/runtime/support/errors";
import { parseJsonAs } from "../runner/files.ts";
import { fileOptions, withDefaults } from "../runner/options.ts";
import type { Plan } from "../runner/run.ts";
import { MAX_TASKS, type Task } from "../runner/task.ts";
import type { FixedTask } from "./load.ts";

/** Work in a throwaway folder with nobody to ask, and no looking up of answers. */
export const EVAL_DEFAULTS: RunOptions = { permissionMode: "auto", offline: true };

const NAMED: Record<string, RunOptions> = { default: {}, "bash-only": { tools: ["bash"] } };

/** `default`, `bash-only`, a model's name, `worker-first=MODEL`, or `LABEL={run options as JSON}`. */
function readConfiguration(text: string): [label: string, options: RunOptions] {
  const [, label, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!label || !value) return [text, Object.hasOwn(NAMED, text) ? { ...NAMED[text] } : { model: text }];
  if (label === "worker-first") return [text, { workerFirst: value }];
  return [label, parseJsonAs(fileOptions, value, `--compare ${label}`)];
}

/** Only a check can judge a first try, so a task with none goes straight to the usual model. */
const runnable = (options: RunOptions): RunOptions =>
  options.verify?.length ? options : { ...options, workerFirst: undefined };

export function planFixedTasks(
  fixed: readonly FixedTask[],
  folder: string,
  defaults: RunOptions,
  { repeat, compare }: { repeat: number; compare: readonly string[] },
): Plan {
  const named = (compare.length === 1 && compare[0] !== "default" ? ["default", ...compare] : compare).map(
    readConfiguration,
  );
  if (new Map(named).size < named.length) throw new TillerError("usage", "Each --compare needs a label of its own.");
  const configurations: [string | undefined, RunOptions][] = named.length > 0 ? named : [[undefined, {}]];
  if (fixed.length * repeat * configurations.length > MAX_TASKS)
    throw new TillerError("usage", `A run holds at most ${MAX_TASKS} tasks. Lower --repeat.`);
  // Interleaved, so that a run that is cut short still compares like with like.
  const tasks = Array.from({ length: repeat }, (_, round) =>
    fixed.flatMap(({ about: _, verify, ...task }) =>
      configurations.map(
        ([configuration, own]): Task => ({
          ...task,
          id: [task.name, configuration, round > 0 && round + 1].filter(Boolean).join("."),
          configuration,
          options: runnable(withDefaults({ ...EVAL_DEFAULTS, verify, ...defaults }, own)),
        }),
      ),
    ),
  ).flat();
  return { title: "Fixed tasks", tasks, answers: [folder] };
}
