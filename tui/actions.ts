import type { SlashContext } from "@tiller/runtime/presentation/front-end";
import { setLanguage, t } from "@tiller/runtime/presentation/words";
import { oneLine } from "@tiller/runtime/support/text";
import type { App } from "./app.ts";
import { frontEndOf, keyTable } from "./front-end.ts";
import { Search } from "./transcript/search.ts";

export async function slashContext(app: App): Promise<SlashContext> {
  const feed = await app.sessions.current();
  return {
    client: app.client,
    front: await frontEndOf(app),
    status: await feed.refresh(),
    transcript: feed.transcript,
  };
}

export async function slash(app: App, name: string, argument: string): Promise<void> {
  const { runSlash } = await import("@tiller/runtime/presentation/slash/table");
  await runSlash(await slashContext(app), name, argument);
  const { language } = await (await app.sessions.current()).refresh();
  if (language) setLanguage(language);
}

export async function takeBack(app: App, id: string): Promise<void> {
  const feed = await app.sessions.current();
  const images = feed.transcript.queued.find((input) => input.id === id)?.images ?? [];
  app.composer.putBack((await app.client.send(feed.id, { type: "withdraw", id })).text);
  for (const image of images) app.composer.draft.attach(image);
}

export async function interrupt(app: App): Promise<void> {
  const feed = await app.sessions.current();
  await app.client.send(feed.id, { type: "interrupt" });
  for (const { id } of feed.transcript.queued.toReversed()) await takeBack(app, id);
}

export async function background(app: App): Promise<void> {
  const { id } = await app.client.send((await app.sessions.current()).id, { type: "background" });
  app.say(t("Running as job {0}. /logs shows its output.", id));
}

export async function copy(app: App, text: string): Promise<void> {
  await (await frontEndOf(app)).copy(text);
}

export async function search(app: App): Promise<void> {
  app.search = new Search((await app.loadViews()).viewport);
  await app.sessions.feed?.loadEarlier("all");
  app.search?.find(-1, undefined);
}

export async function searchHistory(app: App): Promise<void> {
  const [{ dialogs }, entries] = await Promise.all([app.loadViews(), app.composer.history()]);
  if (entries.length === 0) return app.say(t("There is no history yet."));
  const choices = entries.map((value) => ({ label: oneLine(value, 500), value }));
  const picked = await dialogs.choose({ title: t("History"), choices, filter: true });
  if (picked) app.composer.draft.set(picked.value);
}

export async function showKeys(app: App): Promise<void> {
  await (await app.loadViews()).dialogs.show(t("Keys"), { kind: "table", rows: keyTable() });
}

export async function editDraft(app: App): Promise<void> {
  const { editExternally } = await import("./terminal/programs.ts");
  const { draft } = app.composer;
  draft.rewrite(await app.terminal.lend(() => editExternally(app.options, draft.whole)));
}

export async function pasteImage(app: App): Promise<void> {
  app.composer.draft.attach(await (await import("./terminal/programs.ts")).clipboardImage(app.options.host));
}
