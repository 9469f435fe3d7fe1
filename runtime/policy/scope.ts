import type { Config } from "../config/schema.ts";
import { openSkills } from "../extensions/places.ts";
import { credentialPaths } from "../sandbox/places.ts";
import { readableOutput, topOf } from "../session/lineage.ts";
import type { Fold, Session, Workspace } from "../session/session.ts";
import { rootsOf } from "../session/workspace.ts";
import { unlessUnreachable } from "../support/errors.ts";
import { isWithin, movedPath } from "../support/paths.ts";
import { compilePath, type PathPattern } from "./path-patterns.ts";
import { COMMAND_RULES, HOST_RULE, parseRule, type Rule, type RuleWord, ruleWords } from "./rule-syntax.ts";
import { resolveTarget } from "./targets.ts";

export interface CompiledRule extends Rule {
  path?: PathPattern;
  words?: RuleWord[];
}

/** Everything that judging needs to know, so that it needs no session. Paths are resolved. */
export interface Scope {
  workspace: Workspace;
  userHome: string;
  tillerHome: string;
  /** The folders of stored output that the model may read. */
  output: string[];
  /** The folders of the user's skills. */
  skills: readonly string[];
  temp: string;
  /** Files and folders of credentials, in lower case. */
  credentials: string[];
  allow: CompiledRule[];
  ask: CompiledRule[];
  deny: CompiledRule[];
}

const rememberedRules: Fold<Set<string>> = {
  initial: () => new Set(),
  apply(rules, event) {
    if (event.type === "rules_remembered") for (const rule of event.rules) rules.add(rule);
  },
};

type Setting = Pick<Session, "host" | "workspace" | "home">;

function compileIn(session: Setting, texts: string[], restricts: boolean): Promise<CompiledRule[]> {
  return Promise.all(
    texts.map(parseRule).map(async (rule) => {
      if (rule.pattern === undefined || rule.name === HOST_RULE) return rule;
      return COMMAND_RULES.includes(rule.name)
        ? { ...rule, words: ruleWords(rule.pattern) }
        : { ...rule, path: await compilePath(session, rule.pattern, restricts) };
    }),
  );
}

/** A rule about a file holds for its counterpart in a copy, however the rule spells the path. */
async function compile(session: Setting, texts: string[], restricts: boolean): Promise<CompiledRule[]> {
  const {
    host,
    home,
    workspace: { root, copy },
  } = session;
  if (!copy) return compileIn(session, texts, restricts);
  const { original } = copy;
  return (await compileIn({ host, home, workspace: original }, texts, restricts)).flatMap((rule) => {
    const { path } = rule;
    if (!path) return [rule];
    const base = movedPath({ from: original.root, to: root }, path.base);
    const matches = (given: string): boolean =>
      isWithin(root, given) && path.matches(movedPath({ from: root, to: original.root }, given));
    return [rule, { ...rule, path: { ...path, base, matches } }];
  });
}

/** The file tools are kept from what the sandbox hides, unless the user chose to work there. */
async function findCredentials({ host, workspace }: Setting): Promise<string[]> {
  const found: string[] = [];
  for (const path of [...credentialPaths(host), `${host.system.homeDirectory}/.npmrc`]) {
    const real =
      (await unlessUnreachable(host.files.info(path))) && (await unlessUnreachable(host.files.realPath(path)));
    if (!rootsOf(workspace).some((folder) => isWithin(real ?? path, folder))) found.push(path, real ?? path);
  }
  return [...new Set(found.map((path) => path.toLowerCase()))];
}

export async function buildScope(
  session: Setting,
  output: string[],
  { allow, ask, deny }: Record<"allow" | "ask" | "deny", string[]>,
): Promise<Scope> {
  const { files, system } = session.host;
  return {
    workspace: session.workspace,
    userHome: (await resolveTarget(files, "read", system.homeDirectory)).real,
    tillerHome: session.home,
    output,
    skills: [],
    temp: (await resolveTarget(files, "read", system.tempDirectory)).real,
    credentials: await findCredentials(session),
    allow: await compile(session, allow, false),
    ask: await compile(session, ask, true),
    deny: await compile(session, deny, true),
  };
}

export function rulesInForce(session: Session): Record<"allow" | "ask" | "deny", string[]> {
  const { allow, ask, deny } = session.config.permissions;
  return { allow: [...new Set([...allow, ...topOf(session).view(rememberedRules)])], ask, deny };
}

interface Cache {
  last?: { config: Config; workspace: Workspace; remembered: number; scope: Scope };
}

const createCache = (): Cache => ({});

export async function scopeOf(session: Session): Promise<Scope> {
  const cache = session.service(createCache);
  const { config, workspace } = session;
  const remembered = topOf(session).view(rememberedRules).size;
  if (cache.last?.config !== config || cache.last.workspace !== workspace || cache.last.remembered !== remembered)
    cache.last = {
      config,
      workspace,
      remembered,
      scope: await buildScope(session, readableOutput(session), rulesInForce(session)),
    };
  cache.last.scope.skills = openSkills(session).folders;
  return cache.last.scope;
}
