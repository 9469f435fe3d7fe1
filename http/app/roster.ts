import { STATE_NAMES } from "@tiller/runtime/presentation/format";
import { t } from "@tiller/runtime/presentation/words";
import type { SessionSummary } from "@tiller/runtime/protocol/sessions";
import { messageOf } from "@tiller/runtime/support/errors";
import { HttpError } from "../errors.ts";
import type { App } from "./app.ts";
import { keep, recall } from "./stored.ts";

const POLL_MS = 1500;

export function titleOf({ title }: Pick<SessionSummary, "title">): string {
  return title || t({ en: "New session", zh: "新会话" });
}

/** A worktree's folder is named by an id alone, so it goes by its branch. */
export function folderName(path: string): string {
  const worktree = /\/worktrees\/([\da-f]{12})$/.exec(path)?.[1];
  if (worktree) return `tiller/${worktree}`;
  return path.split("/").findLast(Boolean) ?? path;
}

/** Asks once, when the first task is sent. After that it is in the settings. */
export async function offerNotifications(): Promise<void> {
  if (recall("askedToNotify") || globalThis.Notification?.permission !== "default") return;
  keep("askedToNotify", true);
  await Notification.requestPermission();
}

/** Every session's state. It is polled, so that any number of running sessions holds no connection open. */
export class Roster {
  sessions: SessionSummary[] = [];
  /** Those that finished out of sight. */
  readonly unread = new Set<string>();
  problem: string | undefined;
  private asked = 0;
  private readonly app: App;

  constructor(app: App) {
    this.app = app;
  }

  async refresh(): Promise<void> {
    const mine = ++this.asked;
    const { sessions } = await this.app.client.request({ type: "list_sessions" });
    if (mine !== this.asked) return;
    const aside = new Set(Object.values(recall("sideChats") ?? {}).map(({ id }) => id));
    const before = new Map(this.sessions.map(({ id, state }) => [id, state]));
    this.sessions = sessions.filter(({ id }) => !aside.has(id));
    for (const session of this.sessions) {
      const was = before.get(session.id);
      if (was && was !== session.state && session.state !== "working") this.announce(session);
    }
  }

  async poll(): Promise<never> {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      try {
        await this.refresh();
        this.problem = undefined;
        this.app.attempt(() => this.app.catchUp());
      } catch (error) {
        this.problem = messageOf(error);
        if (error instanceof HttpError && error.status === 401) location.reload();
      }
      this.app.changed();
    }
  }

  private announce(session: SessionSummary): void {
    const { id, state, root } = session;
    const isOpen = id === this.app.feed?.id;
    if (!isOpen) this.unread.add(id);
    if ((isOpen && document.hasFocus()) || globalThis.Notification?.permission !== "granted") return;
    const body = `${folderName(root)}: ${titleOf(session)}`;
    new Notification(t(STATE_NAMES[state]), { body, tag: id, icon: "app/icon.svg" }).onclick = () => {
      focus();
      this.app.attempt(() => this.app.open(id));
    };
  }
}
