import { STATE_NAMES } from "@tiller/runtime/presentation/format";
import { inChinese, t } from "@tiller/runtime/presentation/words";
import type { Client } from "@tiller/runtime/protocol/client";
import type { SessionEvent } from "@tiller/runtime/protocol/events";
import { messageOf } from "@tiller/runtime/support/errors";
import { SPINNER_MS } from "./chrome.ts";
import { Composer } from "./composer/composer.ts";
import { Keyboard } from "./keyboard.ts";
import { layOut } from "./layout.ts";
import { restOptimiserFor } from "./optimiser.ts";
import { Attention } from "./panels/attention.ts";
import type { Panel } from "./panels/panel.ts";
import { Pointer } from "./pointer.ts";
import type { TuiOptions } from "./run.ts";
import { Sessions } from "./sessions.ts";
import type { Input } from "./terminal/input.ts";
import { Terminal } from "./terminal/terminal.ts";
import type { Search } from "./transcript/search.ts";
import type { Views } from "./views.ts";

/** Events are drawn at most this often; keys are drawn at once. */
const FRAME_MS = 47;
/** After a turn this long, the user may have looked away even if the window kept its focus. */
const LONG_TURN_MS = 30_000;
const CHANGES_STATUS = new Set<SessionEvent["type"]>([
  "request_finished",
  "model_routed",
  "history_compacted",
  "result",
  "session_renamed",
  "options_changed",
  "folder_changed",
]);

/** Steady, like `performance.now`, which costs a module load at start-up. */
const uptimeMs = (): number => process.uptime() * 1000;

/** The parts of the interface, and when it is drawn. */
export class App {
  readonly options: TuiOptions;
  readonly client: Client;
  readonly terminal: Terminal;
  readonly sessions: Sessions;
  readonly composer: Composer;
  readonly attention = new Attention();
  readonly pointer = new Pointer(this);
  readonly exit: (code: number) => void;
  views: Views | undefined;
  search: Search | undefined;
  /** Shown until the next key. */
  remark: { text: string; failed: boolean } | undefined;
  disconnection: string | undefined;
  private readonly keyboard = new Keyboard(this);
  private loadingViews: Promise<Views> | undefined;
  private windowFocused = true;
  private drawnAt = 0;
  private dueAt = Infinity;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: TuiOptions, exit: (code: number) => void) {
    const { client } = options;
    this.options = options;
    this.client = client;
    this.exit = exit;
    this.sessions = new Sessions(options, {
      onEvent: (event) => this.onEvent(event),
      onItems: (items) => {
        this.pointer.deselect();
        this.views?.viewport.rebase(items);
      },
      onConnection: (problem) => {
        this.disconnection = problem;
        this.redraw();
      },
    });
    this.composer = new Composer(options, {
      files: async () => (await client.send((await this.sessions.current()).id, { type: "files" })).paths,
      commands: async () =>
        (await import("@tiller/runtime/presentation/slash/table")).listCommands(
          client,
          (await this.sessions.current()).id,
        ),
      attempt: (work) => this.attempt(work),
    });
    this.terminal = new Terminal(
      (input) => this.onInput(input),
      () => this.redraw(),
    );
  }

  /** A request that came unasked, once it has the keyboard. */
  get focusedPanel(): Panel | undefined {
    return this.attention.wait(this.composer.draft.text !== "") === 0 ? this.views?.dialogs.unasked : undefined;
  }

  say(text: string, failed = false): void {
    this.remark = text ? { text, failed } : undefined;
    this.redraw();
  }

  /** Runs work in the background. A failure is shown, and ends nothing. */
  attempt(work: () => Promise<unknown>): void {
    work().then(
      () => this.redraw(),
      (error: unknown) => this.report(error),
    );
  }

  act(work: (actions: typeof import("./actions.ts")) => Promise<unknown>): void {
    this.attempt(async () => work(await import("./actions.ts")));
  }

  /** Takes the draft at once, so that what is typed next starts a new one. */
  submit(kind: "steer" | "prompt"): void {
    const { text, whole, images } = this.composer.draft;
    if (!text.trim()) return;
    this.composer.clear();
    this.views?.viewport.follow();
    this.attempt(async () => (await import("./submit.ts")).submit(this, kind, { text, whole, images }));
  }

  loadViews(): Promise<Views> {
    this.loadingViews ??= import("./views.ts").then(({ createViews }) => (this.views = createViews(this)));
    return this.loadingViews;
  }

  /** `restMs` is how long after the last frame this one may come. */
  redraw(restMs = 0): void {
    const dueAt = this.drawnAt + restMs;
    if (dueAt >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => this.draw(), Math.max(0, Math.ceil(dueAt - uptimeMs())));
  }

  draw(): void {
    clearTimeout(this.timer);
    this.dueAt = Infinity;
    if (!this.terminal.active) return;
    this.drawnAt = uptimeMs();
    const { views, attention, sessions } = this;
    const { feed } = sessions;
    if (!views && feed?.transcript.items.length) this.attempt(() => this.loadViews());
    if (!views?.viewport.top && !this.search && !this.pointer.selection) feed?.trim();
    views?.dialogs.follow(feed?.transcript.pending[0]);
    attention.notice(views?.dialogs.modal || this.search ? undefined : views?.dialogs.unasked);
    const wait = attention.wait(this.composer.draft.text !== "");

    const layout = layOut(this);
    this.pointer.placed = layout.placed;
    const state = feed?.transcript.pending.length ? "needs_you" : feed?.transcript.workingSince ? "working" : undefined;
    this.terminal.setTitle(`${state ? `${t(STATE_NAMES[state])} · ` : ""}${feed?.status.title || "Tiller"}`);
    this.terminal.draw(layout);

    if (feed?.canLoadEarlier && views?.viewport.atStart) this.attempt(() => feed.loadEarlier("more"));
    if (state === "working") this.redraw(SPINNER_MS);
    if (wait > 0 && wait < Infinity) this.redraw(wait);
  }

  private async report(error: unknown): Promise<void> {
    const message = messageOf(error);
    this.say(inChinese() ? (await import("@tiller/runtime/presentation/relayed")).relayed(message) : message, true);
  }

  private onInput(input: Input): void {
    if (input.type === "focus") this.windowFocused = input.focused;
    else if (input.type === "mouse") this.pointer.handle(input);
    else {
      this.remark = undefined;
      this.pointer.deselect();
      this.keyboard.handle(input);
    }
    this.redraw();
  }

  private onEvent(event: SessionEvent): void {
    const { feed } = this.sessions;
    restOptimiserFor(feed?.transcript.drafts.at(-1)?.text.length ?? 0);
    if (feed && CHANGES_STATUS.has(event.type)) {
      feed.refresh().then(
        () => this.redraw(FRAME_MS),
        (error: unknown) => this.report(error),
      );
    }
    if (event.type === "approval_requested" || event.type === "question_asked") this.terminal.notify(t("Needs you"));
    if (
      event.type === "result" &&
      event.status !== "interrupted" &&
      (!this.windowFocused || event.durationMs > LONG_TURN_MS)
    ) {
      this.terminal.notify(t(STATE_NAMES[event.status]));
    }
    this.redraw(FRAME_MS);
  }
}
