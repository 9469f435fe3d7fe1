import { entryOf } from "../changes/survey.ts";
import { sameStat } from "../changes/tree.ts";
import { mayHoldSecrets } from "../policy/secret-names.ts";
import type { FileInfo } from "../ports/files.ts";
import type { Installation } from "../session/session.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { isWithin } from "../support/paths.ts";
import { isBare } from "./repository.ts";

/** Installed and built files, which are many. Known by name alone, since a command could add any marker. */
const INSTALLED = new Set(
  "node_modules .venv site-packages .tox __pycache__ target .build _deps .next .gradle .cache".split(" "),
);
/** What these hold in a bare repository counts as part of it. */
const OF_A_STORE = /\/(?:worktrees|modules)$/;
const FOLDERS_BETWEEN_PAUSES = 100;

interface Listing {
  /** Undefined while the folder is so new that a further change could leave the same times. */
  info: FileInfo | undefined;
  hasRepository: boolean;
  mayBeBare: boolean;
  inner: string[];
  installed: string[];
}

interface Search {
  /** Enters installed files too, and counts the roots themselves. It gives way to other work. */
  thorough?: boolean;
  /** Hears of each folder that was listed and has a dotenv or key file. */
  onSecrets?(folder: string): Promise<void>;
}

/** Finds the repositories beneath folders. A folder is listed again only once it has changed. */
export class RepositoryFinder {
  /** The folders of installed files that the last search passed over. */
  installed: string[] = [];
  readonly #installation: Installation;
  readonly #search: Search;
  #listings = new Map<string, Listing>();

  constructor(installation: Installation, search: Search = {}) {
    this.#installation = installation;
    this.#search = search;
  }

  /** Resolves to their working trees, without `roots` themselves, and to those that are bare. */
  async find(roots: readonly string[]): Promise<string[]> {
    const { host, home } = this.#installation;
    const { thorough } = this.#search;
    const listings = new Map<string, Listing>();
    const found: string[] = [];
    const installed: string[] = [];
    const userHome = await host.files.realPath(host.system.homeDirectory);
    const waiting = roots.filter((root) => !isWithin(root, userHome));
    for (const folder of waiting) {
      const listing = folder === home || listings.has(folder) ? undefined : await this.#list(folder);
      if (!listing) continue;
      listings.set(folder, listing);
      const bare = listing.mayBeBare && (await isBare(host.files, folder));
      for (const inner of listing.inner) if (!(bare && OF_A_STORE.test(inner))) waiting.push(inner);
      for (const inner of listing.installed) (thorough ? waiting : installed).push(inner);
      if (bare || (listing.hasRepository && (thorough || !roots.includes(folder)))) found.push(folder);
      if (thorough && listings.size % FOLDERS_BETWEEN_PAUSES === 0) await host.clock.sleep(0);
    }
    this.#listings = listings;
    this.installed = installed;
    return found;
  }

  async #list(folder: string): Promise<Listing | undefined> {
    const { files, clock } = this.#installation.host;
    const info = await unlessUnreachable(files.info(folder));
    if (info?.kind !== "directory") return undefined;
    const known = this.#listings.get(folder);
    if (known?.info && sameStat(known.info, info)) return known;
    const { settled } = entryOf(info, clock.now());
    const listing: Listing = {
      info: settled ? info : undefined,
      hasRepository: false,
      mayBeBare: false,
      inner: [],
      installed: [],
    };
    const { onSecrets } = this.#search;
    let hasSecrets = false;
    for (const { name, kind } of (await unlessUnreachable(files.list(folder))) ?? []) {
      // Where names ignore case, so does git.
      const short = name.length === 4 ? name.toLowerCase() : "";
      listing.hasRepository ||= short === ".git";
      listing.mayBeBare ||= short === "head";
      if (kind !== "directory") hasSecrets ||= onSecrets !== undefined && mayHoldSecrets(name);
      else if (name !== ".git") (INSTALLED.has(name) ? listing.installed : listing.inner).push(`${folder}/${name}`);
    }
    if (hasSecrets) await onSecrets?.(folder);
    return listing;
  }
}
