import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import type { FileTree } from "../project.ts";

/** Files by path. `{base}` stands for the folder that held them, in names and in text. */
export type Sample = Record<string, string | { base64: string }>;

const BASE = "{base}";

/** What Tiller rebuilds when it is missing, or keeps only while a process lives. */
const DERIVED = /\/(cache|locks|\.git)\/|\/(session-index\.json|usage\.(sqlite|stamp)|outline\.jsonl|report\.\w+)$/;

export function takeSample(base: string): Sample {
  const paths = readdirSync(base, { recursive: true, encoding: "utf8" })
    .filter((path) => !DERIVED.test(path) && statSync(`${base}/${path}`).isFile())
    .sort();
  return Object.fromEntries(
    paths.map((path) => {
      const bytes = readFileSync(`${base}/${path}`);
      const content = isUtf8(bytes) ? bytes.toString().replaceAll(base, BASE) : { base64: bytes.toString("base64") };
      return [path.replace(base, BASE), content];
    }),
  );
}

export function layOutSample(sample: Sample, base: string): FileTree {
  return Object.fromEntries(
    Object.entries(sample).map(([path, content]) => [
      `${base}/${path.replace(BASE, base)}`,
      typeof content === "string" ? content.replaceAll(BASE, base) : Buffer.from(content.base64, "base64"),
    ]),
  );
}
