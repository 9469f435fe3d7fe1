import { hiddenFromModel } from "../../policy/hidden.ts";
import type { FileInfo, Files } from "../../ports/files.ts";
import { locate } from "../../session/locations.ts";
import type { Session } from "../../session/session.ts";
import { rootHolding } from "../../session/workspace.ts";
import { codeOf, messageOf, TillerError, unlessUnreachable } from "../../support/errors.ts";
import { basename, dirname, join } from "../../support/path-syntax.ts";
import { displayPath } from "../../support/paths.ts";
import { firstFew } from "../../support/text.ts";
import { ToolError } from "../tool.ts";

/** What a path in a call leads to. */
export interface Target {
  /** Absolute, with links unresolved. */
  path: string;
  real: string;
  shown: string;
  info: FileInfo | undefined;
}

const MOST_NAMES_COMPARED = 20;
const MOST_NAMES_SHOWN = 15;

const FORBIDDEN = "is read-only, or its owner does not allow this. Leave its permissions alone and tell the user";
const UNDER_A_FILE = "has a file where a folder should be. Choose another path";
const SYSTEM_ERRORS: Record<string, string> = {
  EACCES: FORBIDDEN,
  EPERM: FORBIDDEN,
  EROFS: "is on a read-only file system. Tell the user",
  ENOSPC: "could not be written because the disk is full. Tell the user",
  ENOTDIR: UNDER_A_FILE,
  EEXIST: UNDER_A_FILE,
  ELOOP: "goes through a loop of links. Look at them with ls -l",
  ENAMETOOLONG: "is too long a name. Choose a shorter one",
  EXDEV: "cannot be renamed onto another file system. Use mv in bash",
};

/** Turns the system's errors into ones that the model can act on. */
export async function explained<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const code = codeOf(error);
    if (error instanceof TillerError || !code || !/^E[A-Z0-9]+$/.test(code)) throw error;
    const advice = SYSTEM_ERRORS[code] ?? `could not be used (${messageOf(error)}). Check the path and try again`;
    throw new ToolError("file_system", `${path} ${advice}.`);
  }
}

/** With `follow` off, a final link is itself the target. */
export async function findTarget(session: Session, given: string, { follow } = { follow: true }): Promise<Target> {
  const { files } = session.host;
  const path = locate(session, given);
  const real = follow ? await files.realPath(path) : join(await files.realPath(dirname(path)), basename(path));
  return { path, real, shown: displayPath(path, session.workspace), info: await files.info(real) };
}

export async function refuseHidden(session: Session, real: string): Promise<void> {
  if (!(await hiddenFromModel(session))(real)) return;
  const shown = displayPath(real, session.workspace);
  throw new ToolError("hidden", `${shown} is kept from you by the user's rules. Do without it, or ask the user.`);
}

/** Opening a pipe or a device could block for ever. */
export function refuseSpecial({ info, shown }: Target): void {
  if (info?.kind === "other")
    throw new ToolError("not_a_file", `${shown} is a pipe, socket or device. If you need it, use bash with a timeout.`);
}

const plain = (name: string): string => name.normalize().replace(/\s/g, " ").replace(/[‘’]/g, "'");

/** The one existing path that differs only in kinds of space, apostrophe or accent encoding. */
export async function lookAlike(files: Files, path: string): Promise<string | undefined> {
  if (await files.info(path)) return path;
  const folder = dirname(path) === path ? undefined : await lookAlike(files, dirname(path));
  if (folder === undefined) return undefined;
  const entries = (await files.list(await files.realPath(folder))) ?? [];
  // A link could lead somewhere that the call was not authorised for.
  const [only, other] = entries.filter(({ name, kind }) => kind !== "link" && plain(name) === plain(basename(path)));
  return only && !other ? join(folder, only.name) : undefined;
}

/** Spells out the characters that cannot be told apart by eye. */
export function spelled(path: string): string {
  return JSON.stringify(path).replace(/[^\S ]/g, (space) => `\\u${space.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The longest ending of a path that names a file beneath the starting folder. */
async function sameEnding(session: Session, path: string): Promise<string | undefined> {
  const { files } = session.host;
  const hidden = await hiddenFromModel(session);
  const names = path.split("/").slice(-MOST_NAMES_COMPARED);
  for (let from = 0; from < names.length; from++) {
    const candidate = join(session.workspace.cwd, names.slice(from).join("/"));
    if ((await unlessUnreachable(files.info(candidate)))?.kind === "file" && !hidden(candidate)) return candidate;
  }
  return undefined;
}

/** Nobody need be asked about `/path/to/src/a.ts` when there is no `/path` and the project has `src/a.ts`. */
export async function refuseInventedRoot(session: Session, path: string): Promise<void> {
  const top = path.split("/", 2).join("/");
  if (await unlessUnreachable(session.host.files.info(top))) return;
  const meant = await sameEnding(session, path);
  if (!meant) return;
  const shown = spelled(displayPath(meant, session.workspace));
  throw new ToolError("not_found", `${top} does not exist. Did you mean ${shown}?`);
}

/** What the nearest folder of the workspace holds, so that the next path need not be a guess too. */
async function nearestListing(session: Session, real: string): Promise<string> {
  const folder = dirname(real);
  if (folder === real || !rootHolding(session.workspace, folder)) return "";
  const entries = await unlessUnreachable(session.host.files.list(folder));
  if (!entries) return nearestListing(session, folder);
  const hidden = await hiddenFromModel(session);
  const names = entries
    .filter(({ name }) => !name.startsWith(".") && !hidden(join(folder, name)))
    .map(({ name, kind }) => displayPath(join(folder, name), session.workspace) + (kind === "directory" ? "/" : ""));
  return names.length > 0 ? ` Nearby: ${firstFew(names.sort(), MOST_NAMES_SHOWN).join(", ")}` : "";
}

export async function notFound(session: Session, { path, real, shown }: Target): Promise<ToolError> {
  const alike = (await lookAlike(session.host.files, path)) ?? (await sameEnding(session, path));
  let advice: string;
  if (alike === path) advice = `It is a link to the missing ${displayPath(real, session.workspace)}.`;
  else if (alike) advice = `Did you mean ${spelled(displayPath(alike, session.workspace))}?`;
  else advice = `Check the path.${await nearestListing(session, real)}`;
  return new ToolError("not_found", `${shown} does not exist. ${advice}`);
}

/** Why bytes with a NUL in them cannot be treated as text. */
export function notText({ shown, info }: Target, [first = 0, second = 0]: Uint8Array): ToolError {
  const isUtf16 = first + second === 0xff + 0xfe;
  const message = isUtf16
    ? `${shown} is UTF-16, and the file tools work on UTF-8. Use iconv in bash, and keep the file's encoding.`
    : `${shown} is binary (${info?.size} bytes). Use a program that knows its format, in bash.`;
  return new ToolError("binary", message);
}
