import type { Blob, Checkpoints, Pause } from "../ports/checkpoints.ts";
import { OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { trustedPath } from "../session/trusted-path.ts";
import { heldTooLong, LOCK_PATIENCE_MS, type Release, tryLock } from "../support/lock.ts";
import { decode, encode } from "../support/text.ts";
import { recoverChanges } from "./recover.ts";

export const MB = 1024 * 1024;

/** How long work may hold the thread: little in the background, more while a person or the model waits for it. */
const BACKGROUND_SLICE_MS = 1;
const AWAITED_SLICE_MS = 15;
const LOCK_RETRY_MS = 20;

/** One session's handle on the checkpoint store. */
export class Store {
  readonly session: Session;
  /** The name carries the version of everything in it. */
  readonly directory: string;
  /** Bytes that this session has added since garbage was last collected. */
  written = 0;
  /** Settles when the undo that is being written is done, so that a new turn does not write among it. */
  reversing: Promise<unknown> | undefined;
  /** Set when a failure, such as a full disk, has left the journal's last call or rewrite open. */
  leftOpen = false;
  /** When to look again at whether garbage is due for collection, however little was written. */
  nextCheck = 0;
  readonly #closing = new AbortController();
  readonly #background = new Set<Promise<unknown>>();
  #blobs: Promise<Checkpoints> | undefined;
  #used: number | undefined;
  #waiters = 0;

  constructor(session: Session) {
    this.session = session;
    this.directory = `${session.home}/checkpoints/v1`;
    session.onClose(async () => {
      this.#closing.abort();
      await Promise.allSettled(this.#background);
    });
  }

  get closed(): boolean {
    return this.#closing.signal.aborted;
  }

  get quota(): number {
    return this.session.config.checkpoints.quota_mb * MB;
  }

  blobs(): Promise<Checkpoints> {
    const { host } = this.session;
    this.#blobs ??= host.files
      .makeDirectory(`${this.directory}/activity`, OWNER_ONLY_FOLDER)
      .then(() => trustedPath(host, this.session.workspace))
      .then((path) => host.openCheckpoints({ directory: this.directory, path, signal: this.#closing.signal }));
    return this.#blobs;
  }

  async put(blobs: readonly Blob[], pause: Pause): Promise<void> {
    await this.charge(await (await this.blobs()).put(blobs, pause));
  }

  /** Every process adds what it writes to one tally, since measuring the store takes a walk over all of it. */
  async charge(bytes: number): Promise<void> {
    if (bytes <= 0) return;
    await this.session.host.files.append(`${this.directory}/usage`, encode(`${bytes}\n`));
    this.written += bytes;
    if (this.#used !== undefined) this.#used += bytes;
  }

  async resetUsage(bytes: number): Promise<void> {
    await this.session.host.files.write(`${this.directory}/usage`, encode(`${bytes}\n`));
    this.written = 0;
    this.#used = bytes;
  }

  /** Without `fresh`, what other processes have added lately is left out. */
  async used(fresh = false): Promise<number> {
    if (fresh || this.#used === undefined) {
      const tally = await this.session.host.files.read(`${this.directory}/usage`);
      const lines = tally ? decode(tally).split("\n") : [];
      this.#used = lines.reduce((sum, line) => sum + (Number(line) || 0), 0);
    }
    return this.#used;
  }

  /** Comes before anything new is noted in the journal, which would bury what was left open. */
  async catchUp(): Promise<void> {
    if (this.leftOpen) await recoverChanges(this.session);
    this.leftOpen = false;
  }

  /** Keeps out garbage collection, reversals and large snapshots, of every process. */
  async exclusively<T>(work: () => Promise<T>): Promise<T> {
    const release = await this.lock("lock", this.#closing.signal);
    return work().finally(release);
  }

  async lock(name: string, signal: AbortSignal): Promise<Release> {
    const { host } = this.session;
    const folder = `${this.directory}/${name}`;
    // Without leave to run programs, a holder that was killed cannot be told from one at work.
    const deadline = host.grants.run ? Infinity : host.clock.now() + LOCK_PATIENCE_MS;
    for (;;) {
      const release = await tryLock(host, folder, 0);
      if (release) return release;
      if (host.clock.now() > deadline) throw await heldTooLong(host, folder);
      await host.clock.sleep(1 + Math.random() * LOCK_RETRY_MS, signal);
    }
  }

  /** Long work calls this often. It stops the work when the session closes. */
  pacer(awaited = false): Pause {
    let since = performance.now();
    const rest = async (): Promise<void> => {
      await this.session.host.clock.sleep(0, this.#closing.signal);
      since = performance.now();
    };
    return () => {
      const slice = awaited || this.#waiters > 0 ? AWAITED_SLICE_MS : BACKGROUND_SLICE_MS;
      return performance.now() - since < slice ? undefined : rest();
    };
  }

  /** Lets work in the background, which this may have to wait for, run at full speed meanwhile. */
  async urgently<T>(work: () => Promise<T>): Promise<T> {
    this.#waiters++;
    try {
      return await work();
    } finally {
      this.#waiters--;
    }
  }

  /** Closing the session waits until the work has noticed, and so has let go of the lock. */
  watch<T>(work: Promise<T>): Promise<T> {
    this.#background.add(work);
    return work.finally(() => this.#background.delete(work));
  }
}

const createStore = (session: Session): Store => new Store(session);

export function storeOf(session: Session): Store {
  return session.service(createStore);
}
