/// <reference path="./sql-browser.d.ts" />
import type { Database, SqlJsStatic } from "sql.js";
import initSqlJs from "sql.js/dist/sql-wasm-browser.js";
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Installation } from "../session/session.ts";
import { cannotStore, messageOf, TillerError } from "../support/errors.ts";
import { hex } from "../support/ids.ts";
import { withLock } from "../support/lock.ts";
import { stampOf } from "../support/stamps.ts";
import { decode, encode } from "../support/text.ts";
import { usageLogPath } from "./append.ts";
import { readBatches } from "./log.ts";
import { addEntries, SCHEMA, SCHEMA_VERSION, scalar } from "./tables.ts";

/** Enough of the log's folded end to tell that it has been replaced or edited since. */
const TAIL_BYTES = 512;
/** Long enough for another process to fold a very large log. */
const PATIENCE_MS = 300_000;

const foldedBytes = (database: Database): number => Number(scalar(database, "SELECT bytes FROM progress"));
const databasePath = (home: string): string => `${home}/usage.sqlite`;
/** Holds the stamp that the database had when it was saved. */
const stampPath = (home: string): string => `${home}/usage.stamp`;
const currentStamp = async ({ host, home }: Installation): Promise<string> =>
  String(stampOf(await host.files.info(databasePath(home))));

async function tailOf({ host, home }: Installation, end: number): Promise<string> {
  const start = Math.max(0, end - TAIL_BYTES);
  return hex((await host.files.readRange(usageLogPath(home), start, end - start)) ?? new Uint8Array());
}

/** Looking at every page is slow, so only a file that something else has touched gets that. */
function isSound(database: Database, touched: boolean): boolean {
  try {
    if (scalar(database, "PRAGMA user_version") !== SCHEMA_VERSION) return false;
    return (
      !touched ||
      (scalar(database, "PRAGMA quick_check(1)") === "ok" &&
        scalar(database, "SELECT requests = (SELECT count(*) FROM figures) FROM progress") === 1)
    );
  } catch (error) {
    if (/not a database|malformed|no such|unsupported file format/.test(messageOf(error))) return false;
    throw error;
  }
}

/** The database holds nothing that the log does not, so one that is damaged or out of step is discarded. */
async function openStored(installation: Installation, sqlite: SqlJsStatic): Promise<Database | undefined> {
  const { host, home } = installation;
  const stored = new sqlite.Database(await host.files.read(databasePath(home)));
  const stamp = decode((await host.files.read(stampPath(home))) ?? new Uint8Array());
  if (
    isSound(stored, stamp !== (await currentStamp(installation))) &&
    scalar(stored, "SELECT tail FROM progress") === (await tailOf(installation, foldedBytes(stored)))
  ) {
    return stored;
  }
  stored.close();
  return undefined;
}

/** Whether there was anything new. */
async function foldNewLines(installation: Installation, database: Database): Promise<boolean> {
  const { files } = installation.host;
  const size = (await files.info(await files.realPath(usageLogPath(installation.home))))?.size ?? 0;
  const start = foldedBytes(database);
  database.run("BEGIN");
  for await (const { entries, unreadable, end } of readBatches(installation, start, size)) {
    addEntries(database, entries);
    database.run("UPDATE progress SET bytes = ?, tail = ?, requests = requests + ?, unreadable = unreadable + ?", [
      end,
      await tailOf(installation, end),
      entries.length,
      unreadable,
    ]);
  }
  database.run("COMMIT");
  return foldedBytes(database) > start;
}

/** The draft has a folder of its own, so that whatever a killed process left there is cleared by the next. */
async function save(installation: Installation, database: Database): Promise<void> {
  const [{ files }, home] = [installation.host, installation.home];
  const drafts = `${home}/usage.draft`;
  await files.remove(drafts, { recursive: true });
  await files.makeDirectory(drafts, OWNER_ONLY_FOLDER);
  await files.write(databasePath(drafts), database.export(), OWNER_ONLY_FILE);
  await files.rename(databasePath(drafts), databasePath(home));
  await files.write(stampPath(drafts), encode(await currentStamp(installation)), OWNER_ONLY_FILE);
  await files.rename(stampPath(drafts), stampPath(home));
  await files.remove(drafts);
}

/** Brings the database up to date with the log, and reads from it. */
export async function withDatabase<T>(installation: Installation, read: (database: Database) => T): Promise<T> {
  const { host, home } = installation;
  const wasmPath = `${host.system.assetDirectory}/sql-wasm.wasm`;
  const wasm = await host.files.read(wasmPath);
  if (!wasm) throw new TillerError("failed", `${wasmPath} is missing. Build or install Tiller again.`);
  const sqlite = await initSqlJs({ wasmBinary: wasm.buffer.slice(wasm.byteOffset, wasm.byteOffset + wasm.length) });
  const update = async (saves: boolean): Promise<T> => {
    const stored = await openStored(installation, sqlite);
    const database = stored ?? new sqlite.Database().run(SCHEMA);
    try {
      const isNewer = (await foldNewLines(installation, database)) || !stored;
      if (isNewer && saves) await save(installation, database);
      return read(database);
    } finally {
      database.close();
    }
  };
  return withLock(host, `${home}/locks/usage`, () => update(true), PATIENCE_MS).catch((error) => {
    if (!cannotStore(error)) throw error;
    // On a full or read-only disk the report is still right; only the file falls behind.
    return update(false);
  });
}
