import { conversation } from "../agent/conversation.ts";
import { redactorFor } from "../policy/redact.ts";
import { warnOnce } from "../session/notices.ts";
import type { Session } from "../session/session.ts";
import { tellLasting } from "../session/tell.ts";
import { rootHolding } from "../session/workspace.ts";
import { messageOf } from "../support/errors.ts";
import { dirname } from "../support/path-syntax.ts";
import { displayPath, isWithin } from "../support/paths.ts";
import { decode } from "../support/text.ts";

/** From each group, a folder gives the first file that it has. Letter case does not matter. */
const GROUPS = [["agents.override.md", "agents.md", "claude.md"], ["agents.local.md"]];
const MAX_RULE_BYTES = 32 * 1024;

const createFolderCache = (): Map<string, string[]> => new Map();

async function ruleFilesIn(session: Session, folder: string): Promise<string[]> {
  const entries = await session.host.files.list(folder).catch(async (error) => {
    // The home folder is only a place to look; Deno is usually not allowed into it.
    if (rootHolding(session.workspace, folder))
      await warnOnce(session, `Could not look for rules in ${folder}: ${messageOf(error)}`);
    return undefined;
  });
  const names = (entries ?? []).filter(({ kind }) => kind === "file" || kind === "link").map(({ name }) => name);
  return GROUPS.flatMap((group) => {
    const found = group.flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted).sort());
    return found.slice(0, 1).map((name) => `${folder}/${name}`);
  });
}

async function readRules(session: Session, path: string): Promise<string> {
  const { files } = session.host;
  const real = await files.realPath(path);
  // A cloned project must not be able to send the user's other files to the provider through a link.
  const project = rootHolding(session.workspace, path);
  if (project && real !== path && !(isWithin(project, real) && /\.(md|mdc|txt)$|rules$/i.test(real))) {
    throw new Error("it links to something other than a text file of this project. Copy the rules into it");
  }
  const bytes = (await files.readRange(real, 0, MAX_RULE_BYTES + 1)) ?? new Uint8Array();
  if (bytes.includes(0)) throw new Error("it is not UTF-8 text (UTF-16, perhaps). Save it as UTF-8");
  const text = decode(bytes).replace(/\r\n?/g, "\n").trim();
  if (bytes.length <= MAX_RULE_BYTES) return text;
  await warnOnce(session, `${path} is over 32 KiB. The model gets that much and is told to read the rest.`);
  return `${text}\n[Cut at 32 KiB. Read the file for the rest.]`;
}

/** Tells the model the rules of these folders that it does not know yet, and returns their files. */
async function introduce(session: Session, folders: Iterable<string>): Promise<string[]> {
  const cache = session.service(createFolderCache);
  const introduced: string[] = [];
  for (const folder of folders) {
    const paths = cache.get(folder) ?? (await ruleFilesIn(session, folder));
    cache.set(folder, paths);
    for (const path of paths) {
      const rules = await readRules(session, path).catch(async (error) => {
        await warnOnce(session, `Skipped ${path}: ${messageOf(error)}.`);
        return "";
      });
      const shown = displayPath(path, session.workspace);
      const text = (await redactorFor(session)).redact(`Follow these rules from ${shown}:\n\n${rules}`);
      if (!rules || session.view(conversation).told.get(`rules:${path}`)?.text === text) continue;
      await tellLasting(session, `rules:${path}`, text);
      introduced.push(shown);
    }
  }
  return introduced;
}

/** From the workspace folder that holds `path` down to `path` itself. */
function foldersDownTo(session: Session, path: string): string[] {
  const top = rootHolding(session.workspace, path);
  const folders: string[] = [];
  for (let folder = path; top && folders[0] !== top; folder = dirname(folder)) folders.unshift(folder);
  return folders;
}

function standingFolders(session: Session): Set<string> {
  return new Set([session.host.system.homeDirectory, session.home, ...foldersDownTo(session, session.workspace.cwd)]);
}

/** The user's rules and the project's down to the starting folder, again whenever they have changed. */
export async function introduceStandingRules(session: Session): Promise<void> {
  session.service(createFolderCache).clear();
  await introduce(session, standingFolders(session));
}

/** The rules of nested folders that hold these real paths. Returns the files that the model has yet to see. */
export function introduceNestedRules(session: Session, paths: readonly string[]): Promise<string[]> {
  const standing = standingFolders(session);
  const folders = new Set(paths.flatMap((path) => foldersDownTo(session, path)));
  return introduce(
    session,
    [...folders].filter((folder) => !standing.has(folder)),
  );
}
