import { type Arg, type Behaviour, type Danger, literal, textsOf } from "./model.ts";
import { hasOption, list, type Parsed, parseOptions, valuesOf } from "./options.ts";
import { overwrites, reads } from "./readers.ts";

const READING = list(`status diff log show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree
  cat-file merge-base name-rev show-ref for-each-ref diff-tree diff-files diff-index check-ignore check-attr
  count-objects cherry range-diff whatchanged version`);
const HARMLESS_CONFIG =
  /^(?:(?:user|color|advice)\.[\w.]+=|core\.quotepath=|commit\.gpgsign=false$|core\.pager=(?:cat)?$)/i;
const HARMLESS_OPTION = /^(?:-C|-P|--no-pager|--no-optional-locks|--literal-pathspecs)$/;
const RUNS_PROGRAM = "--upload-pack --receive-pack --exec --open-files-in-pager";
/** A rule with one of these was not meant for the destructive form, though git lets a later option override it. */
export const MILD_OPTIONS = list("--no-force --mixed --soft --keep --merge");
const LISTING =
  /^(?:-[arvli]|-n\d*|-\d|--(?:all|remotes|verbose|list|show-current|(?:no-)?(?:merged|contains|color)|points-at|sort|format))$/;

const firstIs =
  (names: string, orNone = false): ((parsed: Parsed) => boolean) =>
  ({ operands: [first] }) =>
    first ? list(names).includes(first.text) : orNone;

function listsRefs(parsed: Parsed): boolean {
  const filters = hasOption(parsed, "-l --list --merged --no-merged --contains --points-at");
  return parsed.options.every(({ name }) => LISTING.test(name)) && (filters || parsed.operands.length === 0);
}

/** Subcommands that only read in some forms. */
const SOMETIMES_READING = new Map<string, (parsed: Parsed) => boolean>(
  Object.entries({
    branch: listsRefs,
    tag: listsRefs,
    stash: firstIs("list show"),
    worktree: firstIs("list"),
    submodule: firstIs("status", true),
    remote: firstIs("get-url", true),
    reflog: firstIs("show HEAD", true),
    clean: (parsed: Parsed) => hasOption(parsed, "-n --dry-run") && !hasOption(parsed, "--no-dry-run"),
    config: (parsed: Parsed) =>
      firstIs("get list")(parsed) ||
      hasOption(parsed, "-l --list --get-all --get-regexp") ||
      (parsed.options.length === 0 && parsed.operands.length === 1 && !firstIs("edit")(parsed)),
  }),
);

function pushDanger(parsed: Parsed): Danger | undefined {
  const [remote, ...refs] = textsOf(parsed.operands);
  if (hasOption(parsed, "-n --dry-run") && !hasOption(parsed, "--no-dry-run")) return undefined;
  const deletes = hasOption(parsed, "-d --delete --prune") || refs.some((ref) => ref.startsWith(":"));
  const forces = hasOption(parsed, "-f --force-with-lease --mirror") || refs.some((ref) => ref.startsWith("+"));
  if (!deletes && !forces) return undefined;
  const ranges = refs.map((ref) => {
    const [from, to = from] = ref.replace(/^\+/, "").split(":");
    return to === "HEAD"
      ? "HEAD..@{push}"
      : `${(!deletes && from) || "HEAD"}..${remote}/${to?.replace("refs/heads/", "")}`;
  });
  return {
    what: forces ? "A force-push can discard commits on the remote." : "It deletes a branch or tag on the remote.",
    identity: ["push", forces ? "--force" : "--delete"],
    previews: (ranges.length > 0 ? ranges : ["HEAD..@{push}"]).map((range) => [
      "log",
      "--oneline",
      "--end-of-options",
      range,
    ]),
  };
}

function dangerOf(subcommand: string, parsed: Parsed): Danger | undefined {
  const operands = textsOf(parsed.operands);
  const [first = "HEAD"] = operands;
  if (subcommand === "push") return pushDanger(parsed);
  if (subcommand === "reset" && hasOption(parsed, "--hard"))
    return {
      what: "A hard reset discards uncommitted work.",
      identity: ["reset", "--hard"],
      previews: [
        ["status", "--short", "--untracked-files=no"],
        ["log", "--oneline", "--end-of-options", `${first}..HEAD`],
      ],
    };
  if (subcommand === "clean") {
    const reach = ["-d", "-x", "-X"].filter((name) => hasOption(parsed, name));
    const kept = textsOf(valuesOf(parsed, "-e --exclude")).map((pattern) => `--exclude=${pattern}`);
    return {
      what: "git clean deletes untracked files.",
      identity: ["clean"],
      previews: [["clean", "-n", ...reach, ...kept, "--", ...operands]],
    };
  }
  if (subcommand === "stash" && first === "clear")
    return {
      what: "It discards every stash, which undo does not cover.",
      identity: ["stash", "clear"],
      previews: [["stash", "list"]],
    };
  return undefined;
}

/** A rule for one of these subcommands covers its destructive forms too, so "always" on a mild one says which it was. */
function mildIdentity(subcommand: string, { options, operands }: Parsed): string[] | undefined {
  if (subcommand === "push") return ["push", "--no-force"];
  if (subcommand === "stash" && operands.length === 0) return ["stash", "push"];
  const mode = options.find(({ name }) => /^--(?:soft|keep|merge)$/.test(name))?.name ?? "--mixed";
  return subcommand === "reset" ? ["reset", mode] : undefined;
}

export function gitBehaviour(args: Arg[]): Behaviour {
  const global = parseOptions(args, "-C -c --git-dir --work-tree --namespace --config-env", true);
  const [command = literal("version"), ...rest] = global.operands;
  const subcommand = command.text;
  const plain = global.options.every(({ name, value }) =>
    name === "-c"
      ? value?.exact && HARMLESS_CONFIG.test(value.text)
      : HARMLESS_OPTION.test(name) || name === "--version",
  );
  const parsed = parseOptions(rest, "-e -S -G -L -m --exclude --grep --output --push-option");
  const runsProgram = hasOption(parsed, RUNS_PROGRAM) || (subcommand === "grep" && hasOption(parsed, "-O"));
  const outputs = valuesOf(parsed, "--output");
  const reading = READING.includes(subcommand) || (SOMETIMES_READING.get(subcommand)?.(parsed) ?? false);
  const readOnly = reading && plain && outputs.length === 0 && args.every(({ exact }) => exact);
  const danger = reading ? undefined : dangerOf(subcommand, parsed);
  const leading = plain ? [] : args.slice(0, args.length - global.operands.length);
  const own = danger ? plain && danger.identity : mildIdentity(subcommand, parsed);
  const identity = own && leading.every(({ exact }) => exact) && [...textsOf(leading), ...own];
  const folders = valuesOf(global, "-C");
  // `git show HEAD:path` prints the file as surely as cat does.
  const named = /^(?:diff|blame|show|log|cat-file)$/.test(subcommand)
    ? parsed.operands.map((arg) => ({ ...arg, text: arg.text.replace(/^[^:]*:\/?/, "") }))
    : [];
  return {
    kind: readOnly && !runsProgram ? "read" : "other",
    args: plain && global.operands.length > 0 ? global.operands : args,
    folder: folders.length > 1 ? { text: textsOf(folders).join("/"), exact: false, glob: false } : folders[0],
    paths: [...reads(named), ...overwrites(outputs)],
    danger,
    ...(identity && { identity }),
    doubt: runsProgram ? "It has git run another program." : undefined,
  };
}
