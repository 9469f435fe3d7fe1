import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Installation } from "../session/session.ts";
import { messageOf, TillerError } from "../support/errors.ts";
import { isTable } from "../support/json.ts";
import { withLock } from "../support/lock.ts";
import { decode, encode } from "../support/text.ts";
import { projectsPath, type Setting } from "./layers.ts";

// What the user decided about each project is kept in the home folder, where the project cannot write.

interface ProjectRecord {
  remembered?: Record<string, string[]> | undefined;
  /** The hash of the config file that was trusted. */
  trusted?: string | undefined;
}

interface ProjectsFile {
  version: 1;
  projects: Record<string, ProjectRecord>;
}

/** Checked without a schema, whose library would then load before every first request. */
function isRecord(record: unknown): boolean {
  if (!isTable(record)) return false;
  const { remembered = {}, trusted = "" } = record;
  const isTexts = (list: unknown): boolean => Array.isArray(list) && list.every((item) => typeof item === "string");
  return typeof trusted === "string" && isTable(remembered) && Object.values(remembered).every(isTexts);
}

async function readProjects({ host, home }: Installation): Promise<ProjectsFile> {
  const path = projectsPath(home);
  const bytes = await host.files.read(path);
  if (!bytes) return { version: 1, projects: {} };
  let stored: Partial<ProjectsFile> | null;
  try {
    stored = JSON.parse(decode(bytes));
  } catch (error) {
    throw damaged(path, messageOf(error));
  }
  if ((stored?.version ?? 1) > 1) throw new TillerError("config", `${path} is from a newer Tiller. Upgrade this one.`);
  if (stored?.version !== 1 || !isTable(stored.projects)) throw damaged(path, "it needs a version and projects");
  const faulty = Object.entries(stored.projects).find(([, record]) => !isRecord(record));
  if (faulty) throw damaged(path, `at projects.${faulty[0]}`);
  return { version: 1, projects: stored.projects };
}

function damaged(path: string, where: string): TillerError {
  return new TillerError(
    "config",
    `${path} is damaged (${where}). Mend it, or delete it to forget saved rules and trust.`,
  );
}

export async function readProject(installation: Installation, root: string): Promise<ProjectRecord> {
  return (await readProjects(installation)).projects[root] ?? {};
}

export async function updateProject(
  installation: Installation,
  root: string,
  change: (record: ProjectRecord) => void,
): Promise<void> {
  const { host, home } = installation;
  await host.files.makeDirectory(home, OWNER_ONLY_FOLDER);
  await withLock(host, `${home}/locks/projects`, async () => {
    const stored = await readProjects(installation);
    stored.projects[root] ??= {};
    change(stored.projects[root]);
    await host.files.write(projectsPath(home), encode(`${JSON.stringify(stored, null, 2)}\n`), OWNER_ONLY_FILE);
  });
}

export async function rememberedSettings(installation: Installation, root: string): Promise<Setting[]> {
  const { remembered = {} } = await readProject(installation, root);
  const source = projectsPath(installation.home);
  return Object.entries(remembered)
    .filter(([key]) => !key.includes("__proto__"))
    .map(([key, value]) => ({ path: key.split("."), value, source }));
}
