import { relayed } from "@tiller/runtime/presentation/relayed";
import { t } from "@tiller/runtime/presentation/words";
import { messageOf } from "@tiller/runtime/support/errors";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { TerminalOutput } from "../../app-wire.ts";
import type { App } from "../app.ts";
import type { SessionProps } from "../hooks.ts";
import { pressShortcut } from "../keys.ts";
import { Action, Empty } from "./controls.tsx";

const THEME = { background: "#131517", foreground: "#dfe2e4", cursor: "#5cc8bd", selectionBackground: "#2c4a48" };

/** Resolves when the shell exits, or once `stop` aborts. */
async function connect(app: App, cwd: string, terminal: Terminal, stop: AbortSignal): Promise<void> {
  const post = (path: string, body: object): Promise<unknown> =>
    app.ask(path, { method: "POST", body: JSON.stringify({ cwd, ...body }) });
  const open = (): Promise<unknown> => post("/v1/terminal", { columns: terminal.cols, rows: terminal.rows });
  let unsent = "";
  let sending = false;
  // One request at a time, so that keys arrive in order.
  const flush = async (): Promise<void> => {
    sending = true;
    try {
      while (unsent) {
        const text = unsent;
        unsent = "";
        await post("/v1/terminal/input", { text });
      }
    } finally {
      sending = false;
    }
  };
  let replaying = false;
  await open();
  terminal.onResize(() => app.attempt(open));
  terminal.onData((text) => {
    // Old output may hold questions to the terminal, whose answers the shell would take for typing.
    if (replaying) return;
    unsent += text;
    if (!sending) app.attempt(flush);
  });
  for (let after = 0; !stop.aborted; ) {
    const signal = await app.streams.turn(stop);
    const query = new URLSearchParams({ cwd, after: String(after) });
    const output = await app.ask<TerminalOutput>(`/v1/terminal?${query}`, { signal }).catch((error) => {
      if (!signal.aborted) throw error;
    });
    if (!output) continue;
    replaying = after === 0 && output.text.includes("\n");
    await new Promise<void>((resolve) => terminal.write(output.text, resolve));
    replaying = false;
    if (output.ended) return;
    after = output.end;
  }
}

export function View({ app, feed }: SessionProps): VNode {
  const [page, setPage] = useState<Document | null>(null);
  const [ending, setEnding] = useState<string>();
  useEffect(() => {
    if (!page || ending) return;
    const fontFamily = getComputedStyle(document.body).getPropertyValue("--mono");
    const terminal = new Terminal({
      documentOverride: page,
      theme: THEME,
      fontFamily,
      fontSize: 13,
      lineHeight: 1.2,
      minimumContrastRatio: 4.5,
    });
    const fit = new FitAddon();
    const leaving = new AbortController();
    terminal.loadAddon(fit);
    terminal.open(page.body);
    // The shell takes Tab and Alt with a letter, so the panels' keys are the way out.
    terminal.attachCustomKeyEventHandler((event) => {
      if (event.type === "keydown" && event.code.startsWith("Digit")) pressShortcut(app, event);
      return !event.defaultPrevented;
    });
    fit.fit();
    terminal.focus();
    page.defaultView?.addEventListener("resize", () => fit.fit(), leaving);
    connect(app, feed.status.cwd, terminal, leaving.signal).then(
      () => leaving.signal.aborted || setEnding(t({ en: "The shell has exited.", zh: "Shell 已退出。" })),
      (error) => setEnding(relayed(messageOf(error))),
    );
    return () => {
      leaving.abort();
      terminal.dispose();
    };
  }, [page, ending]);

  if (ending) {
    const restart = (): void => {
      setPage(null);
      setEnding(undefined);
    };
    return (
      <div class="content centred">
        <Empty icon="terminal">{ending}</Empty>
        <Action app={app} label="Try again" run={restart} />
      </div>
    );
  }
  return (
    <>
      <iframe
        class="shell-page"
        title={t({ en: "Terminal", zh: "终端" })}
        src="app/terminal.html"
        onLoad={(event) => setPage(event.currentTarget.contentDocument)}
      />
      <small class="toolbar">
        {t({
          en: "Your own shell: no sandbox and no undo. Alt+4 leaves it running.",
          zh: "这是你自己的 Shell：没有沙箱，也无法撤销。按 Alt+4 离开，Shell 继续运行。",
        })}
      </small>
    </>
  );
}
