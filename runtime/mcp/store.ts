import type * as z from "zod";
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../session/locations.ts";
import type { Installation } from "../session/session.ts";
import { contentHash } from "../support/ids.ts";
import { isTable, parseJson } from "../support/json.ts";
import { dirname } from "../support/path-syntax.ts";
import { decode, encode } from "../support/text.ts";

const VERSION = 1;

/** One owner-only JSON file under the home folder, named for the hash of its key. */
export class Stored<Value> {
  readonly #installation: Installation;
  readonly #folder: string;
  readonly #key: string;
  readonly #schema: z.ZodType<Value>;

  constructor(installation: Installation, folder: string, key: string, schema: z.ZodType<Value>) {
    this.#installation = installation;
    this.#folder = folder;
    this.#key = key;
    this.#schema = schema;
  }

  async path(): Promise<string> {
    return `${this.#installation.home}/mcp/${this.#folder}/${await contentHash(encode(this.#key))}.json`;
  }

  /** What is damaged or of another version counts as absent: listing or logging in again replaces it. */
  async read(): Promise<Value | undefined> {
    const bytes = await this.#installation.host.files.read(await this.path());
    const stored = bytes && parseJson(decode(bytes));
    if (!isTable(stored) || stored.version !== VERSION) return undefined;
    return this.#schema.safeParse(stored.value, { jitless: true }).data;
  }

  async write(value: Value): Promise<void> {
    const { files } = this.#installation.host;
    const path = await this.path();
    await files.makeDirectory(dirname(path), OWNER_ONLY_FOLDER);
    await files.write(path, encode(JSON.stringify({ version: VERSION, value })), OWNER_ONLY_FILE);
  }

  async remove(): Promise<void> {
    await this.#installation.host.files.remove(await this.path());
  }
}
