import type { Host } from "../ports/host.ts";
import type { Environment } from "../ports/processes.ts";
import type { Installation } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { ownEntry } from "../support/json.ts";
import { absolutePath } from "../support/paths.ts";
import type { ServerEntry } from "./settings.ts";

/** Where a server runs, and who must know its secrets. */
export interface Site extends Installation {
  root: string;
  /** The host whose PATH a server is started with. */
  trustedHost(): Promise<Host>;
  /** Hears each credential as it comes into use. */
  onSecret(name: string, value: string): void;
}

/** What a program needs to find its files, the display and the network. */
const INHERITED =
  /^(PATH|PATHEXT|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|TE?MP|XDG_\w+|(WAYLAND_)?DISPLAY|XAUTHORITY|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(LOCAL)?APPDATA|COMSPEC|HOME(DRIVE|PATH)|PROGRAM(DATA|FILES)|SYSTEM(DRIVE|ROOT)|USER(NAME|PROFILE)|WINDIR)$/i;
const VARIABLE = /\$\{(?:env:)?([^{}:]+)(?::-([^{}]*)|(:[^{}]*))?\}/g;

function expand({ host, root }: Site, text: string): string {
  const known: Environment = { ...host.env, workspaceFolder: root, userHome: host.system.homeDirectory };
  return text.replace(VARIABLE, (whole, name: string, fallback?: string, foreign?: string) => {
    if (foreign) throw new TillerError("config", `Tiller cannot fill in ${whole}. Name an environment variable there.`);
    const set = ownEntry(known, name);
    const value = fallback === undefined ? set : set || fallback;
    if (value !== undefined) return value;
    throw new TillerError("config", `Its entry names ${whole}, which is not set. Set it, and start Tiller again.`);
  });
}

/** The entry with its variables filled in. */
export function expanded(site: Site, entry: ServerEntry): ServerEntry {
  const one = (text: string | undefined): string | undefined => text && expand(site, text);
  const each = (table: Environment = {}): Environment =>
    Object.fromEntries(Object.entries(table).map(([name, value]) => [name, expand(site, value)]));
  const { command, args, env, cwd, url, headers, client_id, client_secret } = entry;
  return {
    ...entry,
    command: one(command),
    args: args?.map((word) => expand(site, word)),
    env: each(env),
    cwd: one(cwd),
    url: one(url),
    headers: each(headers),
    client_id: one(client_id),
    client_secret: one(client_secret),
  };
}

export function programOf(
  { host, root }: Site,
  { command = "", args = [], env, cwd = "." }: ServerEntry,
): { program: string; args: string[]; cwd: string; env: Environment } {
  const { homeDirectory } = host.system;
  const folder = absolutePath(cwd, root, homeDirectory);
  return {
    program: command.includes("/") ? absolutePath(command, folder, homeDirectory) : command,
    args,
    cwd: folder,
    env: { ...Object.fromEntries(Object.entries(host.env).filter(([name]) => INHERITED.test(name))), ...env },
  };
}

export function addressOf({ url = "" }: ServerEntry): URL {
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return new URL(url);
  throw new TillerError("config", "Its url must be a whole address, beginning with https:// or http://.");
}
