import type { Feature, Request, Step } from "./feature.ts";
import {
  lastWords,
  modulePath,
  type Places,
  rowName,
  rowsIn,
  sessionId,
  writeLedger,
  writeModules,
  writeSession,
  writeSessions,
  writeTable,
} from "./inputs.ts";

export interface Scenario {
  /** The usual size. */
  size: number;
  unit: string;
  write(places: Places, size: number): void;
  /** In the order in which they run. */
  features(size: number, cwd: string): Feature[];
}

const COMMANDS = "/v1/sessions/{session}/commands";

const step = (name: string, tool: string, args: object, proof: string): Step => ({
  name,
  call: { name: tool, args },
  proof,
});

/** Undo asks first after a command, and not after an edit. */
function review(path: string, added: string, asks: boolean): Request[] {
  return [
    {
      name: "diff",
      proof: `+${added}`,
      command: ["session", "diff"],
      api: { path: "/v1/sessions/{session}/diff" },
      terminal: { args: ["-c"], keys: "/diff\r", shows: "─ Changes" },
    },
    {
      name: "undo",
      proof: path,
      command: ["undo", "--yes"],
      api: { path: COMMANDS, body: { type: "undo", confirm: true } },
      terminal: { args: ["-c"], keys: "/undo\r", confirms: asks, shows: "Undone" },
    },
  ];
}

const sessions: Scenario = {
  size: 500,
  unit: "sessions",
  write: writeSessions,
  features(size, cwd) {
    const early = sessionId(2 - (size % 2));
    const list = {
      proof: `ticket-${sessionId(size)}`,
      command: ["session", "list"],
      api: { path: `/v1/sessions?cwd=${cwd}` },
      terminal: { keys: "/sessions\r" },
    };
    return [
      { name: "first list", ...list, without: ["session-index.json"] },
      { name: "list", ...list },
      {
        name: "search",
        proof: `ticket-${early}`,
        command: ["session", "search", `ticket-${early}`],
        api: { path: `/v1/search_sessions?cwd=${cwd}&text=ticket-${early}` },
        terminal: { keys: `/sessions ticket-${early}\r`, shows: `for ticket-${early}` },
      },
      { name: "--continue", resume: true, steps: [] },
      { name: "resume", resume: sessionId(size), steps: [] },
      { name: "start", steps: [] },
    ];
  },
};

const log: Scenario = {
  size: 10_000_000,
  unit: "bytes",
  write: ({ cwd, home }, size) => writeSession(home, cwd, 1, size),
  features() {
    const [id, proof] = [sessionId(1), lastWords(1)];
    const [args, path] = [["-r", id], `/v1/sessions/${id}`];
    return [
      { name: "first resume", resume: id, steps: [], without: [`sessions/${id}/outline.jsonl`] },
      { name: "show", proof, command: ["session", "show", id] },
      {
        name: "export",
        proof,
        command: ["session", "export", id, "--json"],
        api: { path: `${path}/export?format=jsonl` },
        terminal: { args, keys: "/export jsonl\r", shows: "Saved" },
      },
      { name: "replay", proof, api: { path: `${path}/events` } },
      {
        name: "fork",
        proof: '"id"',
        command: ["session", "fork", id, "--json"],
        api: { path: `${path}/commands`, body: { type: "fork" } },
        terminal: { args, keys: "/fork\r", shows: "Now in a copy" },
      },
      { name: "resume", resume: id, steps: [] },
    ];
  },
};

const ledger: Scenario = {
  size: 100_000,
  unit: "rows",
  write: writeLedger,
  features() {
    const by = (group: string): Pick<Request, "command" | "api" | "terminal"> => ({
      command: ["usage", "--by", group],
      api: { path: `/v1/usage?by=${group}` },
      terminal: { keys: `/usage ${group}\r` },
    });
    const proof = "local/model-2";
    const addRequest = (home: string): void => writeLedger({ home, cwd: home }, 1);
    return [
      { name: "first report", proof, ...by("model"), without: ["usage.sqlite"] },
      { name: "report", proof, ...by("model") },
      { name: "report after a request", proof: "2026-01-02", ...by("day"), after: addRequest },
    ];
  },
};

const files: Scenario = {
  size: 20_000,
  unit: "files",
  write: writeModules,
  features(size) {
    const n = size - 1;
    const [path, symbol] = [modulePath(n), `weigh${n}`];
    const write = (text: string): object => ({ command: `echo ${text} | tee -a ${path} | rev` });
    return [
      { name: "open", proof: "scripted", terminal: {} },
      {
        name: "@-completion",
        proof: path,
        api: { path: "/v1/sessions/{session}/files" },
        terminal: { keys: `@unit${n}` },
      },
      {
        name: "start",
        steps: [
          step("read", "read", { path }, symbol),
          step("glob", "glob", { pattern: `**/unit${n}.js` }, path),
          step("grep", "grep", { pattern: `${symbol}\\b` }, path),
          step("first writing command", "bash", write("first"), "tsrif"),
          step("writing command", "bash", write("second"), "dnoces"),
        ],
      },
      ...review(path, "second", true),
      { name: "first index", proof: path, command: ["search", symbol], without: ["cache/index"], only: "cli" },
      {
        name: "index search",
        proof: path,
        command: ["search", symbol],
        api: { path: `/v1/code_search?text=${symbol}` },
        terminal: { keys: `/search ${symbol}\r` },
      },
    ];
  },
};

const TABLE = "table.csv";

const file: Scenario = {
  size: 5_000_000,
  unit: "bytes",
  write: (places, size) => writeTable(places, TABLE, size),
  features(size) {
    const last = rowsIn(size) - 1;
    const edits = [1, last].map((n) => ({ old: rowName(n), new: `edited${n}` }));
    return [
      {
        name: "start",
        steps: [
          step("read the start", "read", { path: TABLE, limit: 100 }, rowName(99)),
          step("read the end", "read", { path: TABLE, offset: last }, rowName(last)),
          step("grep", "grep", { pattern: rowName(last) }, "Zürich"),
          step("edit", "edit", { path: TABLE, edits }, "Edited"),
        ],
      },
      ...review(TABLE, `edited${last}`, false),
    ];
  },
};

export const SCENARIOS: Record<string, Scenario> = { sessions, log, ledger, files, file };
