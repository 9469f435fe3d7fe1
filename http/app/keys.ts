import { type Phrase, t } from "@tiller/runtime/presentation/words";
import type { App } from "./app.ts";
import { focusOn } from "./focus.ts";
import { PANELS } from "./panels/table.ts";

interface Shortcut {
  /** Pressed with Alt. It is the key's place that counts, since Option changes the letter on a Mac. */
  code: string;
  meaning: Phrase;
  run(app: App): unknown;
}

function search(app: App): void {
  if (!app.sidebar) app.toggleSidebar();
  focusOn(".search input");
}

function goTo(app: App, selector: string): void {
  app.uncover();
  focusOn(selector);
}

async function answer(app: App): Promise<void> {
  const waiting = app.roster.sessions.find(({ state }) => state === "needs_you");
  if (waiting && !app.feed?.transcript.pending.length) await app.open(waiting.id);
  goTo(app, ".request");
}

const SHORTCUTS: Shortcut[] = [
  { code: "KeyN", meaning: "Start a new session", run: (app) => app.begin() },
  { code: "KeyK", meaning: { en: "Search sessions", zh: "搜索会话" }, run: search },
  { code: "KeyA", meaning: { en: "Go to what needs you", zh: "转到等你处理的事项" }, run: answer },
  { code: "KeyI", meaning: { en: "Go to the message box", zh: "转到输入框" }, run: (app) => goTo(app, "#message") },
  {
    code: "KeyB",
    meaning: { en: "Show or hide the sidebar", zh: "显示或隐藏侧栏" },
    run: (app) => app.toggleSidebar(),
  },
  ...PANELS.map(({ name, title }, index) => ({
    code: `Digit${index + 1}`,
    meaning: title,
    run: (app: App) => app.showPanel(app.panel === name ? undefined : name),
  })),
];

export function keyTable(): string[][] {
  return [
    ["Enter", t("Send, or steer the running turn")],
    ["Alt+Enter", t({ en: "Queue a follow-up", zh: "排队追加消息" })],
    ["Shift+Enter", t("New line")],
    ["↑ ↓", t({ en: "What you sent earlier", zh: "之前发送的消息" })],
    ["Esc", t({ en: "Interrupt", zh: "中断" })],
    ...SHORTCUTS.map(({ code, meaning }) => [`Alt+${code.at(-1)}`, t(meaning)]),
  ];
}

/** On many Mac keyboards, Option with a digit is the only way to type # [ ] { } or |. */
function typesSymbol({ key }: KeyboardEvent): boolean {
  return /Mac|iPad/.test(navigator.userAgent) && /^[#@[\]{}|\\~]$/.test(key);
}

export function pressShortcut(app: App, event: KeyboardEvent): void {
  const isPlainAlt = event.altKey && !event.ctrlKey && !event.metaKey && !event.shiftKey;
  const shortcut = isPlainAlt && app.dialogs.open.length === 0 && SHORTCUTS.find(({ code }) => code === event.code);
  if (!shortcut || typesSymbol(event)) return;
  event.preventDefault();
  app.attempt(() => shortcut.run(app));
}
