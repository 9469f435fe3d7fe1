import type { Host } from "@tiller/runtime/ports/host";
import type { Installation } from "@tiller/runtime/session/session";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import * as z from "zod";
import { jsonLines, parseAs, parseJsonAs, readInput, readStored, saveJson } from "../runner/files.ts";
import { digest, MAX_TASKS, prompt } from "../runner/task.ts";

export const DATASETS = {
  lite: "SWE-bench/SWE-bench_Lite",
  verified: "SWE-bench/SWE-bench_Verified",
  full: "SWE-bench/SWE-bench",
};

const DATASET_SERVER = "https://datasets-server.huggingface.co";
const CACHE_VERSION = 1;
const PAGE_ROWS = 100;
const REQUEST_LIMIT_MS = 120_000;
const RETRY_WAITS_MS = [500, 2000, 8000];

/** Parsing drops every other field, so the answers are never stored, queued or sent. */
const instance = z.object({
  instance_id: z.string().regex(/^[\w.-]+$/),
  repo: z.string().regex(/^\w[\w.-]*\/[\w.-]+$/, "must be OWNER/NAME"),
  base_commit: z.string().regex(/^[0-9a-f]{40}$/, "must be a whole commit id"),
  problem_statement: prompt,
});
export type Instance = z.infer<typeof instance>;

const page = z.object({
  rows: z.array(z.object({ row_idx: z.int(), row: z.unknown(), truncated_cells: z.array(z.string()).default([]) })),
  num_rows_total: z.int().max(MAX_TASKS),
  partial: z.boolean().default(false),
});
type Page = z.infer<typeof page>;

export interface Selection {
  subset: keyof typeof DATASETS;
  split: string;
  /** A server that answers as the Hugging Face dataset server does. */
  mirror?: string;
}

async function fetchPage(host: Host, url: URL): Promise<Page> {
  let problem = "";
  for (const wait of [0, ...RETRY_WAITS_MS]) {
    await host.clock.sleep(wait);
    let answer: { status: number; text: string };
    try {
      const response = await host.fetch(url, { signal: AbortSignal.timeout(REQUEST_LIMIT_MS) });
      answer = { status: response.status, text: await response.text() };
    } catch (error) {
      problem = messageOf(error);
      continue;
    }
    if (answer.status === 200) return parseJsonAs(page, answer.text, `The answer from ${url.host}`);
    problem = `status ${answer.status}: ${answer.text.slice(0, 200)}`;
    if (answer.status < 500 && answer.status !== 429) break;
  }
  throw new TillerError("failed", `Cannot load the dataset from ${url.host} (${problem}). Try --mirror or --file.`);
}

const isCut = ({ truncated_cells }: Page["rows"][number]): boolean =>
  truncated_cells.some((name) => Object.hasOwn(instance.shape, name));

async function download(host: Host, address: URL): Promise<Instance[]> {
  const rowsAt = (offset: number, length: number): Promise<Page> =>
    fetchPage(host, new URL(`${address}&offset=${offset}&length=${length}`));
  const instances: Instance[] = [];
  for (let total = 1; instances.length < total; ) {
    const { rows, num_rows_total, partial } = await rowsAt(instances.length, PAGE_ROWS);
    total = num_rows_total;
    if (partial || rows[0]?.row_idx !== instances.length)
      throw new TillerError("failed", `${address.host} has only part of the dataset. Try --mirror or --file.`);
    for (const listed of rows) {
      const row = isCut(listed) ? (await rowsAt(listed.row_idx, 1)).rows[0] : listed;
      if (!row || isCut(row))
        throw new TillerError("failed", `${address.host} cuts row ${listed.row_idx} short. Use --file.`);
      instances.push(parseAs(instance, row.row, `Row ${row.row_idx} of the dataset`));
    }
  }
  return instances;
}

export async function loadDataset({ host, home }: Installation, selection: Selection): Promise<Instance[]> {
  const { subset, split, mirror = DATASET_SERVER } = selection;
  if (subset === "verified" && split !== "test") throw new TillerError("usage", "Verified has only a test split.");
  if (!/^https?:/.test(mirror) || !URL.canParse(mirror))
    throw new TillerError("usage", "The mirror must be an http or https address.");
  const address = new URL(`${mirror.replace(/\/+$/, "")}/rows`);
  address.search = `${new URLSearchParams({ dataset: DATASETS[subset], config: "default", split })}`;
  const path = `${home}/cache/swe-bench/${subset}-${split}-${await digest(address)}.json`;
  const cached = await readStored(host, path, CACHE_VERSION, { instances: z.array(instance) });
  if (cached) return cached.instances;
  const instances = await download(host, address);
  await saveJson(host, path, { version: CACHE_VERSION, instances });
  return instances;
}

/** A JSON array of rows, or one row a line. */
export async function loadInstanceFile(host: Host, path: string): Promise<Instance[]> {
  const text = await readInput(host, path);
  if (/^\s*\[/.test(text)) return parseJsonAs(z.array(instance), text, path);
  return jsonLines(text, path).map(({ text, where }) => parseJsonAs(instance, text, where));
}
