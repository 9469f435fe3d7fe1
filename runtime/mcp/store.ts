import type * as z from "zod";
import type { Installation } from "../session/session.ts";
import { writePrivate } from "../support/files.ts";
import { contentHash } from "../support/ids.ts";
import { isTable, parseJson } from "../support/json.ts";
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
    await writePrivate(this.#installation.host.files, await this.path(), JSON.stringify({ version: VERSION, value }));
  }

  async remove(): Promise<void> {
    await this.#installation.host.files.remove(await this.path());
  }
}
