import type { StopReason } from "@agentclientprotocol/sdk";
import { runSlash } from "@tiller/runtime/presentation/slash/table";
import { Transcript } from "@tiller/runtime/presentation/transcript";
import type { Client } from "@tiller/runtime/protocol/client";
import type { EventOf, SessionEvent } from "@tiller/runtime/protocol/events";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import type { Words } from "@tiller/runtime/protocol/turns";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import type { Editor } from "./editor.ts";
import { askApproval, askQuestion } from "./requests.ts";
import { settingsOf } from "./settings.ts";
import { commandsFor, frontEndFor, isCommand } from "./slash.ts";
import { remark, updatesFor, usageOf } from "./updates.ts";

type Ending = Pick<EventOf<"result">, "status" | "reason">;

const STOP_REASONS: Partial<Record<Ending["status"], StopReason>> = {
  interrupted: "cancelled",
  limit: "max_turn_requests",
};

/** One Tiller session, shown in an editor. */
export class Thread {
  readonly #client: Client;
  readonly #id: string;
  readonly #editor: Editor;
  readonly #transcript = new Transcript();
  #cwd = "";
  #cancelled = false;
  #replied = false;
  #onEnding: ((ending: Ending) => void) | undefined;
  #unsubscribe: (() => void) | undefined;

  constructor(client: Client, id: string, editor: Editor) {
    this.#client = client;
    this.#id = id;
    this.#editor = editor;
  }

  /** Replays the events after `after`, and follows from there. */
  async open(after: number): Promise<ReturnType<typeof settingsOf>> {
    const status = await this.#client.send(this.#id, { type: "status" });
    this.#cwd = status.cwd;
    const onEvent = (event: SessionEvent): void => this.#hear(event, "seq" in event && event.seq <= status.lastSeq);
    this.#unsubscribe = await this.#client.subscribe(this.#id, { after, onEvent });
    await this.#editor.flush();
    // An editor drops updates for a session that it has not been told of yet.
    setTimeout(() => void this.#reported(this.#announce()));
    return settingsOf(status);
  }

  async prompt(words: Words): Promise<StopReason> {
    if (this.#onEnding) throw new TillerError("busy", "A turn is running. Cancel it or wait.");
    this.#cancelled = false;
    const ended = new Promise<Ending>((resolve) => {
      this.#onEnding = resolve;
    });
    try {
      const started = await this.#submit(words);
      if (this.#cancelled) await this.cancel();
      const { status, reason }: Ending = started ? await ended : { status: "done" };
      // A session that was closed under its turn has nothing to announce.
      if (started && status !== "interrupted" && status !== "failed") await this.#reported(this.#announce());
      if (status === "failed") throw new TillerError("failed", reason ?? "The turn failed.");
      return this.#cancelled ? "cancelled" : (STOP_REASONS[status] ?? "end_turn");
    } catch (error) {
      if (!this.#cancelled) throw error;
      // The protocol wants this answer after a cancel, whatever else went wrong.
      this.#editor.show(remark(messageOf(error)));
      return "cancelled";
    } finally {
      this.#onEnding = undefined;
      await this.#editor.flush();
    }
  }

  async cancel(): Promise<void> {
    this.#cancelled = true;
    await this.#client.send(this.#id, { type: "interrupt" });
  }

  /** Editors show modes and config options side by side, so a change to either is told as both. */
  async configure(options: RunOptions): Promise<ReturnType<typeof settingsOf>> {
    const status = await this.#client.send(this.#id, { type: "configure", ...options });
    await this.#announce();
    return settingsOf(status);
  }

  stopFollowing(): void {
    this.#unsubscribe?.();
  }

  /** Resolves to whether a turn began. */
  async #submit(words: Words): Promise<boolean> {
    const [client, id] = [this.#client, this.#id];
    const [, name, argument = ""] = words.prompt.match(/^\/(\S+)\s*(.*)$/s) ?? [];
    if (!name || !(await isCommand(client, id, name))) {
      await client.send(id, { type: "prompt", ...words });
      return true;
    }
    if (words.images?.length) throw new TillerError("usage", "A command takes no image. Send the image in a message.");
    const status = await client.send(id, { type: "status" });
    await runSlash(
      { client, status, transcript: this.#transcript, front: frontEndFor(this.#editor, client, id) },
      name,
      argument.trim(),
    );
    await this.#reported(this.#announce());
    return (await client.send(id, { type: "status" })).turns > status.turns;
  }

  #hear(event: SessionEvent, replaying: boolean): void {
    this.#transcript.apply(event);
    if (event.type === "folder_changed" || event.type === "turn_started") this.#cwd = event.cwd;
    const updates = updatesFor(event, this.#cwd, replaying);
    // An editor joins chunks, so two replies with nothing between them would run together.
    this.#editor.show(
      this.#replied && updates[0]?.sessionUpdate === "agent_message_chunk" ? [...remark(), ...updates] : updates,
    );
    this.#replied =
      event.type === "assistant_message" || (this.#replied && updates.length === 0 && event.type !== "result");
    if (replaying) return;
    if (event.type === "approval_requested" || event.type === "question_asked")
      void this.#reported(this.#answer(event));
    if (event.type === "result") this.#onEnding?.(event);
    if (event.type === "turn_lost") this.#onEnding?.({ status: "failed", reason: event.reason });
  }

  async #answer(request: EventOf<"approval_requested" | "question_asked">): Promise<void> {
    const { id } = request;
    try {
      const command =
        request.type === "approval_requested"
          ? { type: "approve" as const, id, ...(await askApproval(this.#editor, request, this.#cwd)) }
          : { type: "answer" as const, id, answer: await askQuestion(this.#editor, request) };
      if (this.#transcript.pending.some((waiting) => waiting.id === id)) await this.#client.send(this.#id, command);
    } catch (error) {
      // Nobody else can answer, so the turn would wait for ever.
      await this.cancel();
      throw error;
    }
  }

  /** A command or a turn can change the mode, or bring commands: trust, a reload, an MCP server's prompts. */
  async #announce(): Promise<void> {
    const status = await this.#client.send(this.#id, { type: "status" });
    const { modes, configOptions } = settingsOf(status);
    this.#editor.show([
      { sessionUpdate: "available_commands_update", availableCommands: await commandsFor(this.#client, this.#id) },
      { sessionUpdate: "current_mode_update", currentModeId: modes.currentModeId },
      { sessionUpdate: "config_option_update", configOptions },
      ...usageOf(status),
    ]);
  }

  #reported(work: Promise<void>): Promise<void> {
    return work.catch((error) => this.#editor.show(remark(messageOf(error))));
  }
}
