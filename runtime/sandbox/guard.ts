import { noteSecretFolder } from "../policy/redact.ts";
import type { Shell } from "../ports/shell.ts";
import type { Session } from "../session/session.ts";
import { rootsOf } from "../session/workspace.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { basename, dirname } from "../support/path-syntax.ts";
import { displayPath } from "../support/paths.ts";
import { serial } from "../support/serial.ts";
import { stampOf } from "../support/stamps.ts";
import { nameRecord, writeRecord } from "./guard-record.ts";
import { RepositoryFinder } from "./nested.ts";
import { disarmInstalled, type Original, restore } from "./original.ts";
import { isBare } from "./repository.ts";
import { type Saved, save } from "./saved.ts";

/**
 * Undoes what a backend cannot prevent: a hook or config file appearing where no mount could be put without leaving
 * a placeholder, and, with no mounts at all, changes to those that exist. Commands that overlap share one original, so
 * that none takes another's work for it. While any runs it is on disk too, in case Tiller is killed.
 */
export class Guard {
  readonly #session: Session;
  readonly #finder: RepositoryFinder;
  readonly #saved = new Map<string, Saved>();
  readonly #controls = new Set<string>();
  #nested: string[] = [];
  #hasWalked = false;
  /** Repositories that commands started, and so may remove, until someone else changes their stamp. */
  readonly #started = new Map<string, string>();
  #record: string | undefined;
  #commands = 0;
  /** The time in which commands have run since installed files were last searched. */
  #unsearched: { since: number; until: number } | undefined;
  readonly #inTurn = serial();

  constructor(session: Session) {
    this.#session = session;
    this.#finder = new RepositoryFinder(session, { onSecrets: (folder) => noteSecretFolder(session, folder) });
  }

  /** The working trees of the user's repositories beneath the workspace's folders. */
  nestedRepositories(): Promise<string[]> {
    return this.#inTurn(async () => {
      if (this.#commands === 0) await this.#findNested();
      return this.#nested;
    });
  }

  /** Resolves once the workspace has been walked at least once, which makes its dotenv and key files known. */
  walked(): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#hasWalked) await this.#findNested();
    });
  }

  /**
   * `exposed` are those of `controls` that lie where the command writes, and `enforced` says that those which exist
   * cannot be written. Each call is paired with one of `leave`.
   */
  enter(shell: Shell, controls: readonly string[], exposed: readonly string[], enforced: boolean): Promise<void> {
    const { files, clock } = this.#session.host;
    this.#commands++;
    this.#unsearched = { since: this.#unsearched?.since ?? clock.now(), until: Infinity };
    return this.#inTurn(async () => {
      for (const path of controls) this.#controls.add(path);
      for (const given of exposed) {
        const kind = (await unlessUnreachable(files.info(given)))?.kind;
        if (enforced && kind !== undefined && kind !== "link") continue;
        const path = `${await files.realPath(dirname(given))}/${basename(given)}`;
        if (!this.#saved.has(path)) this.#saved.set(path, await save(files, path));
      }
      this.#record ??= await nameRecord(this.#session, shell);
      await writeRecord(files, this.#record, { original: this.#original() });
    });
  }

  /** Resolves to a report, if anything had to be put back. */
  leave(): Promise<string | undefined> {
    return this.#inTurn(async () => {
      try {
        return await this.#restore();
      } finally {
        if (--this.#commands === 0) {
          if (this.#unsearched) this.#unsearched.until = this.#session.host.clock.now();
          this.#saved.clear();
          this.#controls.clear();
          if (this.#record) await this.#session.host.files.remove(this.#record);
        }
      }
    });
  }

  check(): Promise<string | undefined> {
    return this.#inTurn(async () => (this.#commands > 0 ? this.#restore() : undefined));
  }

  get hasUnsearched(): boolean {
    return this.#unsearched !== undefined && this.#finder.installed.length > 0;
  }

  /** No command waits for this. Resolves to a report, if anything had to be put back. */
  async searchInstalled(): Promise<string | undefined> {
    const session = this.#session;
    if (!this.#unsearched) return undefined;
    const now = session.host.clock.now();
    const original = this.#original();
    const search = { installed: this.#finder.installed, until: Math.min(this.#unsearched.until, now) };
    this.#unsearched = this.#commands > 0 ? { since: now, until: Infinity } : undefined;
    return disarmInstalled(session, original, search, (path) => displayPath(path, session.workspace));
  }

  /** Takes the present state for the original, after a change that a person approved. */
  accept(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#commands === 0 || !this.#record) return;
      const { files } = this.#session.host;
      for (const [path, before] of this.#saved) {
        if (!before && (await files.info(path))) this.#saved.delete(path);
        else this.#saved.set(path, await save(files, path));
      }
      await this.#findNested();
      await writeRecord(files, this.#record, { original: this.#original() });
    });
  }

  #original(): Original {
    const { directory, workspace } = this.#session;
    const [controls, saved] = [[...this.#controls], [...this.#saved]];
    const since = this.#unsearched?.since ?? 0;
    return { directory, folders: rootsOf(workspace), nested: this.#nested, controls, saved, since };
  }

  async #restore(): Promise<string | undefined> {
    const { host, workspace } = this.#session;
    const nameOf = (path: string): string => displayPath(path, workspace);
    const { report, started } = await restore(host.files, this.#original(), this.#finder, nameOf);
    this.#started.clear();
    for (const tree of started) this.#started.set(tree, await this.#stamp(tree));
    return report;
  }

  async #findNested(): Promise<void> {
    const nested: string[] = [];
    for (const tree of await this.#finder.find(rootsOf(this.#session.workspace))) {
      if (!this.#started.has(tree) || this.#started.get(tree) !== (await this.#stamp(tree))) nested.push(tree);
    }
    this.#nested = nested;
    this.#hasWalked = true;
  }

  async #stamp(tree: string): Promise<string> {
    const { files } = this.#session.host;
    const store = (await isBare(files, tree)) ? tree : `${tree}/.git`;
    const parts = ["config", "hooks"].map((name) => unlessUnreachable(files.info(`${store}/${name}`)));
    return (await Promise.all(parts)).map(stampOf).join();
  }
}
