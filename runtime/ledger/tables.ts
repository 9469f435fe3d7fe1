import type { Database, SqlValue } from "sql.js";
import { groupBy } from "../support/group.ts";
import type { UsageEntry } from "./append.ts";
import { USAGE_GROUPS, type UsageGroup } from "./groups.ts";
import { chargeOf } from "./total.ts";

// sql.js can only load and save a database whole, so it is kept small: what many requests share is stored once.
// Reports read the running totals, which are kept for each project.

export const SCHEMA_VERSION = 4;
export const SCHEMA = `
  PRAGMA user_version = ${SCHEMA_VERSION};
  CREATE TABLE labels (
    label INTEGER PRIMARY KEY, session TEXT NOT NULL, project TEXT NOT NULL, provider TEXT NOT NULL, model TEXT NOT NULL,
    role TEXT NOT NULL, outcome TEXT NOT NULL, currency TEXT NOT NULL, route TEXT
  );
  CREATE TABLE figures (
    label INTEGER NOT NULL, at INTEGER NOT NULL, input_tokens INTEGER, cached_tokens INTEGER, cache_write_tokens INTEGER,
    output_tokens INTEGER, cost REAL, charge_without_cost REAL, latency_ms REAL NOT NULL
  );
  CREATE VIEW requests AS
    SELECT at, session, project, provider, model, role, outcome, input_tokens, cached_tokens, cache_write_tokens,
      output_tokens, cost, coalesce(cost, charge_without_cost) AS charge, currency, latency_ms, route
    FROM figures JOIN labels USING (label);
  CREATE TABLE totals (
    grouping TEXT, project TEXT, key, currency TEXT, first_at, requests, input, cached, output, charge, unpriced,
    PRIMARY KEY (grouping, project, key, currency)
  ) WITHOUT ROWID;
  CREATE TABLE progress (bytes INTEGER NOT NULL, tail TEXT NOT NULL, requests INTEGER NOT NULL, unreadable INTEGER NOT NULL);
  INSERT INTO progress VALUES (0, '', 0, 0);`;

const ADD_TO_TOTALS = `
  INSERT INTO totals VALUES (?,?,?,?,?,?,?,?,?,?,?) ON CONFLICT DO UPDATE SET
    first_at = min(first_at, excluded.first_at), requests = requests + excluded.requests, input = input + excluded.input,
    cached = cached + excluded.cached, output = output + excluded.output, charge = charge + excluded.charge,
    unpriced = unpriced + excluded.unpriced`;

/** Every time zone's midnight falls on a quarter of an hour, so no such slot spans two local days. */
const SLOT_MS = 15 * 60 * 1000;

const KEYS: Record<UsageGroup, (entry: UsageEntry) => string | number> = {
  model: ({ provider, model }) => `${provider}/${model}`,
  day: ({ at }) => Math.floor(at / SLOT_MS) * SLOT_MS,
  session: ({ session }) => session,
  project: ({ project }) => project,
  role: ({ role }) => role,
  route: ({ route }) => route ?? "as configured",
};

/** The sums for one key in one currency. A day's key is the start of a slot. */
export interface Part {
  key: string | number;
  currency: string;
  firstAt: number;
  requests: number;
  input: number;
  cached: number;
  output: number;
  charge: number;
  unpriced: number;
}

export function scalar(database: Database, sql: string): unknown {
  return database.exec(sql)[0]?.values[0]?.[0];
}

function runForEach(database: Database, sql: string, rows: Iterable<SqlValue[]>): void {
  const statement = database.prepare(sql);
  for (const row of rows) statement.run(row);
  statement.free();
}

function sumBy(group: UsageGroup, entries: readonly UsageEntry[]): Part[] {
  const byKey = new Map<Part["key"], Part[]>();
  for (const entry of entries) {
    const [key, { at, currency }, charge] = [KEYS[group](entry), entry, chargeOf(entry)];
    const parts = byKey.get(key) ?? [];
    let part = parts.find((known) => known.currency === currency);
    if (!part) {
      part = { key, currency, firstAt: at, requests: 0, input: 0, cached: 0, output: 0, charge: 0, unpriced: 0 };
      byKey.set(key, [...parts, part]);
    }
    part.firstAt = Math.min(part.firstAt, at);
    part.requests += 1;
    part.input += entry.inputTokens ?? 0;
    part.cached += entry.cachedTokens ?? 0;
    part.output += entry.outputTokens ?? 0;
    part.charge += charge ?? 0;
    part.unpriced += Number(charge === null);
  }
  return [...byKey.values()].flat();
}

export function addEntries(database: Database, entries: readonly UsageEntry[]): void {
  const first = Number(scalar(database, "SELECT max(label) FROM labels")) + 1;
  const labels = new Map<string, SqlValue[]>();
  const figures = entries.map((entry): SqlValue[] => {
    const { at, session, project, provider, model, role, outcome, currency, route = null, cost } = entry;
    const words = [session, project, provider, model, role, outcome, currency, route];
    const name = JSON.stringify(words);
    if (!labels.has(name)) labels.set(name, [first + labels.size, ...words]);
    const { inputTokens, cachedTokens, cacheWriteTokens, outputTokens, latencyMs } = entry;
    const [label = null] = labels.get(name) ?? [];
    const charge = cost === null ? chargeOf(entry) : null;
    return [label, at, inputTokens, cachedTokens, cacheWriteTokens, outputTokens, cost, charge, latencyMs];
  });
  runForEach(database, "INSERT INTO labels VALUES (?,?,?,?,?,?,?,?,?)", labels.values());
  runForEach(database, "INSERT INTO figures VALUES (?,?,?,?,?,?,?,?,?)", figures);
  const totals = [...groupBy(entries, ({ project }) => project)].flatMap(([project, own]) =>
    USAGE_GROUPS.flatMap((group) => sumBy(group, own).map((part) => [group, project, ...Object.values(part)])),
  );
  runForEach(database, ADD_TO_TOTALS, totals);
}

/** Oldest first. */
export function partsBy(database: Database, group: UsageGroup, projects?: readonly string[]): Part[] {
  const sums = `
    SELECT key, currency, min(first_at), sum(requests), sum(input), sum(cached), sum(output), sum(charge), sum(unpriced)
    FROM totals WHERE grouping = ?1 AND (?2 IS NULL OR project IN (SELECT value FROM json_each(?2)))
    GROUP BY 1, 2 ORDER BY 3`;
  const [table] = database.exec(sums, [group, projects ? JSON.stringify(projects) : null]);
  return (table?.values ?? []).map(
    ([key, currency, firstAt, requests, input, cached, output, charge, unpriced]) =>
      ({ key, currency, firstAt, requests, input, cached, output, charge, unpriced }) as Part,
  );
}
