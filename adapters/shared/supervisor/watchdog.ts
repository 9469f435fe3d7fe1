import { encode, lineSplitter } from "@tiller/runtime/support/text";
import { quote } from "../shell/launcher-script.ts";
import { type Launched, type Launcher, SYSTEM_PATH } from "./launcher.ts";
import { WATCHDOG_SCRIPT } from "./watchdog-script.ts";

/** Each sweep reads the whole process table and adds to it, so hundreds at once would swamp the machine. */
const MAX_SWEEPS = 8;

/** Ends process trees, on request and when Tiller dies. One small shell, started on first use. */
export class Watchdog {
  readonly #launcher: Launcher;
  readonly #variable: string;
  readonly #live = new Set<number | string>();
  readonly #waiting = new Map<number, () => void>();
  readonly #unsent: string[] = [];
  readonly #wishes = new Set<string>();
  #sweeps = 0;
  #starting: Promise<void> | undefined;
  #shell: Launched | undefined;

  constructor(launcher: Launcher, variable: string) {
    this.#launcher = launcher;
    this.#variable = variable;
  }

  #start(): Promise<void> {
    this.#starting ??= this.#launch().catch((error: unknown) => {
      this.#starting = undefined;
      throw error;
    });
    return this.#starting;
  }

  /** Covers the moment between a child's start and the news of its id: its mark is enough to find it. */
  async guard(mark: string, launch: () => Promise<Launched>): Promise<Launched> {
    await this.#start();
    this.#live.add(mark);
    this.#sendLive();
    try {
      const launched = await launch();
      this.#live.add(launched.pid);
      return launched;
    } finally {
      this.forget(mark);
    }
  }

  /** For a child that is already running. It goes unwatched if no watchdog can start. */
  watch(pid: number): void {
    this.#live.add(pid);
    this.#sendLive();
    this.#start().catch(() => this.forget(pid));
  }

  afterDeath(prefix: string, argv: readonly string[]): void {
    const command = argv.map(quote).join(" ");
    const line = `after for file in ${quote(prefix)}*; do [ -e "$file" ] && ${command} "$file"; done\n`;
    if (!this.#wishes.has(line)) this.#shell?.write(encode(line));
    this.#wishes.add(line);
  }

  forget(child: number | string): void {
    if (this.#live.delete(child)) this.#sendLive();
  }

  /** Resolves once the tree is gone, or the watchdog is. */
  async sweep(verb: "end" | "check", pid: number, mark: string): Promise<void> {
    await this.#start();
    const shell = this.#shell;
    if (!shell) return;
    await new Promise<void>((resolve) => {
      this.#waiting.set(pid, resolve);
      shell.setIdle(false);
      this.#unsent.push(`${verb} ${pid} ${mark}\n`);
      this.#sendSweeps();
    });
  }

  #sendSweeps(): void {
    for (const line of this.#unsent.splice(0, MAX_SWEEPS - this.#sweeps)) {
      this.#sweeps++;
      this.#shell?.write(encode(line));
    }
  }

  #liveList(): string {
    return [...this.#live].join(" ");
  }

  #sendLive(): void {
    this.#shell?.write(encode(`live ${this.#liveList()}\n`));
  }

  #answer(pid: number): void {
    this.#waiting.get(pid)?.();
    this.#waiting.delete(pid);
    if (this.#waiting.size === 0) this.#shell?.setIdle(true);
  }

  async #launch(): Promise<void> {
    const linesIn = lineSplitter();
    const shell = await this.#launcher.launch({
      program: "/bin/sh",
      args: ["-c", `exec 2>/dev/null${WATCHDOG_SCRIPT}`, "tiller-watchdog", this.#variable, this.#liveList()],
      cwd: "/",
      env: { PATH: SYSTEM_PATH, LC_ALL: "C" },
      input: true,
      onStdout: (bytes) => {
        const lines = linesIn(bytes);
        this.#sweeps -= lines.length;
        this.#sendSweeps();
        for (const line of lines) this.#answer(Number(line));
      },
      onStderr: () => undefined,
    });
    shell.setIdle(true);
    this.#shell = shell;
    this.#sendLive();
    for (const line of this.#wishes) shell.write(encode(line));
    void shell.ended.then((code) => {
      this.#shell = this.#starting = undefined;
      this.#sweeps = this.#unsent.length = 0;
      for (const pid of this.#waiting.keys()) this.#answer(pid);
      // A command such as `pkill sh` hits it too.
      if (code > 128 && this.#live.size > 0) this.#start().catch(() => this.#live.clear());
    });
  }
}
