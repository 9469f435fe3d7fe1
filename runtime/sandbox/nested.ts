import { entryOf } from "../changes/survey.ts";
import { sameStat } from "../changes/tree.ts";
import type { FileInfo } from "../ports/files.ts";
import type { Installation } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { isWithin } from "../support/paths.ts";

/** Installed and built files, which are many. Known by name alone, since a command could add any marker. */
const UNSEARCHED = new Set(
  ".git node_modules .venv site-packages .tox __pycache__ target .build _deps .next .gradle .cache".split(" "),
);

interface Listing {
  /** Undefined while the folder is so new that a further change could leave the same times. */
  info: FileInfo | undefined;
  hasRepository: boolean;
  inner: string[];
}

/** Finds the repositories beneath folders. A folder is listed again only once it has changed. */
export class RepositoryFinder {
  readonly #installation: Installation;
  #listings = new Map<string, Listing>();

  constructor(installation: Installation) {
    this.#installation = installation;
  }

  /** Resolves to their working trees, without `roots` themselves. */
  async find(roots: readonly string[]): Promise<string[]> {
    const { host, home } = this.#installation;
    const listings = new Map<string, Listing>();
    const found: string[] = [];
    const userHome = await host.files.realPath(host.system.homeDirectory);
    const waiting = roots.filter((root) => !isWithin(root, userHome));
    for (const folder of waiting) {
      const listing = folder === home || listings.has(folder) ? undefined : await this.#list(folder);
      if (!listing) continue;
      listings.set(folder, listing);
      for (const inner of listing.inner) waiting.push(inner);
      if (listing.hasRepository && !roots.includes(folder)) found.push(folder);
    }
    this.#listings = listings;
    return found;
  }

  async #list(folder: string): Promise<Listing | undefined> {
    const { files, clock } = this.#installation.host;
    const info = await unlessUnreachable(files.info(folder));
    if (info?.kind !== "directory") return undefined;
    const known = this.#listings.get(folder);
    if (known?.info && sameStat(known.info, info)) return known;
    const { settled } = entryOf(info, clock.now());
    const entries = (await unlessUnreachable(files.list(folder))) ?? [];
    return {
      info: settled ? info : undefined,
      hasRepository: entries.some(({ name }) => name.toLowerCase() === ".git"),
      inner: entries
        .filter(({ name, kind }) => kind === "directory" && !UNSEARCHED.has(name))
        .map(({ name }) => `${folder}/${name}`),
    };
  }
}
