import type { AvailableCommand } from "@agentclientprotocol/sdk";
import type { FrontEnd } from "@tiller/runtime/presentation/front-end";
import { listCommands } from "@tiller/runtime/presentation/slash/table";
import { t } from "@tiller/runtime/presentation/words";
import type { Client } from "@tiller/runtime/protocol/client";
import { TillerError } from "@tiller/runtime/support/errors";
import { randomId } from "@tiller/runtime/support/ids";
import { markdownOf, textContent } from "./content.ts";
import type { Editor } from "./editor.ts";
import { remark } from "./updates.ts";

/** The editor manages threads and the clipboard itself, and has no hidden field for a key and no live menu. */
const WITHHELD = [
  "new",
  "clear",
  "worktree",
  "sessions",
  "resume",
  "fork",
  "continue",
  "exit",
  "copy",
  "export",
  "apikey",
  "setup",
  "btw",
  "changes",
];

export async function commandsFor(client: Client, session: string): Promise<AvailableCommand[]> {
  return (await listCommands(client, session))
    .filter(({ name }) => !WITHHELD.includes(name))
    .map(({ name, summary, takes }) => ({ name, description: t(summary), input: takes ? { hint: takes } : null }));
}

/** A prompt such as "/etc/hosts is wrong" is no command. A withheld one must not reach the model: it may hold a key. */
export async function isCommand(client: Client, session: string, typed: string): Promise<boolean> {
  const name = typed.toLowerCase();
  if (WITHHELD.includes(name)) throw new TillerError("usage", `An editor cannot run /${name}. Use the terminal app.`);
  return (await listCommands(client, session)).some((command) => command.name.toLowerCase() === name);
}

function unavailable(): never {
  throw new TillerError("usage", "An editor cannot do that. Give the command its argument, or use the terminal app.");
}

export function frontEndFor(editor: Editor, client: Client, session: string): FrontEnd {
  return {
    say: (text) => editor.show(text ? remark(text) : []),
    draft: (text) => editor.show(remark(text)),
    show: async (title, ...body) => editor.show(remark(`**${title}**`, ...body.map(markdownOf))),
    choose({ title, body = [], choices }) {
      const content = body.map((part) => textContent(markdownOf(part)));
      return editor.choose({ toolCallId: randomId(6), title, kind: "other", content }, [
        ...choices.map(({ label, value }, index) => ({
          name: label,
          kind: "allow_once" as const,
          value: { value, index },
        })),
        { name: "Close", kind: "reject_once", value: undefined },
      ]);
    },
    async configure(options) {
      await client.send(session, { type: "configure", ...options });
    },
    keys: () => [],
    ask: unavailable,
    copy: unavailable,
    save: unavailable,
    open: unavailable,
    openWorktree: unavailable,
    exit: unavailable,
  };
}
