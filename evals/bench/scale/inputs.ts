import { appendFileSync, mkdirSync } from "node:fs";
import { LEDGER_VERSION, type UsageEntry, usageLogPath } from "@tiller/runtime/ledger/append";
import type { Fact } from "@tiller/runtime/protocol/events";
import type { RequestRecord } from "@tiller/runtime/protocol/usage";
import { LOG_VERSION, logPath, sessionDirectory } from "@tiller/runtime/session/locations";
import { layFiles } from "../contender.ts";

/** Where a scenario's input goes: the project, and what TILLER_HOME starts as. */
export interface Places {
  cwd: string;
  home: string;
}

const BEGINNING = Date.UTC(2026, 0, 1);
const YEAR_MS = 365 * 24 * 3600 * 1000;
const STEPS_A_TURN = 8;
const TURNS_A_WINDOW = 10;
const AT_ONCE = 10_000;

export const sessionId = (n: number): string => (0xa00000000000 + n).toString(16);
export const lastWords = (session: number): string => `Closing words of session ${session}.`;

const codeLine = (n: number): string => `export const scale${n} = (amount) => amount * ${n} + 1; // "scaled"\n`;
const lines = (from: number, count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => line(from + n)).join("");

function request(n: number): RequestRecord {
  const tokens = { inputTokens: 9000 + (n % 7000), cachedTokens: 8000, cacheWriteTokens: null, outputTokens: n % 900 };
  const who = { provider: "local", model: `model-${n % 3}`, role: n % 20 === 0 ? "reviewer" : "main" };
  return { ...who, outcome: "ok", ...tokens, cost: (n % 97) / 10_000, currency: "USD", latencyMs: 500 + (n % 4000) };
}

function reply(text: string, calls: { id: string; name: string; arguments: string }[]): Fact {
  const origin = { provider: "local", model: "model-0" };
  return { type: "assistant_message", message: { role: "assistant", text, reasoning: "", calls, origin } };
}

function* turnOf(session: string, cwd: string, turn: number, text: string): Generator<Fact> {
  yield { type: "turn_started", turn, cwd, root: cwd };
  yield { type: "user_message", text: `Look into part ${turn} for ticket-${session}` };
  for (let step = 0; step < STEPS_A_TURN; step++) {
    const [callId, path] = [`call_${turn}_${step}`, `src/part${step}.js`];
    yield { type: "request_finished", request: request(turn + step) };
    yield reply(`Reading \`${path}\` next.`, [{ id: callId, name: "read", arguments: JSON.stringify({ path }) }]);
    yield { type: "tool_started", callId, tool: "read", title: path };
    yield { type: "tool_finished", callId, text: lines(turn, 50, codeLine), isError: false };
  }
  yield reply(text, []);
  const usage = { requests: STEPS_A_TURN, inputTokens: 0, cachedTokens: 0, outputTokens: 0, cost: 0, currency: "USD" };
  const evidence = { changes: [], commands: [], checks: [], denied: [] };
  yield { type: "result", status: "done", session, turn, text, ...evidence, usage, durationMs: 1000 };
}

function compaction(turn: number): Fact {
  const summary = { role: "user", source: "summary", text: lines(turn, 100, codeLine) } as const;
  const history = { messages: [summary], todos: [], scale: 1 };
  const tokens = { tokensBefore: 100_000, tokensAfter: 2000 };
  return { type: "history_compacted", cause: "window", method: "summary", ...tokens, history };
}

/** At least one turn, and at least `bytes` long. Higher numbers were used later. */
export function writeSession(home: string, cwd: string, n: number, bytes: number): void {
  const id = sessionId(n);
  let [seq, size] = [0, 0];
  const append = (facts: Iterable<Fact>): void => {
    const text = Array.from(facts, (fact) => `${JSON.stringify({ seq: ++seq, at: BEGINNING + n * 1e6, ...fact })}\n`);
    appendFileSync(logPath(home, id), text.join(""));
    size += text.reduce((sum, line) => sum + line.length, 0);
  };
  mkdirSync(sessionDirectory(home, id), { recursive: true });
  append([{ type: "session_started", version: LOG_VERSION, cwd, root: cwd }]);
  let turn = 1;
  for (; size < bytes; turn++) {
    append(turnOf(id, cwd, turn, `Part ${turn} is **sound**.`));
    if (turn % TURNS_A_WINDOW === 0) append([compaction(turn)]);
  }
  append(turnOf(id, cwd, turn, lastWords(n)));
}

/** Every other one, the last included, belongs to the project. */
export function writeSessions({ cwd, home }: Places, count: number): void {
  for (let n = 1; n <= count; n++) writeSession(home, (count - n) % 2 === 0 ? cwd : `${cwd}-other${n % 9}`, n, 0);
}

/** A year of requests, 200 to a session. */
export function writeLedger({ cwd, home }: Places, rows: number): void {
  const line = (n: number): string => {
    const session = Math.floor(n / 200);
    const where = { session: sessionId(session), project: `${cwd}/${session % 10}` };
    const entry: UsageEntry = { at: BEGINNING + Math.floor((n / rows) * YEAR_MS), ...where, ...request(n) };
    return `${JSON.stringify({ v: LEDGER_VERSION, ...entry })}\n`;
  };
  for (let n = 0; n < rows; n += AT_ONCE)
    appendFileSync(usageLogPath(home), lines(n, Math.min(AT_ONCE, rows - n), line));
}

export const modulePath = (n: number): string =>
  `packages/p${Math.floor(n / 1000)}/d${Math.floor(n / 25) % 40}/unit${n}.js`;

export function writeModules({ cwd }: Places, count: number): void {
  for (let n = 0; n < count; n++)
    layFiles(cwd, { [modulePath(n)]: `export function weigh${n}(load) {\n  return load * ${n};\n}\n` });
}

const ROW_BYTES = 50;
export const rowsIn = (bytes: number): number => Math.floor(bytes / ROW_BYTES);
export const rowName = (n: number): string => `row${n}x`;

export function writeTable({ cwd }: Places, name: string, bytes: number): void {
  const row = (n: number): string => `${`${rowName(n)},${(n * 7919) % 100_003},Zürich,`.padEnd(ROW_BYTES - 2, "-")}\n`;
  layFiles(cwd, { [name]: lines(0, rowsIn(bytes), row) });
}
