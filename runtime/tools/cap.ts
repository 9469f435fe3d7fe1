import { outputDirectory } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { cannotStore, messageOf } from "../support/errors.ts";
import { writePrivate } from "../support/files.ts";
import { contentHash } from "../support/ids.ts";
import { encode } from "../support/text.ts";

/** Room for the note that stands in for the middle. */
const NOTE_CHARACTERS = 124;

function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Says where the whole text is. The call has run by now, so a full disk must not cost its result. */
async function store(session: Session, text: string): Promise<string> {
  const bytes = encode(text);
  // Named for its content, so that the same output gives the same result and repetition shows.
  const path = `${outputDirectory(session)}/${(await contentHash(bytes)).slice(0, 12)}.txt`;
  try {
    await writePrivate(session.host.files, path, bytes);
    return `To see them, read or grep ${path}`;
  } catch (error) {
    if (!cannotStore(error)) throw error;
    return `They could not be stored (${messageOf(error)}). Ask for less output`;
  }
}

/** Keeps head and tail of a text over its budget, cut at line ends where there are any, and stores the whole. */
export async function capText(session: Session, text: string, budget: number): Promise<string> {
  if (text.length <= budget) return text;
  const whereabouts = await store(session, text);
  const half = Math.max(1, Math.floor((budget - NOTE_CHARACTERS - whereabouts.length) / 2));
  const [start, end] = [text.slice(0, half), text.slice(-half)];
  const head = start.lastIndexOf("\n") > half / 2 ? start.slice(0, start.lastIndexOf("\n")) : start;
  const tail = end.indexOf("\n") < half / 2 ? end.slice(end.indexOf("\n") + 1) : end;
  const note = `[${text.length - head.length - tail.length} characters cut after line ${countLines(head)} of ${countLines(text)}. ${whereabouts}]`;
  return `${head}\n${note}\n${tail}`.toWellFormed();
}
