import type { Client } from "../protocol/client.ts";
import type { Image } from "../protocol/messages.ts";
import type { SessionStatus } from "../protocol/sessions.ts";
import type { Words } from "../protocol/turns.ts";
import type { Feed } from "./feed.ts";
import { type FrontEnd, plain } from "./front-end.ts";
import { confirm } from "./slash/confirm.ts";
import { t } from "./words.ts";

export const IMAGE_PATH = /\.(png|jpe?g|gif|webp)$/i;

export interface Written {
  /** As typed, with each paste still a chip. Only this can name a command or a file. */
  text: string;
  whole: string;
  images: Image[];
  attachments?: string[];
}

export function mention(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

export function slashName(text: string): string | undefined {
  return /^\/([\w:-]+)(?:\s|$)/.exec(text)?.[1];
}

/** The `/command` or `@file` that ends at the cursor, or nothing. */
export function wordToComplete(text: string, cursor: number): string {
  if (/^\/[\w:-]*$/.test(text) && cursor === text.length) return text;
  return /(?<=^|\s)@\S*$/.exec(text.slice(0, cursor))?.[0] ?? "";
}

export function mentionsIn(text: string): string[] {
  return [...text.matchAll(/(?<=^|\s)@(?:"([^"]+)"|(\S+?)(?=[.,;:!?)]{0,9}(?:\s|$)|[，。；：！？]))/g)].map(
    ([, quoted, bare = ""]) => quoted ?? bare,
  );
}

/** `@types/node` and `@someone` are only words: a mention attaches a project file, a path or an image. */
async function mentionedFiles(client: Client, session: string, text: string): Promise<string[]> {
  const names = mentionsIn(text);
  if (names.length === 0) return [];
  const known = new Set((await client.send(session, { type: "files" })).paths);
  return [...new Set(names)].filter((name) => known.has(name) || /^(~|\.\.?)?\/./.test(name) || IMAGE_PATH.test(name));
}

/** What to send. Undefined when the user would rather not send it without its images. */
async function wordsOf(
  written: Written,
  client: Client,
  status: SessionStatus,
  front: () => Promise<FrontEnd>,
): Promise<Words | undefined> {
  const named = [...(written.attachments ?? []), ...(await mentionedFiles(client, status.id, written.text))];
  const { model } = status;
  const unseen = model?.images === false && (written.images.length > 0 || named.some((path) => IMAGE_PATH.test(path)));
  if (unseen) {
    const why = plain(t("{0} cannot see images. /model switches to one that can.", model.name));
    if (!(await confirm(await front(), t("Send without the image?"), why))) return undefined;
  }
  const images = unseen ? [] : written.images;
  const attachments = named.filter((path) => !(unseen && IMAGE_PATH.test(path)));
  const prompt = written.whole.trim() ? written.whole : t("Look at this image.");
  return { prompt, images, attachments };
}

interface Sender {
  client: Client;
  feed: Pick<Feed, "id" | "status">;
  front(): Promise<FrontEnd>;
  /** Runs /setup, and resolves to whether this session is still the open one. */
  setUp(): Promise<boolean>;
}

/** Sends a `!` command or a message. False when nothing was sent. */
export async function sendWritten(
  { client, feed, front, setUp }: Sender,
  type: "steer" | "prompt",
  written: Written,
): Promise<boolean> {
  const command = written.text.startsWith("!") && written.whole.slice(1).trim();
  if (command) return client.send(feed.id, { type: "run", command }).then(() => true);
  const lacksModel = !feed.status.model && feed.status.warnings.length === 0;
  if (lacksModel && !((await setUp()) && feed.status.model)) return false;
  const words = await wordsOf(written, client, feed.status, front);
  if (words) await client.send(feed.id, { type, ...words });
  return words !== undefined;
}
