import type { Shell } from "../ports/shell.ts";
import { guardsDirectory, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Session } from "../session/session.ts";
import { rootsOf } from "../session/workspace.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { randomId } from "../support/ids.ts";
import { basename, dirname } from "../support/path-syntax.ts";
import { displayPath } from "../support/paths.ts";
import { serial } from "../support/serial.ts";
import { writeRecord } from "./guard-record.ts";
import { RepositoryFinder } from "./nested.ts";
import { type Original, restore } from "./original.ts";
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
  /** Repositories that commands started, and so may remove, until someone else changes their stamp. */
  readonly #started = new Map<string, string>();
  #record: string | undefined;
  #commands = 0;
  readonly #inTurn = serial();

  constructor(session: Session) {
    this.#session = session;
    this.#finder = new RepositoryFinder(session);
  }

  /** The working trees of the user's repositories beneath the workspace's folders. */
  nestedRepositories(): Promise<string[]> {
    return this.#inTurn(async () => {
      if (this.#commands === 0) await this.#findNested();
      return this.#nested;
    });
  }

  /**
   * `exposed` are those of `controls` that lie where the command writes, and `enforced` says that those which exist
   * cannot be written. Each call is paired with one of `leave`.
   */
  enter(shell: Shell, controls: readonly string[], exposed: readonly string[], enforced: boolean): Promise<void> {
    const { files } = this.#session.host;
    this.#commands++;
    return this.#inTurn(async () => {
      for (const path of controls) this.#controls.add(path);
      for (const given of exposed) {
        const kind = (await unlessUnreachable(files.info(given)))?.kind;
        if (enforced && kind !== undefined && kind !== "link") continue;
        const path = `${await files.realPath(dirname(given))}/${basename(given)}`;
        if (!this.#saved.has(path)) this.#saved.set(path, await save(files, path));
      }
      this.#record ??= await this.#nameRecord(shell);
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
    return { directory, folders: rootsOf(workspace), nested: this.#nested, controls, saved };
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
  }

  async #stamp(tree: string): Promise<string> {
    const { files } = this.#session.host;
    const parts = ["config", "hooks"].map((name) => unlessUnreachable(files.info(`${tree}/.git/${name}`)));
    return (await Promise.all(parts)).map((info) => `${info?.inode}:${info?.size}:${info?.changedMs}`).join();
  }

  async #nameRecord(shell: Shell): Promise<string> {
    const { host, home } = this.#session;
    const { pid } = host.system;
    const prefix = `${guardsDirectory(home)}/${pid}_${await host.processes.identify(pid)}_`;
    await host.files.makeDirectory(guardsDirectory(home), OWNER_ONLY_FOLDER);
    shell.putBackAfterDeath(prefix);
    return prefix + randomId(4);
  }
}
