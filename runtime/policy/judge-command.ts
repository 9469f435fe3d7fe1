import { rootHolding } from "../session/workspace.ts";
import { dirname } from "../support/path-syntax.ts";
import { displayPath, isWithin, nameOf } from "../support/paths.ts";
import { oneLine, quote } from "../support/text.ts";
import type { CommandAccess } from "../tools/tool.ts";
import { allows, restricts } from "./command-rules.ts";
import { askedBy, type Column, type Concern, deniedBy, NETWORK_CLOSED } from "./concerns.ts";
import { floorForWrite, forbidden } from "./floor.ts";
import { exactRule, guardWrite, isEditAllowed, judgeRead, restrictions, type Target } from "./judge-path.ts";
import { foldersHolding } from "./places.ts";
import { COMMAND_RULES } from "./rule-syntax.ts";
import type { Scope } from "./scope.ts";
import { MILD_OPTIONS } from "./shell/git.ts";
import { type Analysis, type Invocation, textsOf, UNKNOWN } from "./shell/model.ts";
import { needsByNature } from "./shell/toolchains.ts";

/** A path that a command names. */
export interface NamedTarget extends Target {
  redirect: boolean;
  /** It is named as `folder/*`, which empties the folder. */
  emptied?: boolean;
}

export interface CommandFacts {
  analysis: Analysis;
  targets: NamedTarget[];
  network: boolean;
  unsandboxed: boolean;
  /** "off" is the user's choice; "none" means that no backend works. */
  sandbox: "on" | "off" | "none";
  networkSetting: "prompt" | "always" | "never";
  /** What a destructive git command would discard. */
  atStake?: Map<Invocation, string>;
}

type Need = "bash" | "network" | "unsandboxed";

const shown = ({ forms, identity }: Invocation): string =>
  `\`${oneLine((identity ?? textsOf(forms[0])).join(" ").replaceAll(UNKNOWN, "…"), 80)}\``;

const isConfined = ({ sandbox, unsandboxed }: CommandFacts): boolean => sandbox === "on" && !unsandboxed;

/** The kinds of rule that meet a need, the narrowest first. */
function meeting(need: Need, invocation?: Invocation): string[] {
  const natural = need !== "bash" && invocation && needsByNature(need, textsOf(invocation.forms[1]));
  return COMMAND_RULES.filter((name, rank) => rank >= COMMAND_RULES.indexOf(need) || (natural && name === "bash"));
}

/** Whether a rule without a pattern meets the need for every command. */
function isAllAllowed({ allow }: Scope, need: Need): boolean {
  return allow.some(({ name, words }) => !words?.length && meeting(need).includes(name));
}

function unmet(
  scope: Scope,
  need: Need,
  invocations: Invocation[],
  describe: (part: Invocation) => Concern,
): Concern[] {
  if (isAllAllowed(scope, need)) return [];
  return invocations.flatMap((part) => {
    const names = meeting(need, part);
    if (scope.allow.some(({ name, words }) => names.includes(name) && words?.length && allows(words, part))) return [];
    return { ...describe(part), rule: part.identity && `${names[0]}(${part.identity.map(quote).join(" ")})` };
  });
}

function ruleConcerns(scope: Scope, { analysis, network, unsandboxed }: CommandFacts): Concern[] {
  const inForce = ["bash", (network || unsandboxed) && "network", unsandboxed && "unsandboxed"];
  return [...scope.deny, ...scope.ask]
    .filter(({ name }) => inForce.includes(name))
    .flatMap((rule) => {
      const { words } = rule;
      const answers = words ? analysis.invocations.map((part) => restricts(words, part)) : ["yes"];
      if (answers.includes("yes")) return scope.deny.includes(rule) ? deniedBy(rule) : askedBy(rule);
      return answers.includes("maybe") ? askedBy(rule, false) : [];
    });
}

/** The destructive git commands that no rule allows. A rule must name the subcommand. */
export function unallowedDangers({ allow }: Scope, { invocations }: Analysis): Invocation[] {
  return invocations.filter((part) => {
    const { danger } = part;
    if (!danger) return false;
    const plain = { ...part, identity: ["git", ...danger.identity] };
    return !allow.some(
      ({ name, words = [] }) =>
        COMMAND_RULES.includes(name) &&
        words.some(({ text }) => text === danger.identity[0]) &&
        !words.some(({ text }) => MILD_OPTIONS.includes(text)) &&
        allows(words, plain),
    );
  });
}

/** The temporary folder is for scratch files, apart from a folder there that holds the project or the home folder. */
function isScratch({ temp, workspace, userHome }: Scope, path: string): boolean {
  return [temp, "/tmp", "/private/tmp"].some((folder) => {
    const top = `${folder}/${path.slice(folder.length).split("/")[1]}`;
    return isWithin(folder, dirname(path)) && !isWithin(top, workspace.root) && !isWithin(top, userHome);
  });
}

function pathConcerns(scope: Scope, facts: CommandFacts, target: NamedTarget, column: Column): Concern[] {
  const { real, kind } = target;
  if (target.emptied) return [floorForWrite(scope, target) ?? []].flat();
  const outside = foldersHolding(scope, real).length === 0;
  const scratch = outside && isScratch(scope, real);
  const concerns = restrictions(scope, target);
  if (kind === "read") {
    // What is not in the host's temporary folder can only be something that a command of this session made.
    if (scratch && target.size === undefined) return concerns;
    const escapes = facts.unsandboxed && facts.sandbox === "on";
    const reads = judgeRead(scope, target, "reach");
    return [
      ...concerns,
      ...reads.map((read): Concern => (escapes && read.column === "reach" ? { ...read, column: "person" } : read)),
    ];
  }
  // Outside the workspace the sandbox stops the write itself, so there would be nothing to approve.
  const stopped = outside && (scratch || isConfined(facts));
  const guards = guardWrite(scope, target).filter((guard) => !stopped || guard.column === "refused");
  const allowed = isEditAllowed(scope, target, "bash") || isAllAllowed(scope, "bash");
  if (guards.length === 0 && target.redirect && !scratch && !allowed)
    guards.push({
      column,
      reason: `It writes ${displayPath(real, scope.workspace)}.`,
      rule: exactRule("edit", scope, real),
    });
  return [...concerns, ...guards];
}

function doubtsOf({ doubts, paths }: Analysis): string[] {
  const unsure = paths.some(({ redirect, arg }) => redirect && !arg.exact);
  return [...doubts, ...(unsure ? ["It redirects to or from a file that is only known once it starts."] : [])];
}

export function accessFor(facts: CommandFacts): CommandAccess {
  const { analysis, targets, network, unsandboxed } = facts;
  const writes =
    doubtsOf(analysis).length > 0 ||
    analysis.invocations.some(({ kind }) => kind !== "read") ||
    analysis.paths.some(({ kind }) => kind !== "read");
  const runsGit = analysis.invocations.some(({ forms: [[program]] }) => nameOf(program?.text ?? "") === "git");
  const namesGitFiles = targets.some(({ kind, real }) => kind !== "read" && real.includes("/.git/"));
  // Where nothing enforces "read-only" it is a guess, and a checkpoint is never skipped on a guess.
  return { writes: writes || !isConfined(facts), git: writes && (runsGit || namesGitFiles), network, unsandboxed };
}

/** What it takes to let the command out of the sandbox, wholly or for the network. */
function reachConcerns(scope: Scope, facts: CommandFacts, acting: Invocation[]): Concern[] {
  const { analysis, network, networkSetting } = facts;
  if (network && networkSetting === "never") return [NETWORK_CLOSED];
  const escapes = facts.unsandboxed && facts.sandbox === "on";
  if (!escapes && !(network && networkSetting === "prompt")) return [];
  const [need, column, what] = escapes
    ? (["unsandboxed", "person", "would run outside the sandbox"] as const)
    : (["network", "reach", "would have the network"] as const);
  const parts = acting.length > 0 ? acting : analysis.invocations;
  const concerns = unmet(scope, need, parts, (part) => ({ column, reason: `${shown(part)} ${what}.` }));
  if ((parts.length === 0 || doubtsOf(analysis).length > 0) && !isAllAllowed(scope, need))
    concerns.push({ column, reason: `It ${what}.` });
  return concerns.map((concern) =>
    escapes && !concern.rule ? { ...concern, remedy: "--allow unsandboxed" } : concern,
  );
}

export function judgeCommand(scope: Scope, facts: CommandFacts): Concern[] {
  const { analysis, sandbox } = facts;
  const wholeHome = rootHolding(scope.workspace, scope.userHome) !== undefined;
  // Unconfined, any command can reach the network and the rest of the machine.
  const column: Column = wholeHome ? "person" : sandbox === "on" ? "command" : "reach";
  const why = wholeHome ? " The workspace holds your whole home folder, so every write asks." : "";
  const acting = analysis.invocations.filter(({ kind }) => kind === "check" || kind === "other");
  const toRun = [
    ...unmet(scope, "bash", acting, (part) =>
      part.kind === "check" && !wholeHome
        ? { column: "edit", reason: `${shown(part)} runs the project's code.` }
        : { column, reason: `${shown(part)} is not known to be read-only.${why}` },
    ),
    ...(isAllAllowed(scope, "bash") ? [] : doubtsOf(analysis)).map((reason): Concern => ({ column, reason })),
  ].map((concern) => (wholeHome && !concern.rule ? { ...concern, remedy: "--allow bash" } : concern));

  const dangers = unallowedDangers(scope, analysis).map(
    (part): Concern => ({
      column: "person",
      reason: `${part.danger?.what}${facts.atStake?.get(part) ?? ""}`,
      rule: `bash(git ${part.danger?.identity.join(" ")})`,
    }),
  );
  const dangerRules = new Set(dangers.map(({ rule }) => rule));
  const concerns: Concern[] = [
    ...ruleConcerns(scope, facts),
    ...dangers,
    ...reachConcerns(scope, facts, acting),
    ...facts.targets.flatMap((target) => pathConcerns(scope, facts, target, column)),
    ...toRun.filter(({ rule }) => !dangerRules.has(rule)),
  ];
  const setsUpTiller = ({ forms: [[program, verb]] }: Invocation): boolean =>
    /^tiller(?:\.js)?$/.test(nameOf(program?.text ?? "")) && /^(?:trust|setup)$/.test(verb?.text ?? "");
  if (analysis.invocations.some(setsUpTiller))
    concerns.push(forbidden("changes its own configuration, keys or records"));
  if (sandbox === "none")
    concerns.push({
      column: "person",
      reason: "No sandbox works here, so it would run unconfined.",
      remedy: "--no-sandbox",
    });
  return concerns;
}
