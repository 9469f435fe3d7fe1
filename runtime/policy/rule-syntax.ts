import { globProblem } from "../support/globs.ts";

/** `tool` or `tool(pattern)`. */
export interface Rule {
  text: string;
  name: string;
  pattern: string | undefined;
}

export const COMMAND_RULES = ["bash", "network", "unsandboxed"];
export const READ_RULES = ["read", "grep", "glob"];
export const EDIT_RULES = ["edit", "write", "delete", "move"];
export const HOST_RULE = "host_access";
export const FETCH_RULE = "web_fetch";
const WITH_PATTERN = [...COMMAND_RULES, ...READ_RULES, ...EDIT_RULES, HOST_RULE, FETCH_RULE];

const SHAPE = /^(mcp__[\w.:-]*\*|[\w.:-]+)(?:\((.*)\))?$/s;
const QUOTED = /'([^']*)'|"([^"]*)"|\\(.)/gs;

export function parseRule(text: string): Rule {
  const [, name = "", pattern] = SHAPE.exec(text.trim()) ?? [];
  return { text, name: name.toLowerCase(), pattern: pattern?.trim() };
}

/** What is wrong with a rule, if anything. A deny rule that silently matched nothing would protect nothing. */
export function ruleProblem(text: string): string | undefined {
  const { name, pattern } = parseRule(text);
  const start = `${JSON.stringify(text)} is not a rule`;
  if (!name) return `${start}. Write a tool's name, or one such as bash(git push), edit(docs/**) or read(private/**)`;
  if (pattern === undefined) return undefined;
  if (!WITH_PATTERN.includes(name)) return `${start}: only ${WITH_PATTERN.join(", ")} take a pattern`;
  if (!pattern) return `${start}: its brackets are empty. Write ${name} alone to match every call`;
  if (name === FETCH_RULE && !/^([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/i.test(pattern))
    return `${start}: name a host alone, such as ${name}(example.com), which covers its subdomains`;
  if (!COMMAND_RULES.includes(name)) {
    const problem = pattern.startsWith("!") ? "a pattern cannot be negated. Use a deny rule" : globProblem(pattern);
    return problem && `${start}: ${problem}`;
  }
  const unquoted = pattern.replace(QUOTED, "");
  if (/['"]/.test(unquoted)) return `${start}: a quote is not closed`;
  if (/[;&|<>`\n]|\$\(/.test(unquoted)) return `${start}: it must name one program. Write a rule for each in a chain`;
  if (/\*\S/.test(unquoted)) return `${start}: * may only end a word. Further arguments always match`;
  return undefined;
}

export interface RuleWord {
  text: string;
  /** It ended in an unquoted `*`. */
  open: boolean;
}

export function ruleWords(pattern: string): RuleWord[] {
  const words = (pattern.match(/(?:'[^']*'|"[^"]*"|\\.|\S)+/gs) ?? []).map((word) => {
    const open = /(?<!\\)\*$/.test(word);
    return { text: (open ? word.slice(0, -1) : word).replace(QUOTED, "$1$2$3"), open };
  });
  return words.at(-1)?.open && words.at(-1)?.text === "" ? words.slice(0, -1) : words;
}

/** A path as a pattern that matches only itself and what it holds. */
export function literalPattern(path: string): string {
  return path.replace(/[\\*?[\]{}]/g, "\\$&").replace(/\s$/, "$&/");
}
