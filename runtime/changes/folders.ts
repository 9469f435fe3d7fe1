import type { Edit } from "../protocol/changes.ts";
import type { Session } from "../session/session.ts";
import { isWithin } from "../support/paths.ts";
import { serial } from "../support/serial.ts";
import { note } from "./journal.ts";
import { Snapshots, takeAll } from "./snapshot.ts";
import { storeOf } from "./store.ts";
import type { TreeSpec } from "./tree.ts";

/** The folders that a command's snapshots cover. Of the home folder, or one above it, only its own files. */
export async function watchedFolders({ host, workspace }: Session): Promise<TreeSpec[]> {
  const userHome = await host.files.realPath(host.system.homeDirectory);
  const roots = [...new Set([workspace.root, workspace.cwd, ...workspace.linked])];
  const isWhole = (root: string): boolean => !isWithin(root, userHome);
  return roots
    .filter((root) => host.grants.canWrite(root))
    .filter((root) => !roots.some((other) => other !== root && isWhole(other) && isWithin(other, root)))
    .map((root) => ({ key: root, root, shape: isWhole(root) ? "folder" : "shallow" }));
}

/** The snapshots of a session's workspace, taken one at a time. */
class Folders {
  readonly #session: Session;
  readonly #byRoot = new Map<string, Snapshots>();
  readonly #inTurn = serial();
  #opened = false;
  /** Once a command has begun, a snapshot in the background would swallow its changes. */
  inUse = false;

  constructor(session: Session) {
    this.#session = session;
  }

  get all(): Snapshots[] {
    return [...this.#byRoot.values()];
  }

  async current(): Promise<Snapshots[]> {
    return (await watchedFolders(this.#session)).map((spec) => {
      const snapshots = this.#byRoot.get(spec.root) ?? new Snapshots(storeOf(this.#session), spec);
      this.#byRoot.set(spec.root, snapshots);
      return snapshots;
    });
  }

  take(all: readonly Snapshots[]): Promise<Edit[]> {
    const store = storeOf(this.#session);
    const taking = this.#inTurn(async () => {
      await this.#open();
      return takeAll(all, store.pacer());
    });
    return store.watch(taking);
  }

  /** Tells the garbage collector that these trees are needed for as long as this process holds the session. */
  async #open(): Promise<void> {
    if (this.#opened) return;
    const { system, processes } = this.#session.host;
    await note(this.#session, { type: "opened", pid: system.pid, identity: await processes.identify(system.pid) });
    this.#opened = true;
    this.#session.onClose(() => note(this.#session, { type: "closed" }));
  }
}

const createFolders = (session: Session): Folders => new Folders(session);

export function foldersOf(session: Session): Folders {
  return session.service(createFolders);
}
