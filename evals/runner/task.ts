import { runOptions } from "@tiller/runtime/protocol/options";
import { contentHash } from "@tiller/runtime/support/ids";
import { encode } from "@tiller/runtime/support/text";
import * as z from "zod";

export const MAX_TASKS = 50_000;

const innerPath = z
  .string()
  .refine(
    (path) => path.split(/[/\\]/).every((part) => !/^(|\.\.?|\.git)$/i.test(part)),
    "must be a relative path inside the project",
  );

/** Base64 contents by path, so that a task can travel whole. */
const tree = z.record(innerPath, z.object({ data: z.base64(), executable: z.boolean() }));
export type Tree = z.infer<typeof tree>;

export const gitArgument = z.string().regex(/^[^-\0][^\0]*$/, "must not be empty or start with a dash");

const source = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("folder"), cwd: z.string(), root: z.string() }),
  z.object({ kind: z.literal("worktree"), cwd: z.string() }),
  z.object({ kind: z.literal("files"), files: tree }),
  z.object({
    kind: z.literal("repo"),
    repo: gitArgument,
    ref: gitArgument,
    image: z
      .string()
      .regex(/^swebench\/sweb\.eval\.[\w.-]+:latest$/)
      .optional(),
  }),
]);
export type Source = z.infer<typeof source>;

export const prompt = z.string().regex(/\S/, "must not be blank");

const step = z.union([
  z.object({ prompt, kill: z.boolean().optional().describe("Kill the process after its first change") }),
  z.object({ compact: z.literal(true) }),
  z.object({ userWrites: tree }),
]);
export type Step = z.infer<typeof step>;

const judge = z.object({ files: tree, command: z.string(), prints: z.string().optional() });
export type Judge = z.infer<typeof judge>;

export const task = z.object({
  id: z.string(),
  /** Shared by the repeats and configurations of one task. */
  name: z.string(),
  configuration: z.string().optional(),
  source,
  steps: z.array(step).min(1),
  /** Absolute paths of files that go with the first prompt. */
  attachments: z.array(z.string()).optional(),
  options: runOptions,
  judge: judge.optional(),
});
export type Task = z.infer<typeof task>;

export const digest = (value: unknown): Promise<string> => contentHash(encode(JSON.stringify(value)));

/** A file name of its own, even where letter case is ignored. */
export async function keyOf({ id }: Pick<Task, "id">): Promise<string> {
  if (/^[a-z0-9][a-z0-9_.-]{0,99}$/.test(id)) return id;
  return `${id.replace(/[^\w-]+/g, "_").slice(0, 60)}+${(await digest(id)).slice(0, 12)}`;
}

/** What a saved result answers. Limits and the way to the provider may change between sittings. */
export function fingerprintOf({ source, steps, judge, options, attachments = [] }: Task): Promise<string> {
  const free = ["timeout", "maxCost", "maxSteps", "baseUrl", "apiKeyEnv"];
  const binding = Object.entries(options).filter(([name, value]) => value !== undefined && !free.includes(name));
  return digest([source, steps, judge, binding.sort(([a], [b]) => (a < b ? -1 : 1)), ...attachments]);
}

/** The same choice every time, in the list's order. A larger sample contains each smaller one. */
export async function sampleOf(tasks: readonly Task[], size: number): Promise<Task[]> {
  const names = [...new Set(tasks.map(({ name }) => name))];
  const ranked = await Promise.all(names.map(async (name) => ({ name, rank: await digest(name) })));
  ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1));
  const chosen = new Set(ranked.slice(0, size).map(({ name }) => name));
  return tasks.filter(({ name }) => chosen.has(name));
}
