import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "@tiller/runtime/support/text";
import { endFamily, footprint, type Launch } from "./processes.ts";

const WAIT_LIMIT_MS = 120_000;

/** A 120 by 40 terminal in a tmux server of its own. Control mode lets it be polled without starting a process. */
export class Terminal {
  readonly #client: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncIterator<string>;
  #server = 0;
  #pane = 0;

  constructor({ cwd, env }: Launch) {
    const socket = `${env.TMPDIR}/tmux-${Date.now()}`;
    this.#client = spawn("tmux", ["-C", "-u", "-f", "/dev/null", "-S", socket, "new-session", "cat"], { cwd, env });
    this.#lines = createInterface({ input: this.#client.stdout })[Symbol.asyncIterator]();
  }

  /** Resolves to the moment at which the program was let go. */
  async start({ argv, env }: Launch): Promise<number> {
    await once(this.#client, "spawn");
    // A command sent before the session exists is refused.
    let line = await this.#lines.next();
    while (!line.done && !line.value.startsWith("%session-changed")) line = await this.#lines.next();
    await this.#ask("refresh-client -C 120x40 -f no-output");
    // With colours set, tmux answers a program that asks for them.
    for (const option of [
      "remain-on-exit on",
      "default-terminal tmux-256color",
      "window-style 'fg=#eeeeee,bg=#111111'",
    ])
      await this.#ask(`set -g ${option}`);
    // Echo is off, so what is typed shows only once the program draws it.
    const gate = `${env.TMPDIR}/gate.sh`;
    writeFileSync(gate, `stty -echo; echo gate; read _; clear; exec ${argv.map(quote).join(" ")}`);
    await this.#ask(`respawn-pane -k sh ${quote(gate)}`);
    await this.until((screen) => screen.includes("gate"));
    [this.#server = 0, this.#pane = 0] = (await this.#ask("display -p '#{pid} #{pane_pid}'")).split(" ").map(Number);
    const startedAt = performance.now();
    await this.press("Enter");
    return startedAt;
  }

  async until(test: (screen: string) => boolean | Promise<boolean>, everyMs = 20): Promise<void> {
    const deadline = performance.now() + WAIT_LIMIT_MS;
    for (;;) {
      const screen = await this.#ask("capture-pane -p");
      if (await test(screen)) return;
      if (performance.now() > deadline || screen.includes("Pane is dead"))
        throw new Error(`it got stuck at:\n${screen.trim()}`);
      await sleep(everyMs);
    }
  }

  async type(words: string): Promise<void> {
    await this.#ask(`send-keys -l ${quote(words)}`);
  }

  async press(key: string): Promise<void> {
    await this.#ask(`send-keys ${key}`);
  }

  get pid(): number {
    return this.#pane;
  }

  footprint(): ReturnType<typeof footprint> {
    return footprint(this.#pane, [this.#server]);
  }

  async close(): Promise<void> {
    if (this.#pane) endFamily(this.#pane, [this.#server]);
    if (this.#client.exitCode !== null || !this.#client.pid) return;
    this.#client.stdin.write("kill-server\n");
    await once(this.#client, "exit");
  }

  /** An answer stands between %begin and %end, whose last field is 1 when this client asked. */
  async #ask(command: string): Promise<string> {
    this.#client.stdin.write(`${command}\n`);
    let answer: string[] = [];
    for (let line = await this.#lines.next(); !line.done; line = await this.#lines.next()) {
      const [, mark, ours] = /^%(begin|end|error) \d+ \d+ (\d)$/.exec(line.value) ?? [];
      if (mark === "error") throw new Error(`tmux refused "${command}": ${answer.join(" ")}`);
      if (mark === "end" && ours === "1") return answer.join("\n");
      if (mark) answer = [];
      else answer.push(line.value);
    }
    throw new Error("tmux ended early");
  }
}
