import type { Files } from "../../ports/files.ts";
import { hashOf } from "../../support/hash.ts";
import { parseJson } from "../../support/json.ts";
import type { Pace } from "../../support/pacer.ts";
import { decode, encode } from "../../support/text.ts";
import type { Document } from "./document.ts";
import type { Definition, Outline } from "./outline.ts";

// A segment indexes a batch of files and never changes. It is a table of offsets followed by small JSON records,
// so a query reads only the few that it needs. Terms and names are spread over their records by hash.
// Each record follows its own number, so that a damaged offset cannot pass one off as another.

export interface SegmentShape {
  documents: number;
  buckets: number;
}

/** Each number is the step from the previous document, times `SCALE`, plus the weight. */
type Postings = number[];
type Bucket = [key: string, postings: Postings][];
export type Table = "terms" | "names";
export type Visit = (document: number, weight: number) => void;

const SCALE = 64;
const KEYS_A_BUCKET = 8;
const OFFSET_BYTES = 4;

/** The index is damaged, or another process has replaced this part of it. */
export class BrokenIndex extends Error {}

function layoutOf({ documents, buckets }: SegmentShape): Record<Table | "definitions" | "spans" | "end", number> {
  const terms = documents * 2;
  return { definitions: 0, spans: documents, terms, names: terms + buckets, end: terms + buckets * 2 };
}

export function visitPostings(postings: Postings, visit: Visit): void {
  let document = 0;
  for (const posting of postings) {
    document += Math.floor(posting / SCALE);
    visit(document, posting % SCALE);
  }
}

export class SegmentWriter {
  readonly #definitions: string[] = [];
  readonly #spans: string[] = [];
  readonly #tables: Record<Table, Map<string, { last: number; postings: Postings }>> = {
    terms: new Map(),
    names: new Map(),
  };

  add(document: Document): void {
    const number = this.#definitions.length;
    this.#definitions.push(JSON.stringify(document.definitions));
    this.#spans.push(JSON.stringify({ prose: document.prose, imports: document.imports }));
    for (const table of ["terms", "names"] as const) {
      const lists = this.#tables[table];
      for (const [key, weight] of document[table]) {
        let list = lists.get(key);
        if (!list) {
          list = { last: 0, postings: [] };
          lists.set(key, list);
        }
        list.postings.push((number - list.last) * SCALE + Math.min(weight, SCALE - 1));
        list.last = number;
      }
    }
  }

  async finish(pause: Pace): Promise<{ shape: SegmentShape; bytes: Uint8Array }> {
    const buckets = 1 + Math.floor(this.#tables.terms.size / KEYS_A_BUCKET);
    const spread = (table: Table): Bucket[] => {
      const all = Array.from({ length: buckets }, (): Bucket => []);
      for (const [key, { postings }] of this.#tables[table]) all[hashOf(key) % buckets]?.push([key, postings]);
      return all;
    };
    const records: Uint8Array[] = [];
    for (const record of [...this.#definitions, ...this.#spans, ...spread("terms"), ...spread("names")]) {
      records.push(encode(`${records.length},${typeof record === "string" ? record : JSON.stringify(record)},`));
      await pause();
    }
    let offset = (records.length + 1) * OFFSET_BYTES;
    const bytes = new Uint8Array(records.reduce((sum, { length }) => sum + length, offset));
    const offsets = new DataView(bytes.buffer);
    for (const [index, record] of [...records, new Uint8Array()].entries()) {
      offsets.setUint32(index * OFFSET_BYTES, offset);
      bytes.set(record, offset);
      offset += record.length;
    }
    return { shape: { documents: this.#definitions.length, buckets }, bytes };
  }
}

export class SegmentReader {
  readonly #files: Files;
  readonly #path: string;
  readonly #shape: SegmentShape;
  readonly #layout: ReturnType<typeof layoutOf>;

  constructor(files: Files, path: string, shape: SegmentShape) {
    this.#files = files;
    this.#path = path;
    this.#shape = shape;
    this.#layout = layoutOf(shape);
  }

  async postings(table: Table, key: string): Promise<Postings> {
    const [bucket] = await this.#records<Bucket>(this.#layout[table] + (hashOf(key) % this.#shape.buckets), 1);
    return bucket?.find(([candidate]) => candidate === key)?.[1] ?? [];
  }

  async outline(document: number): Promise<Outline> {
    const [definitions = []] = await this.#records<Definition[]>(document, 1);
    const [spans = { prose: [], imports: [] }] = await this.#records<Omit<Outline, "definitions">>(
      this.#layout.spans + document,
      1,
    );
    return { definitions, ...spans };
  }

  allDefinitions(): Promise<Definition[][]> {
    return this.#records(0, this.#shape.documents);
  }

  async allNames(): Promise<Bucket> {
    return (await this.#records<Bucket>(this.#layout.names, this.#shape.buckets)).flat();
  }

  async #bytes(start: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = await this.#files.readRange(this.#path, start, length);
    if (!bytes || bytes.length !== length) throw new BrokenIndex(`${this.#path} is missing or cut short`);
    return bytes;
  }

  async #records<Value>(first: number, count: number): Promise<Value[]> {
    const offsets = new DataView((await this.#bytes(first * OFFSET_BYTES, (count + 1) * OFFSET_BYTES)).buffer);
    const start = offsets.getUint32(0);
    const text = decode(await this.#bytes(start, offsets.getUint32(count * OFFSET_BYTES) - start - 1));
    const parts = (parseJson(`[${text}]`) ?? []) as unknown[];
    if (parts.length !== count * 2 || parts[0] !== first) throw new BrokenIndex(`${this.#path} is damaged`);
    return parts.filter((_, index) => index % 2 === 1) as Value[];
  }
}
