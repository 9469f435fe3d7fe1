import * as z from "zod";
import { type MemoryEntry, memoryEntry } from "../protocol/memory.ts";
import type { Session } from "../session/session.ts";
import { TillerError, unlessUnreachable } from "../support/errors.ts";
import { writePrivate } from "../support/files.ts";
import { contentHash } from "../support/ids.ts";
import { withLock } from "../support/lock.ts";
import { resolve } from "../support/path-syntax.ts";
import { decode } from "../support/text.ts";
import { memoryPath } from "./location.ts";

/** A larger file is known by its size and time, so that checking memory stays quick. */
const MAX_HASHED_BYTES = 200_000;

const memoryFile = z.object({ version: z.literal(1), entries: z.array(memoryEntry) });

export async function fingerprint({ host: { files }, workspace }: Session, path: string): Promise<string | undefined> {
  const absolute = resolve(workspace.root, path);
  const info = await unlessUnreachable(files.info(absolute));
  if (info?.kind !== "file") return undefined;
  const bytes = info.size <= MAX_HASHED_BYTES ? await unlessUnreachable(files.read(absolute)) : undefined;
  return bytes ? contentHash(bytes) : `${info.size} ${Math.floor(info.modifiedMs)}`;
}

async function readStored(session: Session): Promise<MemoryEntry[]> {
  const path = memoryPath(session);
  const bytes = await session.host.files.read(path);
  try {
    return bytes ? memoryFile.parse(JSON.parse(decode(bytes)), { jitless: true }).entries : [];
  } catch (cause) {
    const message = `${path} is damaged or from a newer Tiller. Mend it, or delete it to forget this project's memory.`;
    throw new TillerError("config", message, { cause });
  }
}

/** Leaves out each command whose files have changed. The next write drops those for good. */
export async function readMemory(session: Session): Promise<MemoryEntry[]> {
  const now = new Map<string, string | undefined>();
  const standing: MemoryEntry[] = [];
  for (const entry of await readStored(session)) {
    const rests = Object.entries(entry.restsOn ?? {});
    for (const [path] of rests) if (!now.has(path)) now.set(path, await fingerprint(session, path));
    if (rests.every(([path, hash]) => now.get(path) === hash)) standing.push(entry);
  }
  return standing;
}

/** `change` edits the list in place. */
export function updateMemory<T>(session: Session, change: (entries: MemoryEntry[]) => T): Promise<T> {
  const { host, home } = session;
  const path = memoryPath(session);
  return withLock(host, `${home}/locks/memory`, async () => {
    const entries = await readMemory(session);
    const outcome = change(entries);
    await writePrivate(host.files, path, `${JSON.stringify({ version: 1, entries }, null, 2)}\n`);
    return outcome;
  });
}
