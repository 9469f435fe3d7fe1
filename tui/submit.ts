import { sendWritten, slashName, type Written } from "@tiller/runtime/presentation/written";
import { slash } from "./actions.ts";
import type { App } from "./app.ts";
import { remember } from "./composer/history.ts";
import { frontEndOf } from "./front-end.ts";

/** A slash command, a shell command or a message. What could not be sent goes back to the composer. */
export async function submit(app: App, kind: "steer" | "prompt", written: Written): Promise<void> {
  const { text, whole } = written;
  const name = slashName(text);
  // A key typed after /apikey by mistake must not be stored.
  if (name?.toLowerCase() !== "apikey" && whole.trim()) app.attempt(() => remember(app.options, whole.trimEnd()));
  if (name) return slash(app, name, whole.slice(name.length + 1).trim());
  let sent = false;
  try {
    const feed = await app.sessions.current();
    const setUp = (): Promise<boolean> => slash(app, "setup", "").then(() => app.sessions.feed === feed);
    sent = await sendWritten({ client: app.client, feed, front: () => frontEndOf(app), setUp }, kind, written);
  } finally {
    if (!sent) app.composer.putBack(text);
  }
}
