import type { Job } from "./job.ts";
import type { Definition, Outline } from "./outline.ts";
import { readSource } from "./read.ts";
import { SegmentReader, type Table, visitPostings } from "./segment.ts";
import type { Manifest } from "./store.ts";

interface Part {
  reader: SegmentReader;
  paths: string[];
  /** The number, among all the files, of its first. */
  first: number;
}

/** The segments as one index, in which each file has a number. */
export class IndexView {
  /** By number, relative to the root. Empty for a number that is no longer in use. */
  readonly paths: string[];
  readonly job: Job;
  readonly #parts: Part[] = [];

  constructor(job: Job, { segments }: Manifest) {
    this.job = job;
    let first = 0;
    for (const segment of segments) {
      const reader = new SegmentReader(job.host.files, `${job.directory}/${segment.name}`, segment);
      this.#parts.push({ reader, paths: segment.paths, first });
      first += segment.documents;
    }
    this.paths = ([] as string[]).concat(...segments.map(({ paths }) => paths));
  }

  pathOf(file: number): string {
    return this.paths[file] ?? "";
  }

  /** The files that hold a key, each with its weight. */
  async find(table: Table, key: string): Promise<Map<number, number>> {
    const found = new Map<number, number>();
    for (const { reader, paths, first } of this.#parts) {
      visitPostings(await reader.postings(table, key), (document, weight) => {
        if (paths[document]) found.set(first + document, weight);
      });
    }
    return found;
  }

  outline(file: number): Promise<Outline> {
    const part = this.#parts.findLast(({ first }) => first <= file);
    if (!part) throw new RangeError(`The index has no file ${file}.`);
    return part.reader.outline(file - part.first);
  }

  /** By file number. */
  async allDefinitions(): Promise<Definition[][]> {
    const all: Definition[][][] = [];
    for (const { reader } of this.#parts) {
      all.push(await reader.allDefinitions());
      await this.job.pause();
    }
    return all.flat();
  }

  /** The files whose code uses each name. */
  async allUsers(): Promise<Map<string, Set<number>>> {
    const users = new Map<string, Set<number>>();
    for (const { reader, paths, first } of this.#parts) {
      for (const [name, postings] of await reader.allNames()) {
        const files = users.get(name) ?? new Set();
        users.set(name, files);
        visitPostings(postings, (document) => paths[document] && files.add(first + document));
      }
      await this.job.pause();
    }
    return users;
  }

  /** From the disk. Empty for a file that has no text to show. */
  async text(file: number): Promise<string> {
    return (await readSource(this.job.host.files, `${this.job.root}/${this.pathOf(file)}`)).text;
  }
}
