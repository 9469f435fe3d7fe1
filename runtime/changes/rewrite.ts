import type { Files } from "../ports/files.ts";
import type { Edit } from "../protocol/changes.ts";
import { OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { parentOf } from "../support/paths.ts";
import type { Contents } from "./contents.ts";
import { lookAt, Plan } from "./plan.ts";
import { hasContent, inverse, type Move, pairRenames, sameVersion } from "./versions.ts";

/** What `Files.write` leaves when it is killed. */
const DRAFT = /^\.tiller-.*\.tmp$/;
const OWNER_WRITES = 0o200;

/** What was skipped has no stored content, so it has to be really moved. */
function movesFor(edits: readonly Edit[]): Move[] {
  const isSkipped = ({ before, after }: Edit): boolean => before?.kind === "skipped" || after?.kind === "skipped";
  return [...pairRenames(edits.filter(isSkipped)), ...edits.filter((edit) => !isSkipped(edit))];
}

async function writeContent(files: Files, { path, before, after }: Edit, bytes: Uint8Array): Promise<void> {
  if (after?.kind === "link") return files.makeLink(path, new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes));
  if (before?.kind === "file" && before.id === after?.id) return;
  if (before?.kind === "file" && !(before.mode & OWNER_WRITES)) await files.setMode(path, before.mode | OWNER_WRITES);
  await files.write(path, bytes, after?.mode);
}

/** Carries out planned edits, and throws rather than touch a file that was saved since they were planned. */
export async function rewrite(session: Session, contents: Contents, edits: readonly Edit[]): Promise<void> {
  const { files } = session.host;
  const moves = movesFor(edits).sort((a, b) => (a.path < b.path ? -1 : 1));
  const inPlace = moves.filter(({ from }) => !from);
  const expect = async (path: string, version: Edit["before"]): Promise<void> => {
    if (sameVersion(await lookAt(session, contents, path), version)) return;
    throw new TillerError("conflict", `${path} was changed just now`);
  };
  const staysFile = ({ before, after }: Edit): boolean => before?.kind === "file" && after?.kind === "file";

  for (const { path, before } of inPlace) {
    const locked = before?.kind === "directory" && (before.mode & OWNER_ONLY_FOLDER) !== OWNER_ONLY_FOLDER;
    if (locked) await files.setMode(path, before.mode | OWNER_ONLY_FOLDER);
  }
  for (const edit of inPlace.filter((edit) => hasContent(edit.before) && !staysFile(edit))) {
    await expect(edit.path, edit.before);
    await files.remove(edit.path);
  }
  const makeFolders = async (): Promise<void> => {
    for (const { path, after } of inPlace) if (after?.kind === "directory") await files.makeDirectory(path);
  };
  await makeFolders();
  for (const { from, path } of moves) {
    if (!from) continue;
    await expect(path, undefined);
    await files.rename(from, path);
  }
  for (const { path, before, after } of inPlace.toReversed()) {
    if (before?.kind === "directory" && after?.kind !== "directory") await files.remove(path);
  }
  // Where names ignore case, a folder that went may have stood for one that comes.
  await makeFolders();
  // Deepest first, since a folder may end up read-only.
  for (const edit of inPlace.toReversed()) {
    const { path, before, after } = edit;
    const bytes = contents.of(after);
    if (bytes) {
      await expect(path, staysFile(edit) ? before : undefined);
      await writeContent(files, edit, bytes);
    }
    if (after && after.kind !== "link" && (await files.info(path))?.mode !== after.mode) {
      await files.setMode(path, after.mode);
    }
  }
}

/** Removes what a killed write left beside these paths. */
export async function clearDrafts(files: Files, paths: readonly string[]): Promise<void> {
  for (const folder of new Set(paths.map(parentOf))) {
    for (const { name } of (await files.list(folder)) ?? [])
      if (DRAFT.test(name)) await files.remove(`${folder}/${name}`);
  }
}

/**
 * Takes back however much of the edits was carried out, keeping what the user has saved since. It can itself be
 * killed and run again. Resolves to the paths that it had to leave as they are.
 */
export async function rollBack(session: Session, contents: Contents, edits: readonly Edit[]): Promise<string[]> {
  await clearDrafts(
    session.host.files,
    edits.map(({ path }) => path),
  );
  const plan = new Plan(session, contents);
  for (const move of movesFor(edits).map(inverse)) {
    // It may have been removed to make way for something that was never written.
    const gone = !move.from && !(await plan.current(move.path));
    await plan.add(gone ? { ...move, before: undefined } : move);
  }
  const possible = (await plan.finish()).filter(({ path }) => !plan.conflicts.has(path));
  await rewrite(session, contents, possible);
  return [...plan.conflicts.keys()];
}
