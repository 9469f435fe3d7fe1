import type { FrontEnd } from "@tiller/runtime/presentation/front-end";
import { confirm } from "@tiller/runtime/presentation/slash/confirm";
import { type Phrase, t } from "@tiller/runtime/presentation/words";
import { TillerError } from "@tiller/runtime/support/errors";
import type { App } from "./app.ts";
import type { Demo } from "./run.ts";

const KEYS: [keys: string, meaning: Phrase][] = [
  ["Enter", "Send, or steer the running turn"],
  ["Tab", "Queue a follow-up; complete; answer a request"],
  ["Ctrl+J  Shift+Enter", "New line"],
  ["Esc", "Interrupt; twice, rewind"],
  ["Shift+Tab", "Next permission tier"],
  ["Alt+P", "Plan mode on or off"],
  ["↑ ↓  Ctrl+R", "History, and search in it"],
  ["Ctrl+O", "Open a paste, or every fold"],
  ["Ctrl+F", "Find in the transcript"],
  ["PgUp PgDn", "Scroll; Ctrl+Home and Ctrl+End jump"],
  ["Ctrl+G", "Write in $EDITOR"],
  ["Ctrl+V", "Paste an image"],
  ["Ctrl+_", "Undo typing"],
  ["Ctrl+B", "Turn the running command into a job"],
  ["F2  Alt+M", "Hand the mouse to the terminal"],
  ["Ctrl+Z", "Suspend"],
  ["Ctrl+C", "Clear or interrupt; twice, exit"],
];

export function keyTable(): string[][] {
  return KEYS.map(([keys, meaning]) => [keys, t(meaning)]);
}

async function watchDemo(app: App, prepare: () => Promise<Demo>): Promise<void> {
  const { cwd, prompt, options } = await prepare();
  const { id } = await app.sessions.open({ type: "create_session", cwd, ...options });
  await app.client.send(id, { type: "prompt", prompt });
  app.say(t("The model is scripted; the tools are real. /new leaves the demo."));
}

/** This interface, as slash commands see it. */
export async function frontEndOf(app: App): Promise<FrontEnd> {
  const { dialogs, viewport } = await app.loadViews();
  const { sessions, options } = app;
  const { prepareDemo } = options;
  async function leaveFor(id: string | undefined, open: () => Promise<void>): Promise<void> {
    const { workingSince, jobs } = (await sessions.current()).transcript;
    const busy = (workingSince !== undefined || jobs.size > 0) && id !== sessions.feed?.id;
    if (busy && !options.remote && !(await confirm(front, t("Stop this session's work and jobs?"))))
      throw new TillerError("busy", t("Stayed in this session."));
    await open();
    viewport.follow();
  }
  const front: FrontEnd = {
    say: (text) => app.say(text),
    show: (title, ...body) => dialogs.show(title, ...body),
    choose: (menu) => dialogs.choose(menu),
    ask: (question) => dialogs.ask(question),
    draft: (text) => app.composer.putBack(text),
    configure: (changes) => sessions.configure(changes),
    keys: keyTable,
    exit: () => app.exit(0),
    watchDemo: prepareDemo && (() => watchDemo(app, prepareDemo)),
    save: async (name, text) => (await import("./terminal/programs.ts")).saveExport(options, name, text),
    async copy(text): Promise<void> {
      app.terminal.copy(text);
      await (await import("./terminal/programs.ts")).copyToDesktop(options.host, text);
      app.say(t("Copied {0} character{s}.", text.length));
    },
    open: (id) => leaveFor(id, () => (id ? sessions.resume(id) : sessions.begin())),
    openWorktree: () => leaveFor(undefined, () => sessions.begin(true)),
  };
  return front;
}
