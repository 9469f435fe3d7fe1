import { type Command, forEachChild, parse, type Redirect, type SyntaxNode, type Word } from "unbash";
import type { Environment } from "../../ports/processes.ts";
import { basename, resolve } from "../../support/path-syntax.ts";
import { ToolError } from "../../tools/tool.ts";
import { isStream } from "../floor.ts";
import { identityOf } from "./identity.ts";
import { type Analysis, type Arg, literal, type Named, UNKNOWN, unknownArg } from "./model.ts";
import { isOption, list } from "./options.ts";
import { behaviourOf, programName, steersPrograms } from "./programs.ts";
import { startedBy } from "./toolchains.ts";
import { expand, type WordContext } from "./words.ts";

export interface Surroundings {
  cwd: string;
  home: string;
  env: Environment;
}

const LIMITS = { characters: 1_000_000, depth: 200, parts: 20_000, path: 4096 };
/** A wrapper hands on all that follows it, so it counts for many levels of syntax. */
const WRAPPER_DEPTH = 10;
const DECLARING = list("export declare typeset local readonly");
const ASSIGNING = list("read mapfile readarray getopts unset");
const ARITHMETIC_TEST = /^-(?:eq|ne|lt|le|gt|ge)$/;

function tooLarge(what: string): ToolError {
  return new ToolError("too_large", `The command ${what}, so it was not run. Put it in a script file, or split it up.`);
}

/** Bash evaluates these as code, in which a variable's value can run a command. */
function evaluatesValues(node: SyntaxNode): boolean {
  const isNumber = (text: string): boolean => /^-?\d+$|^\$[?#]$/.test(text);
  if (node.type === "ArithmeticWord") return !isNumber(node.value);
  if (node.type === "TestUnary") return node.operator === "-v";
  if (node.type === "TestBinary")
    return ARITHMETIC_TEST.test(node.operator) && !(isNumber(node.left.text) && isNumber(node.right.text));
  if (node.type === "Assignment") return !!node.index;
  if (node.type !== "ParameterExpansion") return false;
  const subscript = node.index && !/^[\d@*]+$/.test(node.index.text);
  return node.prefix === "!" || !!subscript || /Slice|Transform|Unknown/.test(node.operation?.type ?? "");
}

/** Follows the syntax tree in order, keeping track of the folder and of variables set once. */
class Walk implements WordContext {
  readonly found: Analysis = { invocations: [], paths: [], doubts: new Set() };
  readonly home: string;
  readonly #env: Environment;
  readonly #variables = new Map<string, Arg>();
  #cwd: string;
  #previousCwd = UNKNOWN;
  #sourced = false;
  #characters = 0;

  constructor({ cwd, home, env }: Surroundings) {
    this.#cwd = cwd;
    this.home = home;
    this.#env = env;
  }

  variable(name: string): Arg {
    const set = this.#variables.get(name);
    if (set) return set;
    if (name === "HOME") return literal(this.home);
    if (name === "PWD") return { text: this.#cwd, exact: !this.#cwd.includes(UNKNOWN), glob: false };
    // The sandbox and the shell set these themselves.
    if (this.#sourced || /^(?:\W|\d|_$|TMPDIR|RANDOM|OLDPWD|REPLY|E?UID|BASH)/.test(name)) return unknownArg;
    return { text: this.#env[name] ?? "", exact: false, glob: false };
  }

  script(source: Arg, depth: number): void {
    if (!source.exact) this.#unknownProgram("It runs code that is only known once it starts.");
    this.#characters += source.text.length;
    if (this.#characters > 2 * LIMITS.characters) throw tooLarge("is too long");
    if (source.text !== UNKNOWN) this.#visit(parse(source.text.replaceAll(UNKNOWN, "$_")), depth);
  }

  #visit(node: SyntaxNode, depth: number): void {
    if (depth > LIMITS.depth) throw tooLarge("is nested too deeply");
    if (evaluatesValues(node)) this.found.doubts.add("It evaluates a variable as code.");
    const cwd = this.#cwd;
    if (node.type === "Script" && node.errors?.length)
      this.#unknownProgram(`Its syntax was not understood (${node.errors[0]?.message}).`);
    if (node.type === "Function") this.found.doubts.add("It defines a function.");
    if (node.type === "For" || node.type === "Select") {
      const [first, ...others] = this.#expand(node.wordlist ?? []);
      this.#assign(node.name.value, first && others.length === 0 ? first : unknownArg);
    }
    if (node.type === "ParameterExpansion" && node.operation?.operator.endsWith("="))
      this.#assign(node.parameter, unknownArg);
    if (node.type === "Redirect") this.#redirect(node);
    const forks = node.type === "Pipeline" && node.commands.length > 1;
    forEachChild(node, (child) => {
      this.#visit(child, depth + 1);
      if (forks) this.#cwd = cwd;
    });
    if (node.type === "Command") this.#command(node, depth);
    const subshell = /^(?:Subshell|CommandExpansion|ProcessSubstitution)$/.test(node.type);
    if (subshell || (node.type === "Statement" && node.background)) this.#cwd = cwd;
  }

  #expand(words: readonly Word[]): Arg[] {
    const args = words.flatMap((word) => expand(word, this));
    for (const { text } of args) this.#characters += text.length;
    if (this.#characters > 4 * LIMITS.characters) throw tooLarge("expands to too much text");
    return args;
  }

  #redirect({ operator, target }: Redirect): void {
    for (const arg of target ? this.#expand([target]) : []) {
      if (operator.endsWith("&") && arg.exact && /^(?:\d+-?|-)$/.test(arg.text)) continue;
      if (/^\/dev\/(?:tcp|udp)\//.test(arg.text)) this.found.doubts.add("It opens a network connection.");
      const kind = operator === "<" || operator === "<&" ? "read" : "write";
      this.#name({ kind, arg, redirect: true, destroys: kind === "write" && !operator.endsWith(">>") }, this.#cwd);
    }
  }

  #command(node: Command, depth: number): void {
    const toArgs = (item: Command["prefix" | "suffix"][number]): Arg[] => {
      if (item.type === "Word") return this.#expand([item]);
      if (item.type !== "Assignment") return [];
      const [value = unknownArg] = item.value.type === "Word" && !item.append ? this.#expand([item.value]) : [];
      return [{ ...value, text: `${item.name}=${value.text}` }];
    };
    const argv = [...this.#expand(node.name ? [node.name] : []), ...node.suffix.flatMap(toArgs)];
    for (const assignment of node.prefix.flatMap(toArgs)) this.#takeAssignment(assignment);
    const source = node.redirects.findLast(({ operator }) => operator.startsWith("<"));
    let input = source?.type === "HereString" && source.target ? this.#expand([source.target])[0] : undefined;
    if (source?.type === "HereDoc") {
      const expands = !source.delimiter?.quoted && /[$`\\]/.test(source.body.text);
      input = { text: source.body.text, exact: !expands, glob: false };
    }
    this.#invoke(argv, depth, input);
  }

  #takeAssignment(arg: Arg): boolean {
    const name = /^([A-Za-z_]\w*)=/.exec(arg.text)?.[1];
    if (name) this.#assign(name, { ...arg, text: arg.text.slice(name.length + 1) });
    return name !== undefined;
  }

  #assign(name: string, value: Arg): void {
    const once = !this.#variables.has(name) && value.text.length < LIMITS.path;
    this.#variables.set(name, once ? { ...value, exact: false } : unknownArg);
    if (!steersPrograms(name, value.text)) return;
    const words = [{ ...value, text: `${name}=${value.text}` }];
    const identity = value.text.includes(UNKNOWN) ? undefined : [`${name}=${value.text}`];
    this.found.invocations.push({ forms: [words, words], identity, kind: "other", cwd: this.#cwd });
  }

  #unknownProgram(doubt: string): void {
    this.found.doubts.add(doubt);
    this.found.invocations.push({
      forms: [[unknownArg], [unknownArg]],
      identity: undefined,
      kind: "other",
      cwd: this.#cwd,
    });
  }

  #name(named: Named, cwd: string): void {
    const { text, exact } = named.arg;
    if (exact && (text === "" || text === "-" ? !named.redirect : isStream(text))) return;
    if (this.found.paths.push({ ...named, cwd }) > LIMITS.parts) throw tooLarge("names too many files");
  }

  /** Moving into a folder counts as reading it, since what follows may list it without naming it. */
  #enter(folder: Arg): string {
    if (!folder.exact || folder.glob) this.found.doubts.add("It works in a folder that is only known once it starts.");
    this.#name({ kind: "read", arg: folder }, this.#cwd);
    const path = folder.text.includes(UNKNOWN) ? UNKNOWN : folder.text;
    if (path === UNKNOWN || (this.#cwd === UNKNOWN && !path.startsWith("/"))) return UNKNOWN;
    return this.#cwd.length + path.length > LIMITS.path ? UNKNOWN : resolve(this.#cwd, path);
  }

  /** Handles the commands that change the shell's own state; true when that is all they do. */
  #builtin(name: string, args: Arg[]): boolean {
    const operands = args.filter(({ text }) => !isOption(text));
    if (name === "cd" || name === "pushd" || name === "popd") {
      const [folder = literal(this.home)] = operands;
      const back = name === "popd" || folder.text === "-";
      const previous = { text: this.#previousCwd, exact: this.#previousCwd !== UNKNOWN, glob: false };
      [this.#previousCwd, this.#cwd] = [this.#cwd, this.#enter(back ? previous : folder)];
      return true;
    }
    if (name === "source" || name === ".") this.#sourced = true;
    if (DECLARING.includes(name))
      return args.filter((arg) => !this.#takeAssignment(arg) && !(arg.exact && /^\w+$/.test(arg.text))).length === 0;
    if (ASSIGNING.includes(name)) for (const { text } of operands) this.#assign(text, unknownArg);
    return name === "read" && args.every(({ text, exact }) => exact && /^(?:-r|\w+)$/.test(text));
  }

  #invoke(argv: Arg[], depth: number, input: Arg | undefined, inner = false): void {
    if (depth > LIMITS.depth) throw tooLarge("is nested too deeply");
    if (this.found.invocations.length >= LIMITS.parts) throw tooLarge("runs too many programs");
    const [first, ...args] = argv;
    if (!first) return;
    if (!first.exact || first.glob) this.#unknownProgram("It runs a program whose name is only known once it starts.");
    const program = { ...first, text: programName(first.text) };
    const written = [program, ...args];
    if (this.#builtin(program.text, args)) {
      this.found.invocations.push({
        forms: [written, written],
        identity: [program.text],
        kind: "read",
        cwd: this.#cwd,
      });
      return;
    }
    const behaviour = behaviourOf(program.text, args, input);
    const outer = this.#cwd;
    const cwd = behaviour.folder ? this.#enter(behaviour.folder) : outer;
    const plain = [program, ...(behaviour.args ?? args)];
    const identity = behaviour.identity ? [program.text, ...behaviour.identity] : identityOf(plain);
    const { kind, danger, doubt, script } = behaviour;
    this.found.invocations.push({ forms: [written, plain], identity, kind: inner ? "inner" : kind, cwd, danger });
    if (doubt) this.found.doubts.add(doubt);
    for (const named of behaviour.paths ?? []) this.#name(named, cwd);

    this.#cwd = cwd;
    for (const command of behaviour.runs ?? []) {
      const start = command.findIndex((arg) => !this.#takeAssignment(arg));
      if (start >= 0) this.#invoke(command.slice(start), depth + WRAPPER_DEPTH, input, inner);
    }
    if (script) this.script(script, depth + WRAPPER_DEPTH);
    const started = startedBy(basename(program.text), args);
    if (started) this.#invoke(started, depth + WRAPPER_DEPTH, input, true);
    if (!/^(?:eval|command|builtin)$/.test(program.text)) this.#cwd = outer;
  }
}

/** Finds every program that a command line starts and every path that it names. Touches nothing. */
export function analyse(command: string, surroundings: Surroundings): Analysis {
  if (command.length > LIMITS.characters) throw tooLarge(`is over ${LIMITS.characters} characters long`);
  if (command.includes(UNKNOWN))
    throw new ToolError("bad_command", "The command holds a NUL character, which no shell can take. Remove it.");
  const walk = new Walk(surroundings);
  walk.script(literal(command), 0);
  return walk.found;
}
