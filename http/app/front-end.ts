import type { Feed } from "@tiller/runtime/presentation/feed";
import type { FrontEnd } from "@tiller/runtime/presentation/front-end";
import { t } from "@tiller/runtime/presentation/words";
import type { App } from "./app.ts";
import { keyTable } from "./keys.ts";
import { askInSideChat } from "./side-chats.ts";

/** This app, as slash commands see it. */
export function frontEndOf(app: App, feed: Feed): FrontEnd {
  const { dialogs } = app;
  return {
    say: (text) => app.say(text),
    choose: (menu) => dialogs.choose(menu),
    ask: (question) => dialogs.ask(question),
    draft: (text) => app.editDraft(feed.id, (draft) => ({ text: [text, draft.text].filter(Boolean).join("\n") })),
    open: (id) => (id ? app.open(id) : app.begin()),
    openWorktree: () => app.beginInWorktree(feed.status.cwd),
    watchDemo: () => app.watchDemo(feed),
    configure: (options) => app.configure(feed, options),
    sideChat: (question) => askInSideChat(app, feed.id, question),
    keys: keyTable,
    exit: () =>
      app.say(
        t({ en: "Close this window whenever you like. Sessions go on.", zh: "可随时关闭此窗口，会话将继续运行。" }),
      ),
    async show(title, ...body) {
      await dialogs.choose({ title, body, choices: [] });
    },
    async copy(text) {
      await navigator.clipboard.writeText(text);
      app.say(t("Copied {0} character{s}.", text.length));
    },
    async save(name, text) {
      const href = URL.createObjectURL(new Blob([text]));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      URL.revokeObjectURL(href);
      return name;
    },
  };
}
