import type { DirectoryEntry, FileInfo, Files } from "../../ports/files.ts";
import type { Installation } from "../../session/session.ts";
import { messageOf, unlessUnreachable } from "../../support/errors.ts";
import { writePrivate } from "../../support/files.ts";
import { parseJson } from "../../support/json.ts";
import { isWithin, mirroredPath } from "../../support/paths.ts";
import { stampOf } from "../../support/stamps.ts";
import { decode } from "../../support/text.ts";
import type { Place } from "../places.ts";

// This runs before the first request, so a skill that has not changed costs one lstat and no parsing.

const CACHE_VERSION = 1;
const CACHE_NAME = ".skills.json";
const MOST_SKILLS = 1000;

export interface Header {
  name: string;
  description: string;
  hint: string;
  manual: boolean;
}

/** Its paths are real. */
export interface Skill extends Header {
  folder: string;
  path: string;
  /** The folder that it was listed in. */
  shelf: string;
  project: boolean;
}

/** By the name, path and stamp of the file that each was read from. */
type Headers = Record<string, Header | undefined>;

async function readCache(files: Files, path: string): Promise<Headers> {
  const bytes = await unlessUnreachable(files.read(path));
  const stored = bytes && (parseJson(decode(bytes)) as { version: number; headers?: Headers } | null | undefined);
  return (stored?.version === CACHE_VERSION && stored.headers) || {};
}

async function findSkillFile(files: Files, folder: string): Promise<[string, FileInfo]> {
  const usual = await files.info(`${folder}/SKILL.md`);
  if (usual?.kind === "file") return [`${folder}/SKILL.md`, usual];
  const name = (await files.list(folder))?.find((entry) => entry.name.toLowerCase() === "skill.md")?.name;
  const path = name && (await files.realPath(`${folder}/${name}`));
  if (path && !isWithin(folder, path)) throw new Error(`${folder}/${name} links out of its folder. Copy it in.`);
  const info = path && (await files.info(path));
  if (!path || !info || info.kind !== "file") throw new Error(`${folder} has no file named SKILL.md.`);
  return [path, info];
}

const mayBeSkill = ({ name, kind }: DirectoryEntry): boolean => kind !== "file" && !name.startsWith(".");

/** A faulty skill is named in `warnings`, and the rest load. */
export async function scanSkills(
  { host: { files }, home }: Installation,
  { path: given, project }: Place,
): Promise<{ skills: Skill[]; warnings: string[] }> {
  const found: { skills: Skill[]; warnings: string[] } = { skills: [], warnings: [] };
  if (!(await unlessUnreachable(files.info(given)))) return found;
  const shelf = (await unlessUnreachable(files.realPath(given))) ?? given;
  const entries = ((await unlessUnreachable(files.list(shelf))) ?? []).filter(mayBeSkill);
  if (entries.length === 0) return found;
  if (entries.length > MOST_SKILLS) found.warnings.push(`Only the first ${MOST_SKILLS} skills in ${given} are read.`);
  const cachePath = `${home}/cache/skills/${mirroredPath(given)}/${CACHE_NAME}`;
  const known = await readCache(files, cachePath);
  const headers: Headers = {};
  let changed = false;

  for (const { name, kind } of entries.sort((a, b) => (a.name < b.name ? -1 : 1)).slice(0, MOST_SKILLS)) {
    try {
      const folder = kind === "link" ? await files.realPath(`${shelf}/${name}`) : `${shelf}/${name}`;
      // A cloned project must not be able to send the user's other files to the provider through a link.
      if (project && !isWithin(project, folder)) throw new Error(`${given}/${name} links out of the project.`);
      const [path, info] = await findSkillFile(files, folder);
      const stamp = `${name} ${path} ${stampOf(info)}`;
      const header = known[stamp] ?? (await (await import("./header.ts")).readHeader(files, name, path));
      changed ||= header !== known[stamp];
      headers[stamp] = header;
      found.skills.push({ ...header, folder, path, shelf, project: project !== undefined });
    } catch (error) {
      found.warnings.push(`Skipped a skill. ${messageOf(error)}`);
    }
  }
  if (changed)
    await unlessUnreachable(writePrivate(files, cachePath, JSON.stringify({ version: CACHE_VERSION, headers })));
  return found;
}
