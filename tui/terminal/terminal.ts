/// <reference path="./blessed.d.ts" />
import { EventEmitter } from "node:events";
import { harmless } from "@tiller/runtime/support/text";
import Screen from "blessed/lib/widgets/screen.js";
import { BLANK, type Row, type Span } from "../text/row.ts";
import { attributeOf, theme } from "../text/theme.ts";
import { characters, characterWidth, isNarrow } from "../text/width.ts";
import { type Input, InputDecoder } from "./input.ts";

type Mode = [on: string, off: string];

const privateMode = (number: number): Mode => [`\x1b[?${number}h`, `\x1b[?${number}l`];

const MODES: Mode[] = [
  ["\x1b[22;0t", "\x1b[23;0t"], // The window title is saved and put back.
  privateMode(2004), // Pastes are marked.
  privateMode(1004), // Focus is reported.
  ["\x1b[>4;1m", "\x1b[>4m"], // Shift+Enter differs from Enter, the xterm way
  ["\x1b[>1u", "\x1b[<u"], // and the kitty way.
];
const MOUSE_MODES = [1000, 1002, 1006].map(privateMode);
const [BEGIN_FRAME, END_FRAME] = privateMode(2026);

export interface Point {
  x: number;
  y: number;
}

export interface Frame {
  rows: Row[];
  cursor?: Point | undefined;
}

/** The screen, through blessed, with the terminal's modes and its input. */
export class Terminal {
  mouseCaptured = true;
  /** False while another program has the terminal. */
  active = false;
  private unwritten = "";
  private title = "";
  private shown: Row[] = [];
  private readonly screen: Screen;
  private readonly onData: (data: string) => void;
  private readonly onStop: () => void;
  /** blessed writes here, so that a frame reaches the terminal in one piece. */
  private readonly output = Object.assign(new EventEmitter(), {
    isTTY: true,
    writable: true,
    ...windowSize(),
    write: (text: string): void => {
      this.unwritten += text;
    },
  });

  constructor(onInput: (input: Input) => void, redraw: () => void) {
    const decoder = new InputDecoder(onInput);
    this.onData = (data) => decoder.feed(data);
    this.onStop = () => void this.suspend().then(redraw);
    process.stdout.on("resize", () => {
      if (this.active) this.repaint();
      redraw();
    });
    // blessed cannot read marked pastes, modified keys or batched mouse reports, so it gets no input.
    this.screen = new Screen({ input: new EventEmitter(), output: this.output, terminal: "xterm-256color" });
    process.stdin.setEncoding("utf8");
    process.prependListener("exit", this.close);
    this.enter();
  }

  get width(): number {
    return this.output.columns;
  }

  get height(): number {
    return this.output.rows;
  }

  draw({ rows, cursor }: Frame): void {
    if (!this.active) return;
    const { screen } = this;
    for (const [y, line] of screen.lines.entries()) {
      const [row = BLANK, old = BLANK] = [rows[y], this.shown[y]];
      if (!sameSpans(row.gutter, old.gutter) || !sameSpans(row.spans, old.spans)) paint(line, row);
    }
    this.shown = rows;
    this.unwritten = BEGIN_FRAME + this.unwritten;
    screen.program.hideCursor();
    screen.render();
    if (cursor) {
      screen.program.cup(cursor.y, cursor.x);
      screen.program.showCursor();
    }
    this.send(END_FRAME);
  }

  setTitle(title: string): void {
    if (title === this.title || !this.active) return;
    this.title = title;
    this.unwritten += `\x1b]2;${withinSequence(title)}\x07`;
  }

  /** Rings the bell, and raises a desktop notification in terminals that have them. */
  notify(text: string): void {
    if (this.active) this.send(`\x1b]9;Tiller: ${withinSequence(text)}\x07\x07`);
  }

  copy(text: string): void {
    this.send(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  }

  captureMouse(captured: boolean): void {
    this.mouseCaptured = captured;
    this.send(captured ? switchOn(MOUSE_MODES) : switchOff(MOUSE_MODES));
  }

  /** Gives the terminal, as it was found, to an editor or the shell. */
  async lend<Value>(work: () => Promise<Value>): Promise<Value> {
    this.leave();
    try {
      return await work();
    } finally {
      this.enter();
      this.repaint();
    }
  }

  /** The whole process group stops here, as it would have for the terminal's own Ctrl+Z, until the shell wakes it. */
  suspend(): Promise<void> {
    return this.lend(async () => {
      // Windows has no job control.
      if (process.platform === "win32") return;
      process.kill(0, "SIGTSTP");
      // A stopped job is not told when the window changes size.
      process.kill(process.pid, "SIGWINCH");
    });
  }

  /** Measures the window, and has the next frame drawn from nothing. */
  repaint(): void {
    Object.assign(this.output, windowSize()).emit("resize");
    this.shown = [];
  }

  readonly close = (): void => {
    this.leave();
    this.screen.destroy();
    process.off("exit", this.close);
  };

  private enter(): void {
    this.active = true;
    this.shown = [];
    this.title = "";
    process.stdin.setRawMode(true);
    process.stdin.on("data", this.onData).resume();
    process.on("SIGTSTP", this.onStop);
    this.screen.enter();
    this.send(switchOn(this.modes()));
  }

  private leave(): void {
    if (!this.active) return;
    this.active = false;
    this.unwritten += switchOff(this.modes());
    this.screen.leave();
    this.send("");
    process.off("SIGTSTP", this.onStop);
    process.stdin.off("data", this.onData).pause();
    process.stdin.setRawMode(false);
  }

  private modes(): Mode[] {
    return this.mouseCaptured ? [...MODES, ...MOUSE_MODES] : MODES;
  }

  private send(text: string): void {
    this.screen.program.flush();
    process.stdout.write(this.unwritten + text);
    this.unwritten = "";
  }
}

function windowSize(): { columns: number; rows: number } {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

function switchOn(modes: Mode[]): string {
  return modes.map(([on]) => on).join("");
}

function switchOff(modes: Mode[]): string {
  return modes.reduce((text, [, off]) => off + text, "");
}

function sameSpans(a: Span[] = [], b: Span[] = []): boolean {
  return a.length === b.length && a.every(({ text, style }, at) => text === b[at]?.text && style === b[at]?.style);
}

function withinSequence(text: string): string {
  return harmless(text).replace(/\s+/g, " ").slice(0, 200);
}

/** A wide character's second cell holds no text, so blessed prints nothing there. */
function paint(line: Screen["lines"][number], row: Row): void {
  let x = 0;
  const put = (attribute: number, character: string): void => {
    const cell = line[x++];
    if (!cell) return;
    cell[0] = attribute;
    cell[1] = character;
  };
  const write = ({ text, style }: Span): void => {
    const attribute = attributeOf(style);
    if (isNarrow(text)) {
      for (let at = 0; at < text.length; at++) put(attribute, text.charAt(at));
      return;
    }
    for (const character of characters(text)) {
      const width = characterWidth(character);
      const blank = character < " " || x + width > line.length;
      // Terminals disagree about the width of joined emoji, so the column after one is stated.
      const second = character.length > 1 ? `\x1b[${x + 3}G` : "";
      for (let cell = 0; cell < width; cell++) put(attribute, blank ? " " : cell === 0 ? character : second);
    }
  };
  row.gutter?.forEach(write);
  row.spans.forEach(write);
  const filled = Math.min(x, line.length);
  line.reach = Math.max(filled, line.filled ?? 0);
  line.filled = filled;
  for (const plain = attributeOf(theme.plain); x < line.reach; ) put(plain, " ");
  line.dirty = true;
}
