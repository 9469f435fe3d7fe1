import type { Host } from "@tiller/runtime/ports/host";
import { setLanguage } from "@tiller/runtime/presentation/words";
import type { Client } from "@tiller/runtime/protocol/client";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { TillerError } from "@tiller/runtime/support/errors";
import { App } from "./app.ts";
import { greet, openFirstSession } from "./arrival.ts";
import { restOptimiserFor } from "./optimiser.ts";

export interface Demo {
  cwd: string;
  prompt: string;
  options: RunOptions;
}

export interface TuiOptions {
  client: Client;
  /** Others may be watching, so a session goes on when this interface leaves it. */
  remote?: boolean;
  /** Where sessions begin, on the machine that runs the agent. */
  cwd: string;
  /** Tiller's folder on this machine, for the history and exports. */
  home: string;
  /** This machine, even when the agent runs on another. */
  host: Host;
  start: {
    prompt?: string | undefined;
    attachments: string[];
    /** A session's id, or `true` to pick one. */
    resume?: string | true | undefined;
    worktree: boolean;
    options: RunOptions;
  };
  prepareDemo?: () => Promise<Demo>;
}

export interface TuiEnding {
  code: number;
  /** The session that was open, if there is anything in it to resume. */
  session: string | undefined;
}

const SIGNAL_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 };
/** Long enough to draw what was typed while Tiller started, before the session's code loads. */
const FIRST_KEYS_MS = 4;

/** Runs the full-screen interface until the user leaves. However it ends, the terminal is put back first. */
export async function runTui(options: TuiOptions): Promise<TuiEnding> {
  const { stdin, stdout, env } = process;
  if (!stdin.isTTY || !stdout.isTTY || env.TERM === "dumb") {
    throw new TillerError("usage", 'The full-screen interface needs a terminal. Without one, use tiller -p "PROMPT".');
  }
  setLanguage(env.LC_ALL || env.LC_MESSAGES || env.LANG || "en");
  let app: App | undefined;
  const listeners: [event: string, listener: (reason: unknown) => void][] = [];
  try {
    const code = await new Promise<number>((resolve, reject) => {
      const started = new App(options, resolve);
      app = started;
      for (const [signal, exitCode] of Object.entries(SIGNAL_CODES)) {
        // While an editor has the terminal, Ctrl+C is meant for the editor.
        listeners.push([signal, () => (signal !== "SIGINT" || started.terminal.active) && resolve(exitCode)]);
      }
      listeners.push(["uncaughtException", reject], ["unhandledRejection", reject]);
      for (const listener of listeners) process.on(...listener);
      for (const event of ["end", "error"]) stdin.on(event, () => resolve(SIGNAL_CODES.SIGHUP));
      started.draw();
      setTimeout(() => {
        started.draw();
        openFirstSession(started).then(() => started.attempt(() => greet(started)), reject);
      }, FIRST_KEYS_MS);
    });
    const feed = app?.sessions.feed;
    const used = feed && (feed.status.turns > 0 || feed.transcript.workingSince !== undefined);
    return { code, session: used ? feed.id : undefined };
  } finally {
    app?.sessions.feed?.close();
    app?.terminal.close();
    restOptimiserFor(0);
    for (const listener of listeners) process.off(...listener);
  }
}
