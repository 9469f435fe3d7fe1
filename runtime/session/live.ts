import { type LoadedConfig, loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import type { Host } from "../ports/host.ts";
import type { Fact, PassingEvent, SessionEvent, StoredEvent } from "../protocol/events.ts";
import type { RunOptions } from "../protocol/options.ts";
import { TillerError } from "../support/errors.ts";
import { absolutePath } from "../support/paths.ts";
import { logPath, sessionDirectory } from "./locations.ts";
import { lastingOptions, mergeOptions } from "./options.ts";
import type { Outline } from "./outline.ts";
import type { Fold, Installation, Session, Workspace } from "./session.ts";
import { sessionState } from "./state.ts";
import { existingFolder } from "./workspace.ts";
import type { LogWriter } from "./writer.ts";

/** A new session that has seen only these is not worth a folder yet. */
const PRELIMINARY = new Set<Fact["type"]>(["session_started", "options_changed", "folder_changed", "notice"]);

export interface SessionParts {
  installation: Installation;
  id: string;
  events: StoredEvent[];
  /** How many of the events are only in outline, and how many of those the outline's file holds. */
  outline?: Outline;
  /** Undefined for a session that is only being read. Unclaimed for one that is not stored yet. */
  writer: LogWriter | undefined;
  deliver(event: SessionEvent): void;
}

interface Settings {
  options: RunOptions;
  loaded: LoadedConfig;
  workspace: Workspace;
}

/** A session in memory: its events, the folds over them and the services that work on it. */
export class LiveSession implements Session {
  readonly id: string;
  readonly host: Host;
  readonly home: string;
  readonly directory: string;
  readonly openedAtSeq: number;
  readonly #parts: SessionParts;
  readonly #outline: Outline;
  readonly #views = new Map<Fold<unknown>, { state: unknown; applied: number }>();
  readonly #services = new Map<unknown, unknown>();
  readonly #cleanUps: (() => Promise<void>)[] = [];
  #settings: Settings | undefined;
  #lastWrite: Promise<void> = Promise.resolve();
  #closed = false;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#outline = parts.outline ?? { length: 0, saved: 0 };
    this.id = parts.id;
    this.host = parts.installation.host;
    this.home = parts.installation.home;
    this.directory = sessionDirectory(this.home, this.id);
    this.openedAtSeq = parts.events.at(-1)?.seq ?? 0;
  }

  get #events(): readonly StoredEvent[] {
    return this.#parts.events;
  }

  get stored(): boolean {
    return this.#parts.writer?.claimed ?? true;
  }

  get workspace(): Workspace {
    return this.#configured.workspace;
  }

  get options(): RunOptions {
    return this.#configured.options;
  }

  get loaded(): LoadedConfig {
    return this.#configured.loaded;
  }

  get config(): Config {
    return this.#configured.loaded.config;
  }

  get #configured(): Settings {
    if (!this.#settings) throw new Error("The session was used before it was configured.");
    return this.#settings;
  }

  record(fact: Fact): Promise<void> {
    return this.#inOrder(async (writer) => {
      if (!PRELIMINARY.has(fact.type)) await this.#store(writer);
      const event = { seq: (this.#events.at(-1)?.seq ?? 0) + 1, at: this.host.clock.now(), ...fact };
      if (writer.claimed) await writer.append([event]);
      this.#parts.events.push(event);
      this.#parts.deliver(event);
      if (!("history" in event && event.history)) return;
      const { saveOutline, shed } = await import("./outline.ts");
      shed(this.#parts.events, this.#outline);
      await saveOutline(this.host.files, this.directory, this.#events, this.#outline);
    });
  }

  /** Stores a new session before anything has happened in it. */
  store(): Promise<void> {
    return this.#inOrder((writer) => this.#store(writer));
  }

  publish(event: PassingEvent): void {
    this.#parts.deliver(event);
  }

  view<State>(fold: Fold<State>): State {
    let view = this.#views.get(fold);
    if (!view) {
      view = { state: fold.initial(), applied: 0 };
      this.#views.set(fold, view);
    }
    const state = view.state as State;
    for (const event of this.#events.slice(view.applied)) fold.apply(state, event);
    view.applied = this.#events.length;
    return state;
  }

  async replay(after: number, visit: (event: StoredEvent) => void): Promise<void> {
    for await (const events of this.portions(after)) for (const event of events) visit(event);
  }

  /** What `replay` visits, for a reader that may stop early or has to wait in between. */
  async *portions(after: number): AsyncGenerator<StoredEvent[]> {
    const whole = this.#events.slice(this.#outline.length);
    const outlined = this.#events[this.#outline.length - 1]?.seq ?? 0;
    if (after < outlined) {
      const { placeAfter, readLog } = await import("./log.ts");
      const [{ files }, path] = [this.host, logPath(this.home, this.id)];
      for await (const events of readLog(files, path, await placeAfter(files, path, after))) {
        yield events.filter(({ seq }) => seq > after && seq <= outlined);
      }
    }
    yield whole.filter(({ seq }) => seq > after);
  }

  service<Service>(create: (session: Session) => Service): Service {
    if (!this.#services.has(create)) this.#services.set(create, create(this));
    return this.#services.get(create) as Service;
  }

  onClose(cleanUp: () => Promise<void>): void {
    this.#cleanUps.push(cleanUp);
  }

  reloadConfig(): Promise<void> {
    return this.configure({});
  }

  /** Adds to the options in force and loads the config under them. */
  async configure(given: RunOptions): Promise<void> {
    const { host } = this;
    const { cwd, root, options: recorded } = this.view(sessionState);
    const addDirs = given.addDirs && (await Promise.all(given.addDirs.map((path) => existingFolder(host, path, cwd))));
    const options = mergeOptions(this.#settings?.options ?? recorded, { ...given, addDirs });
    const loaded = await loadConfig(this.#parts.installation, root, options, this.#settings?.loaded);
    if (loaded.problem && this.#settings && !this.loaded.problem && Object.keys(given).length > 0) throw loaded.problem;
    const linked = await Promise.all(
      loaded.config.add_dirs.map((path) => host.files.realPath(absolutePath(path, root, host.system.homeDirectory))),
    );
    const workspace = { cwd, root, linked };
    const unmoved = JSON.stringify(workspace) === JSON.stringify(this.#settings?.workspace);
    this.#settings = { options, loaded, workspace: unmoved ? this.workspace : workspace };
    const lasting = lastingOptions(options);
    if (this.#parts.writer && !loaded.problem && JSON.stringify(lasting) !== JSON.stringify(recorded)) {
      await this.record({ type: "options_changed", options: lasting });
    }
  }

  async close(): Promise<void> {
    const failures: unknown[] = [];
    for (let cleanUp = this.#cleanUps.pop(); cleanUp; cleanUp = this.#cleanUps.pop()) {
      await cleanUp().catch((error) => failures.push(error));
    }
    await Promise.allSettled([this.#lastWrite]);
    this.#closed = true;
    await this.#parts.writer?.release();
    if (failures.length > 0) throw failures[0];
  }

  #inOrder(write: (writer: LogWriter) => Promise<void>): Promise<void> {
    const next = (): Promise<void> => {
      const { writer } = this.#parts;
      if (!writer || this.#closed) throw new TillerError("conflict", `Session ${this.id} is not open for writing.`);
      return write(writer);
    };
    // A failed write has rejected for its own caller, and must not block the ones behind it.
    this.#lastWrite = this.#lastWrite.then(next, next);
    return this.#lastWrite;
  }

  async #store(writer: LogWriter): Promise<void> {
    if (writer.claimed) return;
    await writer.claim();
    try {
      await writer.append(this.#events);
    } catch (error) {
      // A log without its first records is no session, and the next attempt must start over.
      await writer.release();
      await this.host.files.remove(this.directory, { recursive: true });
      throw error;
    }
  }
}
