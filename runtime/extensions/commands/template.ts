import { TillerError } from "../../support/errors.ts";
import { quote } from "../../support/text.ts";

const INLINE = /(?<=^|\s)!`([^`\n]+)`/g;
/** A price such as $5.00 is none. */
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d+)(?!\w|[.,]\d)|\$\{(\w+)\}/g;
const WORD = /"([^"]*)"(?=\s|$)|'([^']*)'(?=\s|$)|\S+/g;
const INERT_IN_SHELL = /^[\w@%+=:,./ -]*$/;

export interface Values {
  /** All that was typed after the name. */
  typed: string;
  /** For `${NAME}`. Others stay as written. */
  variables: ReadonlyMap<string, string>;
}

export function inlineCommands(body: string): string[] {
  return Array.from(body.matchAll(INLINE), ([, command = ""]) => command);
}

/** Within quotes of the author's, no quoting of ours is sure to keep a value from being run. */
function asShellText(value: string, command: string): string {
  if (INERT_IN_SHELL.test(value)) return value;
  if (!/['"\\]/.test(command)) return quote(value);
  throw new TillerError(
    "usage",
    `${quote(value)} cannot be put safely into \`${command}\`. Use plain words, or take the quotes out of that command.`,
  );
}

/**
 * Puts arguments and the output of each !`command` into a body. Neither is searched again, so both stay text.
 * Claude Code counted from $1 and now counts from $0; a body that has a $0 is taken to mean the latter.
 */
export async function fill(
  body: string,
  { typed, variables }: Values,
  run: (command: string) => Promise<string>,
): Promise<string> {
  const words = Array.from(typed.matchAll(WORD), ([word, double, single]) => double ?? single ?? word);
  const first = [...body.matchAll(PLACEHOLDER)].some(([placeholder]) => placeholder === "$0") ? 0 : 1;
  const valueFor = (index?: string, position?: string, variable?: string): string | undefined => {
    if (variable) return variables.get(variable);
    if (index) return words[Number(index)];
    return position ? words[Number(position) - first] : typed;
  };
  const substitute = (text: string, isCommand: boolean): string =>
    text.replace(PLACEHOLDER, (written, index, position, variable) => {
      const value = valueFor(index, position, variable);
      if (value === undefined) return written;
      return isCommand ? asShellText(value, text) : value;
    });
  // Splitting leaves the commands at the odd places.
  const parts = body.split(INLINE).map((part, at) => substitute(part, at % 2 === 1));
  let filled = "";
  for (const [at, part] of parts.entries()) filled += at % 2 === 1 ? await run(part) : part;
  return filled;
}
