import { openSkills } from "../extensions/places.ts";
import { deniedReadPaths } from "../policy/hidden.ts";
import type { Sandbox, Shell } from "../ports/shell.ts";
import { readableOutput } from "../session/lineage.ts";
import { warnOnce } from "../session/notices.ts";
import type { Session } from "../session/session.ts";
import { messageOf } from "../support/errors.ts";
import { Guard } from "./guard.ts";
import { linkCaches } from "./packages.ts";
import { makeTemp, openShellFor, removeTemp, type Site } from "./site.ts";

export const NO_RUN_GRANT = "Deno was started without --allow-run";

const SEARCH_DELAY_MS = 2000;
/** The next search of installed files waits this many times as long as the last one took. */
const SEARCH_SPACING = 30;

export function uncheckedBecause(error: unknown): string {
  return `Tiller could not check git's hooks and config and .tiller/ (${messageOf(error)}). Look them over.`;
}

/** What a session's commands share. Each part is made on first use. */
class SandboxState {
  readonly guard: Guard;
  readonly #session: Session;
  /** By their options: jobs keep running in an older one after the config changes. */
  readonly #shells = new Map<string, Promise<Shell>>();
  readonly #running = new Set<Promise<unknown>>();
  #temp: Promise<string> | undefined;
  #nextSearch: ReturnType<typeof setTimeout> | undefined;
  #searchMs = 0;

  constructor(session: Session) {
    this.#session = session;
    this.guard = new Guard(session);
    session.onClose(() => this.#close());
  }

  shell(): Promise<Shell> {
    const { config, workspace } = this.#session;
    const key = JSON.stringify([config.shell.program, config.sandbox.backend, config.sandbox.docker, workspace.root]);
    const shell = this.#shells.get(key) ?? openShellFor(this.#session, (text) => this.track(this.warn(text)));
    this.#shells.set(key, shell);
    return shell;
  }

  /** Tells the user, once, if there is none. */
  async sandbox(): Promise<Sandbox | { reason: string }> {
    const found = this.#session.host.grants.run ? await (await this.shell()).sandbox() : { reason: NO_RUN_GRANT };
    if ("reason" in found) {
      await this.warn(
        `No sandbox could start here (${found.reason}). Every command will ask first and then run with your full ` +
          "access; an unattended run needs --no-sandbox. `tiller doctor` has the details.",
      );
    }
    return found;
  }

  async site(): Promise<Site> {
    const session = this.#session;
    const { host, home, config, workspace } = session;
    this.#temp ??= makeTemp(host).then((temp) => linkCaches(host, temp).then(() => temp));
    const temp = await this.#temp;
    return {
      host,
      home,
      config,
      workspace,
      temp,
      denied: await deniedReadPaths(session),
      shown: [...readableOutput(session), ...openSkills(session).mounts],
    };
  }

  warn(text: string): Promise<void> {
    return warnOnce(this.#session, text);
  }

  /** The session does not close until `work` has settled. */
  track(work: Promise<unknown>): void {
    const settled: Promise<unknown> = Promise.allSettled([work]).then(() => this.#running.delete(settled));
    this.#running.add(settled);
  }

  /** Has installed files searched for repositories, once no command has ended for a while. */
  planSearch(): void {
    clearTimeout(this.#nextSearch);
    if (!this.guard.hasUnsearched) return;
    const delay = Math.max(SEARCH_DELAY_MS, this.#searchMs * SEARCH_SPACING);
    this.#nextSearch = setTimeout(() => this.track(this.#search()), delay);
  }

  async #search(): Promise<void> {
    const startedAt = performance.now();
    const report = await this.guard.searchInstalled().catch(uncheckedBecause);
    this.#searchMs = performance.now() - startedAt;
    if (report) await this.warn(report);
  }

  async #close(): Promise<void> {
    for (const shell of this.#shells.values()) await (await shell).close();
    // The planned search may begin while the last commands end.
    while (this.#running.size > 0) await Promise.all(this.#running);
    clearTimeout(this.#nextSearch);
    if (this.guard.hasUnsearched) await this.#search();
    const temp = await this.#temp;
    if (!temp) return;
    await removeTemp(this.#session.host, temp).catch((error: unknown) =>
      this.warn(`The temp folder ${temp} could not be removed: ${messageOf(error)}`),
    );
  }
}

const createState = (session: Session): SandboxState => new SandboxState(session);

export function sandboxOf(session: Session): SandboxState {
  return session.service(createState);
}
