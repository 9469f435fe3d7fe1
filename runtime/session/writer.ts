import type { StoredEvent } from "../protocol/events.ts";
import { codeOf, messageOf, TillerError } from "../support/errors.ts";
import { lockHolders, type Release, tryLock } from "../support/lock.ts";
import { encode } from "../support/text.ts";
import { logPath, writerLock } from "./locations.ts";
import type { Installation } from "./session.ts";

/** Long enough for two processes that claim a session at the same moment to settle on one. */
const CLAIM_PATIENCE_MS = 200;

/** The one writer of a session's log. */
export class LogWriter {
  /** Set when the file may end mid-line, so that the next record starts on its own. */
  torn = false;
  readonly #installation: Installation;
  readonly #id: string;
  #release: Release | undefined;

  constructor(installation: Installation, id: string) {
    this.#installation = installation;
    this.#id = id;
  }

  get claimed(): boolean {
    return this.#release !== undefined;
  }

  async claim(): Promise<void> {
    const { host, home } = this.#installation;
    const lock = writerLock(home, this.#id);
    this.#release = await tryLock(host, lock, CLAIM_PATIENCE_MS).catch((error) => this.#fail(error));
    if (this.#release) return;
    const holders = (await lockHolders(host, lock)).join(", ");
    const doubt = host.grants.run ? "" : `\nIf that process is gone, remove ${lock}.`;
    throw new TillerError(
      "busy",
      `Session ${this.#id} is open in another process (${holders}). Continue there, reach it with \`tiller attach URL\` ` +
        `if that is a server, or work on a copy: tiller session fork ${this.#id}${doubt}`,
    );
  }

  async append(events: readonly StoredEvent[]): Promise<void> {
    const { host, home } = this.#installation;
    const lines = events.map((event) => `${JSON.stringify(event)}\n`).join("");
    const bytes = encode(this.torn ? `\n${lines}` : lines);
    this.torn = true;
    try {
      await host.files.append(logPath(home, this.#id), bytes);
      this.torn = false;
    } catch (error) {
      // A record that lacks only its line break will be loaded, so it must count as written.
      if (!(await this.#endsWith(bytes.subarray(0, -1)))) this.#fail(error);
    }
  }

  async #endsWith(bytes: Uint8Array): Promise<boolean> {
    const { host, home } = this.#installation;
    const path = logPath(home, this.#id);
    const start = ((await host.files.info(path))?.size ?? 0) - bytes.length;
    const found = start < 0 ? undefined : await host.files.readRange(path, start, bytes.length);
    return found?.every((byte, at) => byte === bytes[at]) ?? false;
  }

  async release(): Promise<void> {
    await this.#release?.();
    this.#release = undefined;
  }

  #fail(cause: unknown): never {
    if (cause instanceof TillerError) throw cause;
    const remedy =
      codeOf(cause) === "ENOSPC" ? "Free some disk space" : "Make that folder writable, or set TILLER_HOME";
    const message = `Cannot store the session under ${this.#installation.home}: ${messageOf(cause)}. ${remedy}.`;
    throw new TillerError("failed", message, { cause });
  }
}
