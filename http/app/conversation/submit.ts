import { t } from "@tiller/runtime/presentation/words";
import { sendWritten, slashName } from "@tiller/runtime/presentation/written";
import type { SessionProps } from "../hooks.ts";
import { offerNotifications } from "../roster.ts";
import type { Draft } from "../stored.ts";

export type Delivery = "steer" | "prompt";

const uploads = new Set<Promise<void>>();

/** False when nothing was sent. */
async function deliver({ app, feed }: SessionProps, type: Delivery, { text, files }: Draft): Promise<boolean> {
  const { client } = app;
  const name = slashName(text);
  if (name) return app.slash(name, text.slice(name.length + 1).trim()).then(() => true);
  app.attempt(offerNotifications);

  const whole = text.trim() || t({ en: "Look at what I attached.", zh: "请查看附件。" });
  const written = { text, whole, images: [], attachments: files.map(({ path }) => path) };
  const setUp = (): Promise<boolean> => app.slash("setup").then(() => app.feed?.id === feed.id);
  return sendWritten({ client, feed, front: async () => app.contextOf(feed).front, setUp }, type, written);
}

/** A slash command, a shell command or a message. What could not be sent goes back to the draft. */
export async function submit(session: SessionProps, type: Delivery): Promise<void> {
  const { app, feed } = session;
  if (uploads.size > 0) await Promise.all(uploads);
  if (app.feed?.id !== feed.id) return;
  const { draft } = app;
  if (!draft.text.trim() && draft.files.length === 0) return;
  const keepsFiles = slashName(draft.text) !== undefined || draft.text.startsWith("!");
  app.editDraft(feed.id, ({ files }) => ({ text: "", files: keepsFiles ? files : [] }));
  app.say("");
  app.sent++;
  let sent = false;
  try {
    sent = await deliver(session, type, draft);
  } finally {
    if (!sent) {
      app.contextOf(feed).front.draft(draft.text);
      app.editDraft(feed.id, ({ files }) => ({ files: [...new Set([...draft.files, ...files])] }));
    }
  }
}

async function upload({ app, feed }: SessionProps, files: File[]): Promise<void> {
  for (const file of files) {
    const path = await app.client.upload(feed.id, file.name, file);
    app.editDraft(feed.id, (draft) => ({ files: [...draft.files, { name: file.name, path }] }));
  }
}

/** A message that is sent meanwhile waits for its files. */
export async function attach(session: SessionProps, files: File[]): Promise<void> {
  const uploading = upload(session, files);
  uploads.add(uploading);
  await uploading.finally(() => uploads.delete(uploading));
}
