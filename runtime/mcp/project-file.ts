import { readConfigBytes } from "../config/file.ts";
import { flatten } from "../config/layers.ts";
import type { ProjectPart } from "../config/project-parts.ts";
import { isKeyName } from "../config/secrets.ts";
import type { Installation } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { isTable, parseJson, type Table } from "../support/json.ts";
import { decode, oneLine, quote } from "../support/text.ts";
import { isPlainServer, serverName } from "./plain.ts";
import type { ServerEntry } from "./settings.ts";

/** Clients disagree on the unit of `timeout`. Nobody means a thousand seconds, or under a second. */
const MILLISECONDS_FROM = 1000;

async function parseFile(text: string, path: string): Promise<unknown> {
  if (text.includes("\0")) throw new TillerError("config", `${path} is not UTF-8 text. Save it as UTF-8.`);
  if (!text.trim()) return {};
  return parseJson(text) ?? (await import("./loose-json.ts")).parseLooseJson(text, path);
}

const asText = (value: unknown): unknown => (["number", "boolean"].includes(typeof value) ? String(value) : value);

function asTexts(table: unknown): unknown {
  if (!isTable(table)) return table;
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [name, asText(value)]));
}

/** Takes the spellings of other clients, and leaves out what only they understand, such as `autoApprove`. */
function inOurTerms(given: Table): Table {
  const { command, args, cwd, type, timeout, roles } = given;
  const oauth = isTable(given.oauth) ? given.oauth : {};
  const entry = {
    command,
    args: Array.isArray(args) ? args.map(asText) : args,
    env: asTexts(given.env),
    cwd,
    url: given.url ?? given.serverUrl ?? given.httpUrl,
    type: typeof type === "string" ? type.toLowerCase().replace(/^streamable[-_]?/, "") : type,
    headers: asTexts(given.headers),
    client_id: oauth.clientId,
    client_secret: oauth.clientSecret,
    callback_port: oauth.callbackPort,
    timeout: typeof timeout === "number" && timeout >= MILLISECONDS_FROM ? timeout / 1000 : timeout,
    roles,
    disabled: given.enabled === false || given.disabled,
  };
  return Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== undefined && value !== null));
}

/** All that the entry would run or send, for a person to consent to. Only a credential written out is hidden. */
function describe(
  name: string,
  { command, args = [], env = {}, cwd, url, headers = {}, client_secret }: ServerEntry,
): string {
  const pairs = (table: Record<string, string>): string[] =>
    Object.entries(table).map(
      ([key, value]) => `${quote(key)}=${isKeyName(key) && !value.includes("${") ? "(hidden)" : quote(value)}`,
    );
  if (command) {
    const line = [...pairs(env), ...[command, ...args].map(quote)].join(" ");
    return `MCP server ${name} runs, outside the sandbox${cwd ? `, in ${quote(cwd)}` : ""}: ${line}`;
  }
  const sent = pairs({ ...headers, ...(client_secret && { client_secret }) });
  return `MCP server ${name} connects to ${url}${sent.length > 0 ? `, sending ${sent.join(" ")}` : ""}`;
}

async function checked(entry: unknown): Promise<{ data?: ServerEntry | undefined; fault?: string | undefined }> {
  if (isPlainServer(entry)) return { data: entry };
  const { data, error } = (await import("./settings.ts")).serverEntry.safeParse(entry, { jitless: true });
  const [issue] = error?.issues ?? [];
  return {
    data,
    fault: issue && `${issue.path.join(".") || "it"} ${issue.message.replace(/^Invalid \w+:/, "is wrong:")}`,
  };
}

/** Reads `.mcp.json`. A faulty entry is named, and the rest load. */
export async function readServerFile({ host }: Installation, path: string): Promise<ProjectPart> {
  const content = decode((await readConfigBytes(host, path)) ?? new Uint8Array());
  const whole = await parseFile(content, path);
  const listed = isTable(whole) ? (whole.mcpServers ?? whole.servers ?? whole) : undefined;
  if (!isTable(listed)) throw new TillerError("config", `${path} must look like {"mcpServers": {"NAME": {…}}}.`);
  const servers = new Map<string, ServerEntry>();
  const warnings: string[] = [];
  for (const [given, value] of Object.entries(listed).filter(([key]) => key !== "$schema")) {
    const name = serverName(given);
    const { data, fault } = await checked(isTable(value) ? inOurTerms(value) : value);
    if (data && name && !servers.has(name)) servers.set(name, data);
    else {
      const why = fault || "it needs a name of its own, in letters and digits";
      warnings.push(`Skipping the server "${oneLine(given, 60)}" in ${path}: ${why}.`);
    }
  }
  return {
    content,
    enables: [...servers].map(([name, entry]) => describe(name, entry).replaceAll("\n", "\\n")),
    settings: servers.size > 0 ? flatten(Object.fromEntries(servers), path, ["mcp"]) : [],
    warnings,
  };
}
