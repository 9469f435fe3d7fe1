import { basename } from "../../support/path-syntax.ts";
import type { Arg, Named } from "./model.ts";
import { hasOption, parseOptions, valuesOf } from "./options.ts";
import { overwrites, reads } from "./readers.ts";

const writes = (args: Arg[]): Named[] => args.map((arg) => ({ kind: "write", arg }));
const operands = (args: Arg[], valued?: string): Arg[] => parseOptions(args, valued).operands;
const removes = (args: Arg[]): Named[] => operands(args).map((arg) => ({ kind: "replace", arg, destroys: true }));

function transfer(args: Arg[], source: Named["kind"] | undefined, destination: Named["kind"]): Named[] {
  const parsed = parseOptions(args, "-t -S -m -o -g --target-directory");
  const arg = valuesOf(parsed, "-t --target-directory")[0] ?? parsed.operands.pop();
  if (!arg) return [];
  const into = parsed.operands.map(({ text }) => basename(text));
  const sources = source ? parsed.operands.map((from) => ({ kind: source, arg: from })) : [];
  return [...sources, { kind: destination, arg, into, destroys: !hasOption(parsed, "-n --no-clobber") }];
}

function changeModes(args: Arg[]): Named[] {
  const parsed = parseOptions(args);
  // The slash makes a link count as its target, which these programs follow.
  const whole = parsed.operands.map(
    (arg): Named => ({ kind: "replace", arg: { ...arg, text: arg.glob ? arg.text : `${arg.text}/` } }),
  );
  return hasOption(parsed, "-R --recursive") ? whole.slice(1) : writes(parsed.operands.slice(1));
}

function rsync(args: Arg[]): Named[] {
  const parsed = parseOptions(args, "-e --exclude --include");
  const arg = parsed.operands.at(-1);
  const destroys = parsed.options.some(({ name }) => name.startsWith("--del"));
  return arg && !arg.text.includes(":") ? [{ kind: destroys ? "replace" : "write", arg, destroys }] : [];
}

function dd(args: Arg[]): Named[] {
  const given = (key: string): Arg[] =>
    args.filter(({ text }) => text.startsWith(key)).map((arg) => ({ ...arg, text: arg.text.slice(key.length) }));
  return [...reads(given("if=")), ...overwrites(given("of="))];
}

const formats = (args: Arg[]): Named[] => writes(operands(args).filter(({ text }) => text.startsWith("/")));
const saves =
  (options: string): ((args: Arg[]) => Named[]) =>
  (args) =>
    overwrites(valuesOf(parseOptions(args, options), options));

const WRITERS = new Map<string, (args: Arg[]) => Named[]>(
  Object.entries({
    rm: removes,
    unlink: removes,
    rmdir: (args: Arg[]) => writes(operands(args)),
    shred: (args: Arg[]) => overwrites(operands(args, "-n -s")),
    truncate: (args: Arg[]) => overwrites(operands(args, "-s -r --size")),
    tee: (args: Arg[]) => (hasOption(parseOptions(args), "-a --append") ? writes : overwrites)(operands(args)),
    touch: (args: Arg[]) => writes(operands(args, "-d -r -t")),
    mkdir: (args: Arg[]) => writes(operands(args, "-m")),
    cp: (args: Arg[]) => transfer(args, "read", "write"),
    install: (args: Arg[]) => transfer(args, "read", "write"),
    mv: (args: Arg[]) => transfer(args, "replace", "replace"),
    ln: (args: Arg[]) => (operands(args).length > 1 ? transfer(args, undefined, "replace") : []),
    chmod: changeModes,
    chown: changeModes,
    chgrp: changeModes,
    curl: saves("-o --output"),
    wget: saves("-O --output-document"),
    rsync,
    dd,
    mkfs: formats,
    mke2fs: formats,
    mkswap: formats,
    wipefs: formats,
    blkdiscard: formats,
    sgdisk: formats,
  }),
);

/** The paths that a program is told to change, as far as it is known. */
export function writtenPaths(name: string, args: Arg[]): Named[] {
  return WRITERS.get(name.replace(/^mkfs\..*/, "mkfs"))?.(args) ?? [];
}
