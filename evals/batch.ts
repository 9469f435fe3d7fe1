import { compileSchema } from "@tiller/runtime/answer/schema";
import { ruleProblem } from "@tiller/runtime/policy/rule-syntax";
import type { Host } from "@tiller/runtime/ports/host";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { existingFolder, findRoot } from "@tiller/runtime/session/workspace";
import { TillerError } from "@tiller/runtime/support/errors";
import { isWithin } from "@tiller/runtime/support/paths";
import { basename, dirname, resolve } from "pathe";
import * as z from "zod";
import { isAddress } from "./runner/checkout.ts";
import { findAttachments, jsonLines, parseJsonAs, readInput } from "./runner/files.ts";
import { fileOptions, withDefaults } from "./runner/options.ts";
import { askGit } from "./runner/programs.ts";
import type { Plan } from "./runner/run.ts";
import { gitArgument, MAX_TASKS, prompt, type Source, type Task } from "./runner/task.ts";

const MOST_PROBLEMS = 20;

const line = fileOptions.extend({
  id: z.union([z.string().min(1).max(200), z.int().transform(String)], "must be a name or a whole number"),
  prompt,
  cwd: z.string().min(1).optional(),
  repo: gitArgument.optional(),
  ref: gitArgument.optional(),
  worktree: z.boolean().optional(),
  attach: z.array(z.string().min(1)).optional(),
});

export interface BatchDefaults {
  options: RunOptions;
  worktree?: boolean;
}

async function sourceOf(
  host: Host,
  base: string,
  { cwd, repo, ref, worktree }: Pick<z.output<typeof line>, "cwd" | "repo" | "ref" | "worktree">,
): Promise<Source> {
  if (repo && !cwd)
    return { kind: "repo", repo: isAddress(repo) ? repo : await existingFolder(host, repo, base), ref: ref ?? "HEAD" };
  if (!cwd || repo || ref) throw new TillerError("usage", 'give either "cwd", or "repo" with an optional "ref"');
  const folder = await existingFolder(host, cwd, base);
  const root = await findRoot(host, folder);
  if (isWithin(root, host.system.homeDirectory))
    throw new TillerError("usage", '"cwd" must be a project, not your home folder or one that holds it');
  if (!worktree) return { kind: "folder", cwd: folder, root };
  if (await askGit({ host, cwd: folder, signal: AbortSignal.timeout(60_000) }, "rev-parse", "-q", "--verify", "HEAD"))
    return { kind: "worktree", cwd: folder };
  throw new TillerError("usage", `a worktree needs a git repository with a commit, and ${folder} is in none`);
}

async function taskOf(
  host: Host,
  base: string,
  parsed: z.output<typeof line>,
  { options: defaults, worktree: usual }: BatchDefaults,
): Promise<Task> {
  const { id, prompt, cwd, repo, ref, worktree = usual, attach, ...own } = parsed;
  const badRule = [...(own.allow ?? []), ...(own.deny ?? [])].map(ruleProblem).find(Boolean);
  if (badRule) throw new TillerError("usage", badRule);
  if (own.addDirs) own.addDirs = await Promise.all(own.addDirs.map((path) => existingFolder(host, path, base)));
  if (own.model && (own.provider ?? defaults.provider) === "scripted") own.model = resolve(base, own.model);
  const source = await sourceOf(host, base, { cwd, repo, ref, worktree });
  const attachments = attach && (await findAttachments(host, base, attach));
  return { id, name: id, source, steps: [{ prompt }], attachments, options: withDefaults(defaults, own) };
}

/** Compiling is slow, and many lines may share a schema. */
function schemaChecker(): (options: RunOptions) => void {
  const sound = new Set<string>();
  return ({ outputSchema }) => {
    const text = JSON.stringify(outputSchema);
    if (outputSchema && !sound.has(text)) compileSchema(outputSchema);
    sound.add(text);
  };
}

/** Relative paths start at the file's folder. Throws with the bad lines named. */
export async function planBatch(host: Host, path: string, defaults: BatchDefaults): Promise<Plan> {
  const lines = jsonLines(await readInput(host, path), path);
  if (lines.length === 0 || lines.length > MAX_TASKS)
    throw new TillerError("usage", `${path} must hold from 1 to ${MAX_TASKS} tasks, one JSON object a line.`);
  const tasks = new Map<string, Task>();
  const problems: string[] = [];
  const requireSchema = schemaChecker();
  requireSchema(defaults.options);
  for (const { text, where } of lines) {
    try {
      const parsed = parseJsonAs(line, text, where);
      if (tasks.has(parsed.id)) throw new TillerError("usage", `the id "${parsed.id}" is used twice`);
      requireSchema(parsed);
      tasks.set(parsed.id, await taskOf(host, dirname(path), parsed, defaults));
    } catch (error) {
      if (!(error instanceof TillerError)) throw error;
      if (
        problems.push(error.message.startsWith(where) ? error.message : `${where}: ${error.message}`) === MOST_PROBLEMS
      )
        break;
    }
  }
  if (problems.length > 0) throw new TillerError("usage", `Nothing was run. Correct these:\n${problems.join("\n")}`);
  return { title: `Batch ${basename(path)}`, tasks: [...tasks.values()] };
}
