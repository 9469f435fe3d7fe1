import { readKeys } from "../models/keys.ts";
import { topOf } from "../session/lineage.ts";
import type { Session } from "../session/session.ts";
import { TillerError, unlessUnreachable } from "../support/errors.ts";
import { basename, dirname } from "../support/path-syntax.ts";
import { stampOf } from "../support/stamps.ts";
import { decode, escapeRegExp } from "../support/text.ts";
import { isEnvFile, isExample, mayHoldSecrets } from "./secret-names.ts";
import { KEY_NAME, keysIn, looksGenerated, marker, redactPieces, redactShapes } from "./secret-shapes.ts";
import { envEntries, isDistinctive, secretsIn, secretsOfServer } from "./secret-values.ts";

export interface Redactor {
  redact(text: string): string;
}

const ENV_FILE_LIMIT = 1_000_000;
const KEY_FILE_LIMIT = 100_000;
/** Every call looks at each watched folder, so a walk adds no more once there are this many. */
const MOST_WATCHED = 50;

/** A value stays secret for the whole session, even once its file is moved or changed. */
class KnownSecrets implements Redactor {
  readonly #session: Session;
  readonly #names = new Map<string, string>();
  /** Keys and generated values, of which even a piece is secret. */
  readonly #divisible = new Map<string, string>();
  /** For each file and folder that secrets came from, its state when it was last read. */
  readonly #stamps = new Map<string, number>();
  readonly #keyStamps = new Map<string, number>();
  /** For each watched folder, the real paths of its dotenv files and whether each is only an example. */
  readonly #folders = new Map<string, Map<string, boolean>>();
  #pattern: RegExp | undefined;
  #config: unknown;
  #refreshing: Promise<void> | undefined;

  constructor(session: Session) {
    this.#session = session;
    for (const [name, value] of Object.entries(session.host.env)) this.#learn(name, secretsIn(name, value));
  }

  redact = (text: string): string => {
    if (this.#names.size > 0) this.#pattern ??= anyOf([...this.#names.keys()]);
    const named = this.#pattern
      ? text.replace(this.#pattern, (value) => marker(this.#names.get(value) ?? "secret"))
      : text;
    return redactPieces(redactShapes(named), this.#divisible);
  };

  add(name: string, value: string): void {
    this.#learn(name, [value].filter(isDistinctive));
  }

  watch(folder: string): void {
    if (!this.#folders.has(folder)) this.#folders.set(folder, new Map());
  }

  async takeFound(folder: string): Promise<void> {
    const envFiles = new Map<string, boolean>();
    await this.#readFolder(folder, envFiles);
    if ([...envFiles.values()].includes(false) && this.#folders.size < MOST_WATCHED) this.watch(folder);
  }

  async learnKeys(path: string): Promise<void> {
    if (!(await this.#changed(path, this.#keyStamps))) return;
    for (const key of keysIn(await this.#text(path, KEY_FILE_LIMIT))) this.#divisible.set(key, KEY_NAME);
  }

  /** Parallel calls share one pass, so that none goes ahead on a half-read file. */
  refresh(): Promise<void> {
    this.#refreshing ??= this.#readChanged().finally(() => {
      this.#refreshing = undefined;
    });
    return this.#refreshing;
  }

  async #readChanged(): Promise<void> {
    const { workspace, home, config } = this.#session;
    if ((await this.#changed(home)) || config !== this.#config) await this.#readProviderKeys();
    const inherited = this.#session.origin ? topOf(this.#session).service(createSecrets).#names : [];
    for (const [value, name] of inherited) this.#learn(name, [value]);
    for (const folder of [workspace.root, workspace.cwd, ...workspace.linked]) this.watch(folder);
    for (const [folder, envFiles] of this.#folders) {
      if (await this.#changed(folder)) await this.#readFolder(folder, envFiles);
      else await this.#readEnvFiles(envFiles);
    }
  }

  /** Learns what the folder's dotenv and key files hold now. */
  async #readFolder(folder: string, envFiles: Map<string, boolean>): Promise<void> {
    const { files } = this.#session.host;
    envFiles.clear();
    for (const { name } of (await unlessUnreachable(files.list(folder))) ?? []) {
      const path = mayHoldSecrets(name) && (await unlessUnreachable(files.realPath(`${folder}/${name}`)));
      if (path && isEnvFile(name)) envFiles.set(path, isExample(name));
      else if (path) await this.learnKeys(path);
    }
    await this.#readEnvFiles(envFiles);
  }

  async #readEnvFiles(envFiles: ReadonlyMap<string, boolean>): Promise<void> {
    for (const [path, example] of envFiles) {
      if (example || !(await this.#changed(path))) continue;
      const examples = [...envFiles].filter(([, isPublic]) => isPublic).map(([other]) => this.#entries(other));
      const published = new Set((await Promise.all(examples)).flat().map(([, value]) => value));
      for (const [name, value] of await this.#entries(path))
        if (!published.has(value)) this.#learn(name, secretsIn(name, value));
    }
  }

  async #readProviderKeys(): Promise<void> {
    const { config, host } = this.#session;
    const providers = Object.values(config.providers);
    const keys = [
      ...(await storedKeys(this.#session)),
      ...[config, ...providers].map(({ api_key_env }) => host.env[api_key_env ?? ""] ?? ""),
    ];
    for (const key of keys) this.#learn("API_KEY", secretsIn("API_KEY", key));
    for (const [name, value] of providers.flatMap(({ headers }) => Object.entries(headers ?? {})))
      this.#learn(name, secretsIn(name, value.replace(/^Bearer /, "")));
    for (const [name, value] of Object.values(config.mcp).flatMap(secretsOfServer)) this.#learn(name, [value]);
    this.#config = config;
  }

  async #entries(path: string): Promise<[string, string][]> {
    return envEntries(await this.#text(path, ENV_FILE_LIMIT));
  }

  async #text(path: string, limit: number): Promise<string> {
    const { files } = this.#session.host;
    // `.env` may be a virtualenv, or a password manager's pipe that would block.
    const info = await unlessUnreachable(files.info(path));
    if (info?.kind !== "file") return "";
    const bytes = await unlessUnreachable(files.readRange(path, 0, Math.min(info.size, limit)));
    return bytes ? decode(bytes) : "";
  }

  async #changed(path: string, stamps = this.#stamps): Promise<boolean> {
    const stamp = stampOf(await unlessUnreachable(this.#session.host.files.info(path)));
    if (stamps.get(path) === stamp) return false;
    stamps.set(path, stamp);
    return true;
  }

  #learn(name: string, values: string[]): void {
    for (const value of values.filter((value) => !this.#names.has(value))) {
      this.#names.set(value, name);
      if (looksGenerated(value)) this.#divisible.set(value, name);
      this.#pattern = undefined;
    }
  }
}

/** A damaged key file is reported when a key is needed from it; it must not also stop every tool result. */
async function storedKeys(session: Session): Promise<string[]> {
  try {
    return Object.values((await unlessUnreachable(readKeys(session))) ?? {});
  } catch (error) {
    if (error instanceof TillerError && error.code === "config") return [];
    throw error;
  }
}

function anyOf(values: string[]): RegExp {
  const longestFirst = values.toSorted((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map(escapeRegExp).join("|"), "g");
}

const createSecrets = (session: Session): KnownSecrets => new KnownSecrets(session);

export async function redactorFor(session: Session): Promise<Redactor> {
  const secrets = session.service(createSecrets);
  await secrets.refresh();
  return secrets;
}

/** For a credential that comes into use while the session runs. Its children learn it too. */
export function addSecret(session: Session, name: string, value: string): void {
  topOf(session).service(createSecrets).add(name, value);
}

/** If the path is a dotenv file, its folder's values are learnt now, before a call can move or print them. */
export async function noteSecretsIn(session: Session, path: string): Promise<void> {
  if (!isEnvFile(basename(path))) return;
  session.service(createSecrets).watch(dirname(path));
  await redactorFor(session);
}

/** For a folder in which a walk saw a dotenv or key file. */
export function noteSecretFolder(session: Session, folder: string): Promise<void> {
  return session.service(createSecrets).takeFound(folder);
}

/** Learns the private keys in a file, before a command can print a part of one that nothing would mark as such. */
export function noteKeysIn(session: Session, path: string): Promise<void> {
  return session.service(createSecrets).learnKeys(path);
}

/** Whether a write would put a marker where the model saw one in place of a secret. */
export function addsMarker(before: string, after: string): boolean {
  const count = (text: string): number => text.match(/\[redacted:[\w.-]+\]/g)?.length ?? 0;
  const now = count(after);
  return now > 0 && now > count(before);
}
