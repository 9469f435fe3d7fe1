import type { Host } from "@tiller/runtime/ports/host";
import { TillerError } from "@tiller/runtime/support/errors";
import * as z from "zod";
import { parseJsonAs, readInput, readTree } from "../runner/files.ts";
import { CHECKS_FOLDER } from "../runner/judge.ts";
import { type Judge, prompt, type Step, type Task } from "../runner/task.ts";

const folderName = z.string().regex(/^[\w-]+$/, "must name a folder beside task.json");

const manifest = z
  .strictObject({
    version: z.literal(1).optional(),
    about: z.string().default(""),
    base: folderName.optional().describe("A folder beside the task's, whose project and checks lie beneath its own"),
    prompt: prompt.optional(),
    steps: z
      .array(
        z.union([
          z.strictObject({ prompt, kill: z.boolean().optional() }),
          z.strictObject({ compact: z.literal(true) }),
          z.strictObject({ userWrites: folderName }),
        ]),
      )
      .min(1)
      .optional(),
    verify: z.array(z.string().min(1)).max(10).optional(),
    check: z.string().min(1).default(`node ${CHECKS_FOLDER}/check.mjs`),
    prints: z.string().optional(),
  })
  .refine(({ prompt, steps }) => !prompt !== !steps, 'give either "prompt" or "steps"');

export interface FixedTask extends Pick<Task, "name" | "source" | "steps"> {
  about: string;
  verify: string[] | undefined;
  judge: Judge;
}

async function loadTask(host: Host, parent: string, name: string): Promise<FixedTask> {
  const folder = `${parent}/${name}`;
  const path = `${folder}/task.json`;
  const {
    about,
    base,
    prompt = "",
    steps,
    verify,
    check,
    prints,
  } = parseJsonAs(manifest, await readInput(host, path), path);
  const layered = async (part: string): Promise<Judge["files"]> => ({
    ...(base && (await readTree(host, `${parent}/${base}/${part}`))),
    ...(await readTree(host, `${folder}/${part}`)),
  });
  const [files, checks] = [await layered("project"), await layered("checks")];
  if (Object.keys(files).length === 0 || Object.keys(checks).length === 0)
    throw new TillerError("usage", `${folder} needs files in both project/ and checks/.`);
  const played = (steps ?? [{ prompt }]).map(async (step): Promise<Step> => {
    if (!("userWrites" in step)) return step;
    const userWrites = await readTree(host, `${folder}/${step.userWrites}`);
    if (Object.keys(userWrites).length === 0)
      throw new TillerError("usage", `${folder}/${step.userWrites} has no files.`);
    return { userWrites };
  });
  const judge = { files: checks, command: check, prints };
  return { name, about, verify, source: { kind: "files", files }, steps: await Promise.all(played), judge };
}

/** Each folder in `parent` that has a task.json, or those of them that `names` lists. */
export async function loadFixedTasks(host: Host, parent: string, names: readonly string[] = []): Promise<FixedTask[]> {
  const present: string[] = [];
  for (const { name, kind } of (await host.files.list(parent)) ?? []) {
    if (kind !== "file" && (await host.files.info(`${parent}/${name}/task.json`))) present.push(name);
  }
  if (present.length === 0) throw new TillerError("usage", `No folder in ${parent} has a task.json.`);
  const unknown = names.find((name) => !present.includes(name));
  if (unknown !== undefined)
    throw new TillerError("usage", `There is no task "${unknown}". \`tiller eval tasks --list\` names them.`);
  const wanted = present.filter((name) => names.length === 0 || names.includes(name)).sort();
  return Promise.all(wanted.map((name) => loadTask(host, parent, name)));
}
