import { findRoot, worktreeOrigin } from "@tiller/runtime/session/workspace";
import { codeOf, messageOf, TillerError } from "@tiller/runtime/support/errors";
import { absolutePath, isWithin } from "@tiller/runtime/support/paths";
import type { ServerContext } from "./settings.ts";

const BAD_PATH_CODES = ["ENAMETOOLONG", "ELOOP", "ENOTDIR", "EACCES"];

/** Which folders clients may reach. Tiller's own home never counts, even inside a root. */
export class Roots {
  readonly #context: ServerContext;

  constructor(context: ServerContext) {
    this.#context = context;
  }

  /** `path` has its links resolved. A worktree stands for the repository that it came from. */
  async holds(path: string): Promise<boolean> {
    const { home, roots } = this.#context;
    const folder = isWithin(home, path) ? await worktreeOrigin(this.#context, path) : path;
    return folder !== undefined && roots.some((root) => isWithin(root, folder));
  }

  async served<Item>(items: readonly Item[], folderOf: (item: Item) => string): Promise<Item[]> {
    const held = await Promise.all(items.map((item) => this.holds(folderOf(item))));
    return items.filter((_, index) => held[index]);
  }

  async require(path: string, subject = path): Promise<void> {
    if (await this.holds(path)) return;
    const roots = this.#context.roots.join(", ");
    throw new TillerError("forbidden", `${subject} is outside this server's roots (${roots}). Add it with --root.`);
  }

  async resolve(path: string, base: string): Promise<string> {
    const { files, system } = this.#context.host;
    if (path.includes("\0")) throw new TillerError("not_found", "A path cannot hold a NUL character.");
    return files.realPath(absolutePath(path, base, system.homeDirectory)).catch((error) => {
      if (!BAD_PATH_CODES.includes(codeOf(error) ?? "")) throw error;
      throw new TillerError("not_found", `That path cannot be used: ${messageOf(error)}`);
    });
  }

  /** The real path. A session there could change its whole repository, so that must be served too. */
  async folder(path: string, base: string): Promise<string> {
    const real = await this.resolve(path, base);
    await this.require(real, path);
    const root = await findRoot(this.#context.host, real);
    await this.require(root, `${path} is part of the repository ${root}, which`);
    return real;
  }
}
