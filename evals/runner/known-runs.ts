import type { Installation } from "@tiller/runtime/session/session";
import { isWithin } from "@tiller/runtime/support/paths";
import * as z from "zod";
import { readStored, saveJson } from "./files.ts";
import { FORMAT_VERSION } from "./result.ts";
import { RUN_FILES } from "./store.ts";
import { digest } from "./task.ts";

/** Notes that an evaluation keeps its results in `out`, and resolves to where earlier ones still keep theirs. */
export async function earlierResults({ host, home }: Installation, out: string): Promise<string[]> {
  const { files } = host;
  const notes = `${home}/runs/elsewhere`;
  const paths: string[] = [];
  for (const { name } of (await files.list(notes)) ?? []) {
    if (!name.endsWith(".json")) continue;
    const note = await readStored(host, `${notes}/${name}`, FORMAT_VERSION, { folder: z.string() });
    if (!note || note.folder === out) continue;
    const { folder } = note;
    const entries = (await files.list(folder)) ?? [];
    const kept = entries.filter((entry) => RUN_FILES.includes(entry.name));
    if (kept.length === 0) await files.remove(`${notes}/${name}`);
    // Each path costs the sandbox a mount, so a folder that holds nothing else is hidden whole.
    else if (kept.length === entries.length) paths.push(folder);
    else paths.push(...kept.map((entry) => `${folder}/${entry.name}`));
  }
  if (!isWithin(home, out))
    await saveJson(host, `${notes}/${await digest(out)}.json`, { version: FORMAT_VERSION, folder: out });
  return paths;
}
