import type { Host } from "@tiller/runtime/ports/host";
import { OWNER_ONLY_FOLDER } from "@tiller/runtime/session/locations";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { isWithin } from "@tiller/runtime/support/paths";
import { decode, encode } from "@tiller/runtime/support/text";
import { dirname, resolve } from "pathe";
import * as z from "zod";
import type { Tree } from "./task.ts";

const MAX_INPUT_BYTES = 400_000_000;
const MAX_TREE_BYTES = 20_000_000;

export async function save({ files }: Host, path: string, content: string | Uint8Array): Promise<void> {
  await files.makeDirectory(dirname(path), OWNER_ONLY_FOLDER);
  await files.write(path, typeof content === "string" ? encode(content) : content);
}

export const saveJson = (host: Host, path: string, value: unknown): Promise<void> =>
  save(host, path, `${JSON.stringify(value, null, 2)}\n`);

export async function readInput({ files }: Host, path: string): Promise<string> {
  const refuse = (why: string): never => {
    throw new TillerError("usage", `Cannot use ${path}: ${why}.`);
  };
  if (((await files.info(await files.realPath(path)))?.size ?? 0) > MAX_INPUT_BYTES) refuse("it is over 400 MB");
  const bytes = (await files.read(path).catch((error) => refuse(messageOf(error)))) ?? refuse("there is no such file");
  try {
    if (!bytes.includes(0)) return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  return refuse("it is not UTF-8 text. Save it as UTF-8");
}

/** `where` names the file or line in the error. */
export function parseAs<Schema extends z.ZodType>(schema: Schema, value: unknown, where: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path.map(String), message].join(": "));
  throw new TillerError("usage", `${where}: ${problems.slice(0, 3).join("; ")}`);
}

export function parseJsonAs<Schema extends z.ZodType>(schema: Schema, text: string, where: string): z.output<Schema> {
  try {
    return parseAs(schema, JSON.parse(text), where);
  } catch (error) {
    throw error instanceof SyntaxError
      ? new TillerError("usage", `${where}: not valid JSON (${error.message})`)
      : error;
  }
}

/** The lines that hold something, each with its place. */
export function jsonLines(text: string, path: string): { text: string; where: string }[] {
  return text
    .split(/\r\n?|\n/)
    .flatMap((line, at) => (line.trim() ? [{ text: line, where: `${path}, line ${at + 1}` }] : []));
}

/** One of Tiller's own files, or undefined when it is absent. */
export async function readStored<Shape extends z.ZodRawShape>(
  { files }: Host,
  path: string,
  version: number,
  shape: Shape,
): Promise<z.output<z.ZodObject<Shape>> | undefined> {
  const bytes = await files.read(path);
  if (!bytes) return undefined;
  const where = `Remove ${path} or choose another folder; this Tiller cannot read it`;
  return parseAs(
    z.object(shape),
    parseJsonAs(z.looseObject({ version: z.literal(version) }), decode(bytes), where),
    where,
  );
}

export async function readTree({ files }: Host, root: string): Promise<Tree> {
  const tree: Tree = {};
  let size = 0;
  async function visit(prefix: string): Promise<void> {
    const entries = (await files.list(`${root}/${prefix}`)) ?? [];
    for (const { name, kind } of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = prefix + name;
      if (name === ".git") continue;
      if (kind === "directory") {
        await visit(`${path}/`);
        continue;
      }
      const info = await files.info(`${root}/${path}`);
      if (info?.kind !== "file") throw new TillerError("usage", `${root}/${path} must be a plain file or a folder.`);
      size += info.size;
      if (size > MAX_TREE_BYTES) throw new TillerError("usage", `${root} is over 20 MB. Make the task smaller.`);
      const data = Buffer.from((await files.read(`${root}/${path}`)) ?? []).toString("base64");
      tree[path] = { data, executable: (info.mode & 0o100) !== 0 };
    }
  }
  await visit("");
  return tree;
}

export async function writeTree({ files }: Host, root: string, tree: Tree): Promise<void> {
  for (const [path, { data, executable }] of Object.entries(tree)) {
    const target = `${root}/${path}`;
    // The agent may have left a link on the way.
    if ((await files.realPath(target)) !== target) throw new TillerError("failed", `${path} has become a link.`);
    await files.makeDirectory(dirname(target));
    await files.write(target, Buffer.from(data, "base64"), executable ? 0o755 : 0o644);
  }
}

/** Paths that cover `path` except for `spared`, which may lie inside it. */
export async function allBut(host: Host, path: string, spared: string): Promise<string[]> {
  if (!isWithin(path, spared)) return [path];
  if (path === spared) return [];
  const entries = (await host.files.list(path)) ?? [];
  return (await Promise.all(entries.map(({ name }) => allBut(host, resolve(path, name), spared)))).flat();
}

/** Where the files are, so that a missing one is named before anything runs. */
export function findAttachments({ files }: Host, base: string, paths: readonly string[]): Promise<string[]> {
  return Promise.all(
    paths.map(async (given) => {
      const path = resolve(base, given);
      if ((await files.info(await files.realPath(path)))?.kind === "file") return path;
      throw new TillerError("usage", `Cannot attach ${path}: there is no such file.`);
    }),
  );
}
