import type { Shell } from "../ports/shell.ts";
import { gitDirectory } from "../session/git.ts";
import type { Session } from "../session/session.ts";
import { rootsOf } from "../session/workspace.ts";
import { isWithin } from "../support/paths.ts";
import { serial } from "../support/serial.ts";
import { nameRecord, writeRecord } from "./guard-record.ts";
import { listTracked, type Marked, setMarks, unmark } from "./index-marks.ts";

/** While a command runs git, has git pass over the tracked files that the sandbox keeps it from reading. */
class DeniedFiles {
  readonly #session: Session;
  readonly #inTurn = serial();
  #marked: Marked[] = [];
  #record: string | undefined;
  #commands = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Each call is paired with one of `leave`. */
  enter(shell: Shell, denied: readonly string[]): Promise<void> {
    const { host, workspace } = this.#session;
    this.#commands++;
    return this.#inTurn(async () => {
      for (const root of rootsOf(workspace)) {
        const within = denied.filter((path) => path !== root && isWithin(root, path));
        if (within.length === 0 || !(await gitDirectory(host.files, root))) continue;
        const marked = { root, paths: await listTracked(host, root, within, false) };
        if (marked.paths.length === 0) continue;
        this.#marked.push(marked);
        this.#record ??= await nameRecord(this.#session, shell);
        await writeRecord(host.files, this.#record, { marked: this.#marked });
        await setMarks(host, marked, true);
      }
    });
  }

  /** After a failure the marks stay noted, so the next command or session tries again. */
  leave(): Promise<void> {
    const { host } = this.#session;
    return this.#inTurn(async () => {
      if (--this.#commands > 0 || !this.#record) return;
      await unmark(host, this.#marked);
      this.#marked = [];
      await host.files.remove(this.#record);
    });
  }
}

const create = (session: Session): DeniedFiles => new DeniedFiles(session);

export function deniedFilesOf(session: Session): DeniedFiles {
  return session.service(create);
}
