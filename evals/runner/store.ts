import type { Host } from "@tiller/runtime/ports/host";
import { OWNER_ONLY_FOLDER } from "@tiller/runtime/session/locations";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { randomId } from "@tiller/runtime/support/ids";
import { type Release, tryLock } from "@tiller/runtime/support/lock";
import * as z from "zod";
import { readStored, save, saveJson } from "./files.ts";
import { type Attempt, FORMAT_VERSION, type TaskResult, taskResult } from "./result.ts";
import { fingerprintOf, keyOf, type Task } from "./task.ts";

const header = { id: z.string().regex(/^\w+$/), model: z.string().optional(), spent: z.number() };
type Header = z.output<z.ZodObject<typeof header>>;

const FOLDERS = ["results", "patches", "logs"];
export const RUN_FILES = [...FOLDERS, ".lock", "run.json", "report.json", "report.html", "predictions.json"];

/** A run's folder. One process holds it at a time. */
export class RunStore {
  readonly folder: string;
  readonly close: Release;
  readonly #host: Host;
  readonly #header: Header;
  #writing: Promise<void> = Promise.resolve();

  private constructor(host: Host, folder: string, stored: Header, close: Release) {
    this.#host = host;
    this.#header = stored;
    this.folder = folder;
    this.close = close;
  }

  /** `model` is the one that the configuration picks, where that is known. */
  static async open(host: Host, folder: string, model: string | undefined): Promise<RunStore> {
    await host.files.makeDirectory(folder, OWNER_ONLY_FOLDER).catch((error) => {
      throw new TillerError("usage", `Cannot keep results in ${folder} (${messageOf(error)}). Give --out a folder.`);
    });
    const release = await tryLock(host, `${folder}/.lock`, 200);
    if (!release)
      throw new TillerError("busy", `Another run is using ${folder}. Wait for it, or choose another --out.`);
    const stored = await readStored(host, `${folder}/run.json`, FORMAT_VERSION, header);
    const store = new RunStore(host, folder, { id: randomId(8), spent: 0, ...stored }, release);
    if (model && stored?.model && stored.model !== model) {
      await release();
      throw new TillerError("usage", `${folder} holds a run with ${stored.model}. Choose another --out for ${model}.`);
    }
    await store.#write();
    // A sandbox can hide only what exists when it starts.
    for (const name of FOLDERS) await host.files.makeDirectory(`${folder}/${name}`, OWNER_ONLY_FOLDER);
    return store;
  }

  /** Everything that a run writes, in a folder that may hold other things. */
  get paths(): string[] {
    return RUN_FILES.map((name) => `${this.folder}/${name}`);
  }

  get id(): string {
    return this.#header.id;
  }

  /** Includes attempts that left no result. */
  get spent(): number {
    return this.#header.spent;
  }

  spend(amount: number): Promise<void> {
    this.#header.spent += amount;
    return this.#write();
  }

  /** Binds the folder to a model, once that has produced something worth keeping. */
  async belongTo(model: string | undefined): Promise<void> {
    if (!model || this.#header.model) return;
    this.#header.model = model;
    await this.#write();
  }

  /** The saved result, and whether the task has changed since. */
  async read(task: Task): Promise<{ result: TaskResult; path: string; outdated: boolean } | undefined> {
    const path = `${this.folder}/results/${await keyOf(task)}.json`;
    const saved = await readStored(this.#host, path, FORMAT_VERSION, { fingerprint: z.string(), ...taskResult.shape });
    if (!saved) return undefined;
    const { fingerprint, ...result } = saved;
    return { result, path, outdated: fingerprint !== (await fingerprintOf(task)) };
  }

  async findPatch(task: Task): Promise<string | undefined> {
    const path = `${this.folder}/${patchPath(await keyOf(task))}`;
    return (await this.#host.files.info(path))?.size ? path : undefined;
  }

  /**
   * The result goes last, so a crash leaves none that lacks its patch. An attempt that never began changes only the
   * outcome of an earlier one. Resolves to the result as saved.
   */
  async write(task: Task, attempt: Attempt): Promise<TaskResult> {
    const key = await keyOf(task);
    let { result } = attempt;
    const earlier = result.session ? undefined : await this.read(task);
    if (earlier && !earlier.outdated) result = { ...earlier.result, outcome: result.outcome, reason: result.reason };
    else {
      await save(this.#host, `${this.folder}/${patchPath(key)}`, Buffer.from(attempt.patch, "base64"));
      await save(this.#host, `${this.folder}/${logPathIn(key)}`, attempt.log);
    }
    const saved = { version: FORMAT_VERSION, fingerprint: await fingerprintOf(task), ...result };
    await saveJson(this.#host, `${this.folder}/results/${key}.json`, saved);
    return result;
  }

  #write(): Promise<void> {
    this.#writing = this.#writing.then(() =>
      saveJson(this.#host, `${this.folder}/run.json`, { version: FORMAT_VERSION, ...this.#header }),
    );
    return this.#writing;
  }
}

export const patchPath = (key: string): string => `patches/${key}.patch`;
export const logPathIn = (key: string): string => `logs/${key}.jsonl`;
