import type { Edit, Version } from "../protocol/changes.ts";
import type { Session } from "../session/session.ts";
import { rootsOf } from "../session/workspace.ts";
import { ancestorsOf, childOf, isWithin, parentOf } from "../support/paths.ts";
import type { Contents } from "./contents.ts";
import { changeHistory } from "./history.ts";
import { readContent } from "./keep.ts";
import { MB } from "./store.ts";
import { entryOf, unlessUnreadable } from "./survey.ts";
import { skip, stampOf, versionOf } from "./tree.ts";
import { hasContent, type Move, sameVersion } from "./versions.ts";

const DEFAULT_FOLDER: Version = { kind: "directory", id: "", mode: 0o755 };
const LARGEST_REPLACED = 1024 * MB;

/** What is at the path now. Something skipped that is only to be moved is not read. */
export async function lookAt(
  { host }: Session,
  contents: Contents,
  path: string,
  asSkipped?: Version["reason"],
): Promise<Version | undefined> {
  const info = await host.files.info(path);
  if (!info) return undefined;
  const entry = entryOf(info, 0);
  if (asSkipped || info.size > LARGEST_REPLACED) return versionOf(skip(entry, asSkipped ?? "large"));
  if (!hasContent(entry)) return versionOf(entry);
  const bytes = await unlessUnreadable(readContent(host.files, path, entry.kind));
  if (bytes === "unreadable") return versionOf(skip(entry, "unreadable"));
  return bytes && { ...versionOf(entry), id: contents.add(bytes) };
}

/** Works out in memory what a series of moves would do to the files as they are now. */
export class Plan {
  /** By path, the reason. */
  readonly conflicts = new Map<string, string>();
  readonly #session: Session;
  readonly #contents: Contents;
  readonly #found = new Map<string, Version | undefined>();
  readonly #planned = new Map<string, Version | undefined>();

  constructor(session: Session, contents: Contents) {
    this.#session = session;
    this.#contents = contents;
  }

  /** Never looks through a link, which could lead anywhere. */
  async #onDisk(path: string, asSkipped?: Version["reason"]): Promise<Version | undefined> {
    // Under Deno's permissions, what lies above the workspace may not be looked at.
    const tops = rootsOf(this.#session.workspace);
    if (tops.some((top) => isWithin(path, top)) && !tops.some((top) => isWithin(top, path))) return DEFAULT_FOLDER;
    if (!this.#found.has(path)) {
      const reachable = path.indexOf("/") === path.lastIndexOf("/") || (await this.#isFolder(parentOf(path)));
      const found = reachable ? await lookAt(this.#session, this.#contents, path, asSkipped) : undefined;
      this.#found.set(path, found && (found.kind === "link" || !(await this.#isAlias(path))) ? found : undefined);
    }
    return this.#found.get(path);
  }

  /** Where names ignore case, `a` still opens a file that was renamed to `A`, and would seem to be in its way back. */
  async #isAlias(path: string): Promise<boolean> {
    const real = await this.#session.host.files.realPath(path);
    return real !== path && real.toLowerCase() === path.toLowerCase();
  }

  async #isFolder(path: string): Promise<boolean> {
    return (await this.#onDisk(path))?.kind === "directory";
  }

  async current(path: string, asSkipped?: Version["reason"]): Promise<Version | undefined> {
    const found = await this.#onDisk(path, asSkipped);
    return this.#planned.has(path) ? this.#planned.get(path) : found;
  }

  async add(move: Move): Promise<void> {
    const reason = move.from ? await this.#rename(move.from, move) : await this.#rewrite(move);
    if (reason) this.conflicts.set(move.from ?? move.path, reason);
  }

  async #rename(from: string, { path, before, after }: Move): Promise<string | undefined> {
    const moving = await this.current(from, before?.reason);
    const occupant = await this.current(path, before?.reason);
    if (!moving) return occupant && occupant.id === after?.id ? undefined : "it has been removed or moved since";
    if (occupant) return `something else is now at ${path}`;
    if (moving.kind === "directory") return "it is a folder now";
    this.#planned.set(from, undefined);
    this.#planned.set(path, this.#contents.carry({ before, after }, moving) ?? moving);
    return undefined;
  }

  async #rewrite({ path, before, after }: Move): Promise<string | undefined> {
    const current = await this.current(path);
    if (sameVersion(current, after) || sameVersion(before, after)) return undefined;
    if (this.#contents.lacks(after)) return "its content was dropped to keep the checkpoint store under its quota";
    const merged = this.#contents.carry({ before, after }, current);
    if (merged) this.#planned.set(path, merged);
    else if (await this.#isAsExpected(path, current, before)) this.#planned.set(path, after);
    else if (current?.kind === "directory" && after?.kind === "directory") return undefined;
    else if (!current) return "it has been removed or moved since";
    else if (!before) return "something else has been put there since";
    else if (!after) return "it has been changed since, and removing it would lose that";
    else return "it has been changed since, in the same place";
    return undefined;
  }

  async #isAsExpected(path: string, current: Version | undefined, expected: Version | undefined): Promise<boolean> {
    if (expected?.kind !== "skipped") return current?.kind === expected?.kind && current?.id === expected?.id;
    const info = await this.#session.host.files.info(path);
    return hasContent(current) && info !== undefined && stampOf(info) === expected.id;
  }

  /** Takes away the folders made only for files that go, adds those that files need, and resolves to the net edits. */
  async finish(): Promise<Edit[]> {
    const { folders } = this.#session.view(changeHistory);
    const asked = [...this.#planned];
    for (const [path] of asked.filter(([, version]) => !version)) {
      for (const above of ancestorsOf(path)) {
        if (folders.get(above)?.after && !this.#planned.has(above) && (await this.#isFolder(above))) {
          this.#planned.set(above, undefined);
        }
      }
    }
    for (const path of [...this.#planned.keys()].sort().reverse()) await this.#spareIfOccupied(path);
    for (const [path] of asked.filter(([, version]) => version)) {
      for (const above of ancestorsOf(path)) {
        const holder = await this.current(above);
        const existing = (await this.#isFolder(above)) ? this.#found.get(above) : undefined;
        if (!holder) this.#planned.set(above, existing ?? folders.get(above)?.before ?? DEFAULT_FOLDER);
        else if (holder.kind !== "directory") this.conflicts.set(path, `${above} is no longer a folder`);
      }
    }
    const edits = Array.from(this.#planned, ([path, after]) => ({ path, before: this.#found.get(path), after }));
    return edits.filter(({ before, after }) => !sameVersion(before, after));
  }

  /** A folder goes only if everything in it does, so the deepest must be decided first. */
  async #spareIfOccupied(path: string): Promise<void> {
    const planned = this.#planned.get(path);
    if (planned?.kind === "directory" || !(await this.#isFolder(path))) return;
    const children = ((await this.#session.host.files.list(path)) ?? []).map(({ name }) => childOf(path, name));
    if (children.every((child) => this.#planned.has(child) && !this.#planned.get(child))) return;
    if (planned) this.conflicts.set(path, "it is a folder that holds other files now");
    this.#planned.delete(path);
  }
}
