import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Installation } from "../session/session.ts";
import { TillerError } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";
import { decode, encode } from "../support/text.ts";

export interface StoredKey {
  key: string;
  /** The one origin that it may be sent to. Without it, the provider's own. */
  origin?: string;
}

function keysPath({ home }: Installation): string {
  return `${home}/keys.json`;
}

/** By provider. */
export async function readKeys(installation: Installation): Promise<Record<string, string>> {
  const stored = Object.entries(await readStoredKeys(installation));
  return Object.fromEntries(stored.map(([provider, { key }]) => [provider, key]));
}

export async function readStoredKeys(installation: Installation): Promise<Record<string, StoredKey>> {
  const path = keysPath(installation);
  const bytes = await installation.host.files.read(path);
  if (!bytes) return {};
  const { keysFile } = await import("./keys-file.ts");
  const { data } = keysFile.safeParse(parseJson(decode(bytes)));
  if (data) return data.keys;
  throw new TillerError(
    "config",
    `${path} is damaged or from a newer Tiller. Move it away, then run \`tiller setup\`.`,
  );
}

/** Give `baseUrl` when the key is for a URL other than the preset's or the one under `[providers]`. */
export async function saveKey(
  installation: Installation,
  provider: string,
  key: string,
  baseUrl?: string,
): Promise<void> {
  const { host, home } = installation;
  const stored = { key: checkKey(key, "The key"), origin: baseUrl && new URL(baseUrl).origin };
  const { withLock } = await import("../support/lock.ts");
  await host.files.makeDirectory(home, OWNER_ONLY_FOLDER);
  await withLock(host, `${home}/locks/keys`, async () => {
    const path = keysPath(installation);
    const keys = { ...(await readStoredKeys(installation)), [provider]: stored };
    if (await host.files.info(path)) await host.files.setMode(path, OWNER_ONLY_FILE);
    await host.files.write(path, encode(`${JSON.stringify({ version: 1, keys }, null, 2)}\n`), OWNER_ONLY_FILE);
  });
}

/** The key without the white space that pasting adds. The error never quotes it. */
export function checkKey(text: string, source: string): string {
  const key = text.trim();
  if (/^[ -~]+$/.test(key)) return key;
  throw new TillerError("config", `${source} must be one line of plain ASCII, and is not. Copy the key again.`);
}
