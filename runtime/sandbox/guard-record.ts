import type { Files } from "../ports/files.ts";
import type { Shell } from "../ports/shell.ts";
import { guardsDirectory, OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import { warnOnce } from "../session/notices.ts";
import type { Installation, Session } from "../session/session.ts";
import { messageOf } from "../support/errors.ts";
import { randomId } from "../support/ids.ts";
import { mayBeRunning } from "../support/liveness.ts";
import { decode, encode } from "../support/text.ts";
import type { Marked } from "./index-marks.ts";
import { RepositoryFinder } from "./nested.ts";
import { disarmInstalled, type Original, restore } from "./original.ts";

// A record is named PID_IDENTITY_ID for its process. One that outlives it is settled by the watchdog, which leaves
// its report there for the next session to show. That session settles it if the watchdog was killed as well.

const VERSION = 1;
const WATCHDOG_PATIENCE_MS = 3000;
const POLL_MS = 50;

interface GuardRecord {
  original?: Original;
  marked?: Marked[];
  report?: string | undefined;
}

export function writeRecord(files: Files, path: string, record: GuardRecord): Promise<void> {
  return files.write(path, encode(JSON.stringify({ version: VERSION, ...record })), OWNER_ONLY_FILE);
}

async function readRecord(files: Files, path: string): Promise<GuardRecord> {
  const bytes = await files.read(path);
  if (!bytes) return {};
  const record = JSON.parse(decode(bytes)) as GuardRecord & { version: number };
  if (record.version !== VERSION) throw new Error("another version of Tiller recorded them");
  return record;
}

/** A path for a new record, which the watchdog settles should Tiller be killed. */
export async function nameRecord({ host, home }: Installation, shell: Shell): Promise<string> {
  const { pid } = host.system;
  const prefix = `${guardsDirectory(home)}/${pid}_${await host.processes.identify(pid)}_`;
  await host.files.makeDirectory(guardsDirectory(home), OWNER_ONLY_FOLDER);
  shell.putBackAfterDeath(prefix);
  return prefix + randomId(4);
}

async function putBackAll(installation: Installation, original: Original): Promise<string> {
  const { files, clock } = installation.host;
  // A project that has been removed since must not come back.
  if (!(await files.info(original.folders[0] ?? ""))) return "";
  const finder = new RepositoryFinder(installation);
  const { report } = await restore(files, original, finder, String);
  const search = { installed: finder.installed, until: clock.now() };
  return [report, await disarmInstalled(installation, original, search, String)].filter(Boolean).join(" ");
}

/** Does what the end of the command would have done. */
export async function settleRecord(installation: Installation, path: string): Promise<void> {
  const { host } = installation;
  const { original, marked } = await readRecord(host.files, path);
  if (!original && !marked) return;
  if (marked) await (await import("./index-marks.ts")).unmark(host, marked);
  const report = original && (await putBackAll(installation, original));
  await (report ? writeRecord(host.files, path, { report }) : host.files.remove(path));
}

async function reportOf(installation: Installation, path: string): Promise<string | undefined> {
  const { files, clock } = installation.host;
  const deadline = clock.now() + WATCHDOG_PATIENCE_MS;
  const isUnsettled = ({ original, marked }: GuardRecord): boolean => Boolean(original ?? marked);
  while (isUnsettled(await readRecord(files, path)) && clock.now() < deadline) await clock.sleep(POLL_MS);
  await settleRecord(installation, path);
  return (await readRecord(files, path)).report;
}

/** `names` are the records that exist. Resolves to a function that tells a session what was put back. */
export async function recoverRecords(
  installation: Installation,
  names: readonly string[],
): Promise<(session: Session) => Promise<void>> {
  const { host, home } = installation;
  const reports = new Map<string, string | undefined>();
  for (const name of names) {
    const [, pid, identity] = /^(\d+)_(.*)_\w+$/.exec(name) ?? [];
    if (!pid || (await mayBeRunning(host, Number(pid), identity))) continue;
    const path = `${guardsDirectory(home)}/${name}`;
    const failure = (error: unknown): string =>
      `Git's hooks and config and .tiller/ could not be checked (${messageOf(error)}). Look them over.`;
    reports.set(path, await reportOf(installation, path).catch(failure));
  }
  return async (session) => {
    for (const [path, report] of reports) {
      if (report) await warnOnce(session, `Tiller was killed during a command. ${report}`);
      await host.files.remove(path);
    }
  };
}
