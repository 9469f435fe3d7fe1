import { nameOf } from "../support/paths.ts";
import type { RuleWord } from "./rule-syntax.ts";
import { type Arg, type Invocation, textsOf } from "./shell/model.ts";
import { isOption } from "./shell/options.ts";

function matchesWord({ text, open }: RuleWord, word: string): boolean {
  // `npm run test:*` is commonly written to mean `test` itself too.
  return open ? word.startsWith(text) || `${word}:` === text : word === text;
}

function startsWith(words: string[], rule: RuleWord[]): boolean {
  return rule.length <= words.length && rule.every((word, index) => matchesWord(word, words[index] ?? ""));
}

function knownStart(args: Arg[]): string[] {
  const unknown = args.findIndex(({ exact }) => !exact);
  return textsOf(unknown < 0 ? args : args.slice(0, unknown));
}

/** An allow rule is read narrowly: the command, or its identity, must start with the rule's words. */
export function allows(rule: RuleWord[], { forms, identity }: Invocation): boolean {
  return [...forms.map(knownStart), identity ?? []].some((words) => startsWith(words, rule));
}

function hasFlag(words: string[], flag: RuleWord): boolean {
  if (words.some((word) => matchesWord(flag, word) || word.startsWith(`${flag.text}=`))) return true;
  const letters = words.filter((word) => /^-[A-Za-z]+$/.test(word)).join("");
  return /^-[A-Za-z]+$/.test(flag.text) && [...flag.text].every((letter) => letters.includes(letter));
}

/**
 * A deny or ask rule is read broadly: the program may be anywhere, its options may come in any order,
 * and others may stand between. "maybe" is for words that are only known once the command runs.
 */
export function restricts([program, ...rule]: RuleWord[], { forms, identity }: Invocation): "yes" | "maybe" | "no" {
  const [first, ...args] = forms[0];
  if (!program) return "yes";
  if (!first) return "no";
  if (!matchesWord({ ...program, text: nameOf(program.text) }, nameOf(first.text)))
    return (first.exact && !first.glob) || first.text.includes("=") ? "no" : "maybe";
  const isUnsure = ({ exact, glob }: Arg): boolean => !exact || glob;
  const operands = rule.filter(({ text }) => !isOption(text));
  let next = 0;
  for (const [index, arg] of args.entries()) {
    const wanted = operands[next];
    if (!wanted) break;
    if (matchesWord(wanted, arg.text) || matchesWord(wanted, arg.text.replace(/^\.\//, ""))) next++;
    else if (isOption(arg.text) || (isOption(args[index - 1]?.text ?? "") && arg.exact)) continue;
    else if (!isUnsure(arg)) return "no";
    else if (!isOption(args[index - 1]?.text ?? "")) return "maybe";
  }
  const words = [...textsOf(args), ...(identity ?? [])];
  if (next === operands.length && rule.every((word) => !isOption(word.text) || hasFlag(words, word))) return "yes";
  return args.some(({ exact }) => !exact) ? "maybe" : "no";
}
