import { type Arg, type Behaviour, literal, type Named, textsOf } from "./model.ts";
import { hasOption, isOption, list, type Parsed, parseOptions, valuesOf } from "./options.ts";

/** They open no file, so their arguments need not be known. */
const INERT = list(`: true false echo pwd basename dirname seq sleep tr expr whoami id uname nproc uptime which type
  printenv exit return break continue wait shift getconf arch locale free df ps pgrep yes`);

interface Reader {
  /** Options that take a value. */
  valued?: string;
  /** Options with which it writes, runs another program, or follows links to files that it does not name. */
  unsafe?: string;
  /** Options whose value is a file that it reads. */
  files?: string;
  /** Options whose value is a file that it overwrites. */
  outputs?: string;
  /** Its first operand is a pattern or script, unless one of these options gives that. */
  leading?: string;
  /** A further condition on being read-only. */
  safe?(parsed: Parsed, leading: string[]): boolean;
}

const SED_ADDRESS = String.raw`\d+|\$|/(?:[^/\\\n]|\\.)*/I?`;
const SED_SUBSTITUTE = String.raw`s([/|#,@:])(?:(?:(?!\1)[^\\\n]|\\.)*\1){2}[gpiI\d]*`;
const SED_PRINTING = new RegExp(String.raw`${SED_ADDRESS}|${SED_SUBSTITUTE}|[pdqnNP={};,~+!\s]`, "gy");
const isShort = (script: string): boolean => script.length < 2000;

const grep: Reader = {
  valued: "-e -f -m -A -B -C -d -D --regexp --file --include --exclude --exclude-dir",
  unsafe: "-R --dereference-recursive",
  files: "-f --file",
  leading: "-e -f --regexp --file",
};
const awk: Reader = {
  valued: "-F -v",
  leading: "",
  safe: ({ options }, scripts) =>
    options.every(({ name }) => name === "-F" || name === "-v") &&
    scripts.every((script) => isShort(script) && !/system|getline|ARGV|@|print.*[>|]/s.test(script)),
};

const READERS = new Map<string, Reader>([
  ...list(`cat ls head tail wc nl tac rev stat du cmp comm fold od hexdump strings readlink realpath md5sum
    sha1sum sha256sum sha512sum shasum cksum expand`).map((name): [string, Reader] => [name, {}]),
  ...Object.entries<Reader>({
    grep,
    egrep: grep,
    fgrep: grep,
    awk,
    gawk: awk,
    mawk: awk,
    rg: {
      valued: "-e -f -g -t -T -m -A -B -C -r -M --regexp --file --glob --iglob --type --replace",
      unsafe: "--pre --hostname-bin -L --follow",
      files: "-f --file",
      leading: "-e -f --regexp --file --files",
    },
    sed: {
      valued: "-e -f --expression --file",
      unsafe: "-i -I -f --in-place --file",
      leading: "-e -f --expression --file",
      safe: (_, scripts) => scripts.every((script) => isShort(script) && script.replace(SED_PRINTING, "") === ""),
    },
    jq: { valued: "-f --from-file --indent", files: "-f --from-file", leading: "-f --from-file" },
    sort: {
      valued: "-o -k -t -S -T --output",
      unsafe: "-o -T --output --compress-program --temporary-directory",
      outputs: "-o --output",
    },
    uniq: { valued: "-f -s -w", safe: ({ operands }) => operands.length < 2 && !operands[0]?.glob },
    xxd: { valued: "-l -s -c -g", safe: ({ operands }) => operands.length < 2 && !operands[0]?.glob },
    diff: { unsafe: "-r --recursive" },
    cut: { valued: "-d -f -c -b" },
    paste: { valued: "-d" },
    column: { valued: "-s -c" },
    tree: { valued: "-L -I -P -o", unsafe: "-o -R", outputs: "-o" },
    file: { unsafe: "-C --compile" },
    base64: { valued: "-o -w", unsafe: "-o --output", outputs: "-o --output" },
    date: {
      valued: "-d -f -r --date",
      unsafe: "-s --set",
      files: "-f --file",
      leading: "",
      safe: (_, formats) => formats.every((format) => format.startsWith("+")),
    },
    fd: { valued: "-e -t -d -E", unsafe: "-x -X -L --exec --exec-batch --follow", leading: "" },
  }),
]);

export const reads = (args: Arg[]): Named[] => args.map((arg) => ({ kind: "read", arg }));
export const overwrites = (args: Arg[]): Named[] => args.map((arg) => ({ kind: "write", arg, destroys: true }));

function applyReader(name: string, reader: Reader, args: Arg[]): Behaviour {
  const parsed = parseOptions(args, reader.valued);
  const hasLeading = reader.leading !== undefined && !hasOption(parsed, reader.leading);
  const leading = hasLeading ? parsed.operands.slice(0, 1) : valuesOf(parsed, "-e --expression");
  const files = parsed.operands.slice(hasLeading ? 1 : 0);
  if (name === "sed" && hasOption(parsed, "-i -I --in-place")) return { kind: "other", paths: overwrites(files) };
  const safe =
    args.every(({ exact }) => exact) &&
    !hasOption(parsed, reader.unsafe ?? "") &&
    (reader.safe?.(parsed, textsOf(leading)) ?? true);
  return {
    kind: safe ? "read" : "other",
    paths: [
      ...reads([...files, ...valuesOf(parsed, reader.files ?? "")]),
      ...overwrites(valuesOf(parsed, reader.outputs ?? "")),
    ],
  };
}

const FIND_RUNS = list("-exec -execdir -ok -okdir");
const FIND_FILTER = /^-(?:i?(?:name|path|regex|wholename)|[acm](?:time|min)|newer|size|empty)$/;

function find(args: Arg[]): Behaviour {
  const rest = args.slice(args.findIndex(({ text }) => !/^-[HLPEx]$/.test(text)));
  const end = rest.findIndex(({ text }) => isOption(text) || text === "(" || text === "!");
  const given = end < 0 ? rest : rest.slice(0, end);
  const starts = given.length > 0 ? given : [literal(".")];
  const filtered = args.some(({ text }) => FIND_FILTER.test(text));
  // With a filter, what is found is some entry beneath the start; without one, it is all of it.
  const found = starts.map((start) => (filtered ? { ...start, text: `${start.text}/{}` } : start));
  const paths = reads(starts);
  const runs: Arg[][] = [];
  let safe = args.every(({ exact, text }) => exact && text !== "-L" && text !== "-follow");
  for (let index = 0; index < args.length; index++) {
    const text = args[index]?.text ?? "";
    if (FIND_RUNS.includes(text)) {
      const start = index + 1;
      while (index < args.length && !/^[;+]$/.test(args[index]?.text ?? "")) index++;
      const fill = (arg: Arg): Arg[] =>
        arg.text === "{}" ? found.slice(0, 16) : [{ ...arg, exact: arg.exact && !arg.text.includes("{}") }];
      runs.push(args.slice(start, index).flatMap(fill));
    } else if (/^-(?:fprint[0f]?|fls|files0-from)$/.test(text)) {
      safe = false;
      if (text !== "-files0-from") paths.push(...overwrites(args.slice(index + 1, index + 2)));
    }
  }
  if (!args.some(({ text }) => text === "-delete")) return { kind: safe ? "read" : "other", paths, runs };
  return { kind: "other", paths: paths.concat(found.map((arg) => ({ kind: "replace", arg, destroys: true }))), runs };
}

/** Undefined for a program that is not known as a reader. */
export function readerBehaviour(name: string, args: Arg[]): Behaviour | undefined {
  if (INERT.includes(name)) return { kind: "read" };
  // With -v these set or evaluate a variable, whose subscript may run a command.
  if (name === "printf") return { kind: args[0]?.exact && !args[0].text.startsWith("-v") ? "read" : "other" };
  if (name === "test" || name === "[") return { kind: textsOf(args).includes("-v") ? "other" : "read" };
  if (name === "set")
    return { kind: args.every(({ text }) => /^(?:[-+][euxo]+|pipefail)$/.test(text)) ? "read" : "other" };
  if (name === "find") return find(args);
  const reader = READERS.get(name);
  return reader && applyReader(name, reader, args);
}
