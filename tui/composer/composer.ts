import { t } from "@tiller/runtime/presentation/words";
import type { Installation } from "@tiller/runtime/session/session";
import type { Input } from "../terminal/input.ts";
import type { Frame } from "../terminal/terminal.ts";
import { rule, span } from "../text/row.ts";
import { theme } from "../text/theme.ts";
import { Completion, type CompletionSources } from "./completion.ts";
import { Draft } from "./draft.ts";
import { type Field, fieldRows } from "./field.ts";

const NEW_LINE_KEYS = ["ctrl+j", "shift+enter", "alt+enter"];
const VERTICAL: Record<string, 1 | -1> = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1 };

/** Where the user writes: the draft, its menu and the way back through history. */
export class Composer {
  readonly draft = new Draft();
  readonly completion: Completion;
  private readonly sources: CompletionSources;
  private readonly installation: Installation;
  private width = 80;
  /** While history is browsed: the unsent draft, then the entries. */
  private recalled: { entries: Promise<string[]>; index: number } | undefined;

  constructor(installation: Installation, sources: CompletionSources) {
    this.installation = installation;
    this.sources = sources;
    this.completion = new Completion(this.draft, sources);
  }

  handle(input: Input): void {
    const { draft } = this;
    const key = input.type === "key" ? input.name : "";
    const step = VERTICAL[key];
    if (step) {
      if (!this.field(1).moveVertically(step)) this.sources.attempt(() => this.recall(-step));
      return;
    }
    const before = draft.text;
    if (input.type === "paste") draft.paste(input.text, input.unmarked);
    else if (NEW_LINE_KEYS.includes(key)) draft.insert("\n");
    else draft.handle(input);
    if (draft.text !== before) this.recalled = undefined;
  }

  clear(): void {
    this.draft.set("");
    this.recalled = undefined;
  }

  /** Puts text back ahead of whatever has been typed since. */
  putBack(text: string): void {
    this.draft.set(this.draft.text ? `${text}\n${this.draft.text}` : text);
    this.completion.dismiss();
  }

  async history(): Promise<string[]> {
    return (await import("./history.ts")).readHistory(this.installation);
  }

  layout(width: number, height: number, working: boolean): Frame {
    this.width = width;
    const field = this.field(
      height,
      t(working ? "Enter steers now · Tab queues for later" : "Describe a task · / commands · @ files · ! shell"),
    );
    const border = { spans: [rule(width, this.isShell ? theme.warning : theme.muted)] };
    return { rows: [border, ...field.rows, border], cursor: { x: field.cursor.x, y: field.cursor.y + 1 } };
  }

  private get isShell(): boolean {
    return this.draft.text.startsWith("!");
  }

  private field(height: number, placeholder = ""): Field {
    const mark = span("› ", (this.isShell ? theme.warning : theme.accent) | theme.bold);
    return fieldRows(this.draft, { mark, width: this.width, height, placeholder, parts: this.draft.parts() });
  }

  private async recall(step: number): Promise<void> {
    if (!this.recalled && step < 0) return;
    const unsent = this.draft.text;
    this.recalled ??= { entries: this.history().then((entries) => [unsent, ...entries]), index: 0 };
    const { recalled } = this;
    const text = (await recalled.entries)[recalled.index + step];
    if (text === undefined || this.recalled !== recalled) return;
    recalled.index += step;
    this.draft.set(text);
    if (step > 0) this.draft.cursor = text.includes("\n") ? 0 : text.length;
    this.completion.dismiss();
  }
}
