import { loadConfig } from "../../config/load.ts";
import type { ProjectPart } from "../../config/project-parts.ts";
import type { Installation, Session } from "../../session/session.ts";
import { messageOf } from "../../support/errors.ts";
import { dirname } from "../../support/path-syntax.ts";
import { isWithin } from "../../support/paths.ts";
import { commandName, readSource } from "../document.ts";
import { MARKDOWN, markdownFilesIn } from "../markdown-files.ts";
import { type Place, placesOf, userFolders } from "../places.ts";
import { inlineCommands } from "./template.ts";

const MOST_FILES = 1000;

export interface CommandFile {
  /** A subfolder is part of it, as in `git:commit`. */
  name: string;
  path: string;
  real: string;
  source: string;
  project: boolean;
}

interface Found {
  commands: CommandFile[];
  warnings: string[];
}

async function scanCommands({ host: { files } }: Installation, { path: folder, project }: Place): Promise<Found> {
  // A project's links to folders are not followed, since a few that loop would be walked at every start.
  const paths = await markdownFilesIn(files, folder, { most: MOST_FILES, followsLinks: !project });
  const found: Found = { commands: [], warnings: [] };
  if (paths.length > MOST_FILES) found.warnings.push(`Only the first ${MOST_FILES} commands in ${folder} are read.`);
  for (const path of paths.slice(0, MOST_FILES)) {
    try {
      const name = commandName(path.slice(folder.length + 1, -".md".length).replaceAll("/", ":"), path);
      const real = await files.realPath(path);
      if (project && !(isWithin(project, real) && MARKDOWN.test(real)))
        throw new Error(`${path} links to something other than a Markdown file of this project.`);
      found.commands.push({ name, path, real, source: await readSource(files, real), project: project !== undefined });
    } catch (error) {
      found.warnings.push(`Skipped a command. ${messageOf(error)}`);
    }
  }
  return found;
}

/** Whether the user's word for the project covers its files as they are now. */
async function trustedNow(session: Session): Promise<boolean> {
  return (await loadConfig(session, session.workspace.root, session.options, session.loaded)).trusted;
}

/** `waiting` are the commands of a project that is not trusted. They hide none of the user's. */
export async function commandsOf(session: Session): Promise<Found & { waiting: CommandFile[] }> {
  const scans = await Promise.all(placesOf(session, "commands").map((place) => scanCommands(session, place)));
  const all = scans.flatMap(({ commands }) => commands);
  const fromProject = all.filter(({ project }) => project);
  const waiting = fromProject.length === 0 || (await trustedNow(session)) ? [] : fromProject;
  const usable = waiting.length > 0 ? all.filter(({ project }) => !project) : all;
  return {
    commands: [...new Map(usable.map((command) => [command.name, command])).values()],
    warnings: scans.flatMap(({ warnings }) => warnings),
    waiting,
  };
}

export async function readCommandFolder(installation: Installation, path: string): Promise<ProjectPart> {
  if (userFolders(installation, "commands").includes(path)) return { content: "", enables: [] };
  const { commands, warnings } = await scanCommands(installation, { path, project: dirname(dirname(path)) });
  return {
    content: JSON.stringify(commands.map(({ name, source }) => [name, source])),
    enables: commands.map(({ name, path, source }) =>
      [`Command /${name} sends ${path}`, ...inlineCommands(source)].join(", and runs: "),
    ),
    warnings,
  };
}
