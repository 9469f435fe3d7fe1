import type { SeenFiles } from "../protocol/tools.ts";
import { seenHashes } from "../session/seen.ts";
import type { Session } from "../session/session.ts";
import { tellModel } from "../session/tell.ts";
import { contentHash } from "../support/ids.ts";
import { displayPath } from "../support/paths.ts";
import { firstFew } from "../support/text.ts";

const MOST_NAMED = 50;

async function differenceFrom({ host }: Session, path: string, hash: string): Promise<string | undefined> {
  const info = await host.files.info(path);
  const bytes = info?.kind === "file" ? await host.files.read(path) : undefined;
  if (!bytes) return "deleted";
  return (await contentHash(bytes)) === hash ? undefined : "changed";
}

/** A line for each file that is no longer as the model last saw it, by its path. */
export async function findStaleFiles(session: Session): Promise<Map<string, string>> {
  const stale = new Map<string, string>();
  for (const [path, hash] of [...session.view(seenHashes)]) {
    const difference = await differenceFrom(session, path, hash).catch(() => "unreadable");
    if (difference) stale.set(path, `${displayPath(path, session.workspace)} (${difference})`);
  }
  return stale;
}

/** Names those files to the model, once. */
export async function reportStaleFiles(session: Session): Promise<void> {
  const stale = await findStaleFiles(session);
  const lines = [...stale.values()];
  const forgotten: SeenFiles = Object.fromEntries([...stale.keys()].map((path) => [path, null]));
  if (lines.length === 0) return;
  const heading = "These files have changed since you last saw them. Read them again before relying on them:";
  await tellModel(session, "stale", [heading, ...firstFew(lines, MOST_NAMED)].join("\n"), forgotten);
}
