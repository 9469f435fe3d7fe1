import { Feed } from "@tiller/runtime/presentation/feed";
import type { SlashContext } from "@tiller/runtime/presentation/front-end";
import { relayed } from "@tiller/runtime/presentation/relayed";
import { t } from "@tiller/runtime/presentation/words";
import type { SessionEvent } from "@tiller/runtime/protocol/events";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { mergeOptions } from "@tiller/runtime/session/options";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { createHttpClient, type HttpClient } from "../client.ts";
import { type Call, type Connection, call } from "../connection.ts";
import { Dialogs } from "./dialogs.ts";
import { focusOn } from "./focus.ts";
import { frontEndOf } from "./front-end.ts";
import { applyLook } from "./look.ts";
import { Roster } from "./roster.ts";
import { type Draft, keep, recall } from "./stored.ts";
import { Streams } from "./streams.ts";

const TOAST_MS = 6000;
const STATUS_EVENTS = ["turn_started", "result", "options_changed", "session_renamed", "approval_requested"];
// As in the styles: where the sidebar fills the window, and where a panel takes the conversation's place.
const NARROW = "(max-width: 760px)";
const CRAMPED = "(max-width: 1180px)";

/** The app's state. Whoever changes it calls `changed`, and the page is drawn again on the next frame. */
export class App {
  readonly streams = new Streams(() => this.changed());
  readonly dialogs = new Dialogs(() => this.changed());
  readonly roster = new Roster(this);
  readonly client: HttpClient;
  feed: Feed | undefined;
  draft: Draft = { text: "", files: [] };
  panel = matchMedia(NARROW).matches ? undefined : recall("panel");
  sidebar = !matchMedia(NARROW).matches && !recall("sidebarHidden");
  toast: { text: string; isError: boolean } | undefined;
  /** Grows when the conversation should jump to its end. */
  sent = 0;
  onChange: (() => void) | undefined;
  private readonly connection: Connection;
  private readonly heard = new Map<string, number>();
  /** What the next session begins with. */
  private options: RunOptions = {};
  /** Where the demo works, and the folder that it was begun from. */
  private demo: { cwd: string; from: string } | undefined;
  private openings = 0;
  private frame = 0;
  private toastTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(url: string, token: string) {
    this.connection = { url, token, fetch: this.streams.fetch };
    this.client = createHttpClient(this.connection);
    matchMedia(NARROW).onchange = ({ matches }) => {
      this.sidebar = !matches && !recall("sidebarHidden");
      this.changed();
    };
  }

  changed(): void {
    // A hidden tab gets no frames, and its title must still tell.
    const waiting = this.roster.sessions.filter(({ state }) => state === "needs_you").length;
    document.title = `${waiting ? `(${waiting}) ` : ""}${[this.feed?.status.title, "Tiller"].filter(Boolean).join(" · ")}`;
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.onChange?.();
    });
  }

  /** Runs work in the background, and shows its failure. */
  attempt(work: () => unknown): void {
    (async () => work())()
      .catch((error) => this.say(relayed(messageOf(error)), true))
      .finally(() => this.changed());
  }

  say(text: string, isError = false): void {
    clearTimeout(this.toastTimer);
    this.toast = text ? { text, isError } : undefined;
    if (text && !isError) this.toastTimer = setTimeout(() => this.say(""), TOAST_MS);
    this.changed();
  }

  /** For the routes that the typed client leaves out. */
  async ask<Reply>(path: string, init?: Call): Promise<Reply> {
    return (await call(this.connection, path, init)).json();
  }

  /** Changes whenever an event arrives whose type begins with one of these words. */
  lastHeard(...topics: string[]): number {
    return Math.max(...topics.map((topic) => this.heard.get(topic) ?? 0));
  }

  /** Where the user left off, unless that is not in `folder`. */
  async start(folder: string | undefined): Promise<void> {
    await this.roster.refresh();
    void this.roster.poll();
    const last = this.roster.sessions.find(({ id }) => id === recall("session"));
    if (last && [undefined, last.cwd, last.root].includes(folder)) await this.open(last.id);
    else await this.begin(folder);
  }

  async open(id: string): Promise<void> {
    const mine = ++this.openings;
    const feed = await Feed.open(this.client, id, {
      onEvent: (event) => this.hear(event),
      onItems: () => this.changed(),
      onConnection: (problem) => problem || this.attempt(() => this.feed?.refresh()),
    });
    if (mine !== this.openings) return feed.close();
    if (feed.id !== this.feed?.id) {
      this.heard.clear();
      this.draft = recall(`draft ${feed.id}`) ?? { text: "", files: [] };
    }
    if (this.feed) this.uncover();
    this.feed?.close();
    this.feed = feed;
    this.roster.unread.delete(feed.id);
    keep("session", feed.id);
    applyLook(feed.status.language);
    this.changed();
  }

  /** The server stores a session at once, so one that was never used serves again. */
  async begin(folder = this.isInDemo ? this.demo?.from : this.feed?.status.cwd): Promise<void> {
    const cwd = folder ?? (await this.client.info()).cwd;
    await this.roster.refresh();
    const blank = this.roster.sessions.find(({ id, turns }) => id === recall(`blank ${cwd}`) && turns === 0);
    const { id } = blank ?? (await this.client.request({ type: "create_session", cwd, ...this.options }));
    keep(`blank ${cwd}`, id);
    await Promise.all([this.open(id), this.roster.refresh()]);
  }

  async beginInWorktree(cwd: string): Promise<void> {
    await this.open((await this.client.request({ type: "create_session", cwd, worktree: true, ...this.options })).id);
  }

  get isInDemo(): boolean {
    return this.demo !== undefined && this.demo.cwd === this.feed?.status.root;
  }

  async watchDemo({ status }: Feed): Promise<void> {
    const from = (this.isInDemo && this.demo?.from) || status.cwd;
    const { id, prompt } = await this.ask<{ id: string; prompt: string }>("/v1/demo", { method: "POST" });
    this.demo = { cwd: (await this.client.send(id, { type: "status" })).root, from };
    await this.open(id);
    await this.client.send(id, { type: "prompt", prompt });
  }

  /** The list of sessions is all that tells of work in another process. */
  async catchUp(): Promise<void> {
    const { feed } = this;
    if (!feed || this.streams.paused) return;
    await feed.catchUp();
    const listed = this.roster.sessions.find(({ id }) => id === feed.id);
    if (listed && listed.updatedAt <= feed.status.updatedAt) return;
    await feed.refresh().catch((error) => {
      if (!(error instanceof TillerError && error.code === "not_found")) throw error;
      return this.leaveDeleted(feed);
    });
  }

  async configure(feed: Feed, options: RunOptions): Promise<void> {
    feed.status = await this.client.send(feed.id, { type: "configure", ...options });
    this.options = mergeOptions(this.options, { ...options, addDirs: undefined });
  }

  contextOf(feed: Feed): SlashContext {
    return { client: this.client, front: frontEndOf(this, feed), status: feed.status, transcript: feed.transcript };
  }

  async slash(name: string, argument = ""): Promise<void> {
    const { feed } = this;
    if (!feed) return;
    const { runSlash } = await import("@tiller/runtime/presentation/slash/table");
    await runSlash(this.contextOf(feed), name, argument);
    await Promise.all([this.feed?.refresh(), this.roster.refresh()]);
  }

  /** The session may have been left since the change was begun. */
  editDraft(session: string, change: (draft: Draft) => Partial<Draft>): void {
    const isOpen = session === this.feed?.id;
    const before = isOpen ? this.draft : (recall(`draft ${session}`) ?? { text: "", files: [] });
    const draft = { ...before, ...change(before) };
    if (isOpen) this.draft = draft;
    this.onChange?.();
    keep(`draft ${session}`, draft.text || draft.files.length > 0 ? draft : undefined);
  }

  showPanel(name: string | undefined): void {
    this.panel = name;
    keep("panel", name);
    if (matchMedia(NARROW).matches) this.sidebar = false;
    this.changed();
    focusOn(name ? ".panel h2" : "#message");
  }

  /** Closes whatever hides the conversation. */
  uncover(): void {
    if (matchMedia(NARROW).matches) this.sidebar = false;
    if (matchMedia(CRAMPED).matches) this.panel = undefined;
    keep("panel", this.panel);
    this.changed();
  }

  toggleSidebar(): void {
    this.sidebar = !this.sidebar;
    if (!matchMedia(NARROW).matches) keep("sidebarHidden", !this.sidebar);
    this.changed();
  }

  private async leaveDeleted(deleted: Feed): Promise<void> {
    if (deleted !== this.feed) return;
    const { text } = this.draft;
    await this.begin();
    keep(`draft ${deleted.id}`, undefined);
    frontEndOf(this, this.feed).draft(text);
    this.say(t({ en: "The session was deleted.", zh: "该会话已被删除。" }));
  }

  private hear(event: SessionEvent): void {
    if ("seq" in event) this.heard.set(event.type.split("_")[0] ?? "", event.seq);
    if (STATUS_EVENTS.includes(event.type))
      this.attempt(() => Promise.all([this.feed?.refresh(), this.roster.refresh()]));
    this.changed();
  }
}
