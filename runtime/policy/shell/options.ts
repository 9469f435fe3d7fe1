import type { Arg } from "./model.ts";

export interface Parsed {
  /** `-abc` is three options; one without a value has none. */
  options: { name: string; value?: Arg | undefined }[];
  operands: Arg[];
}

export const isOption = (text: string): boolean => text.startsWith("-") && text !== "-";

/** A space-separated list, as the tables write them. */
export const list = (names: string): string[] => names.split(/\s+/).filter(Boolean);

/**
 * Reads arguments as getopt does. `valued` lists the options that take a value. With `stopAtOperand`,
 * everything from the first operand on is left as it is, as a wrapper leaves it.
 */
export function parseOptions(args: Arg[], valued = "", stopAtOperand = false): Parsed {
  const takesValue = list(valued);
  const { options, operands }: Parsed = { options: [], operands: [] };
  for (let index = 0, arg = args[0]; arg; arg = args[++index]) {
    const { text } = arg;
    if (text === "--" || (stopAtOperand && !isOption(text)))
      return { options, operands: operands.concat(args.slice(text === "--" ? index + 1 : index)) };
    if (!isOption(text)) operands.push(arg);
    else if (text.startsWith("--") && text.includes("=")) {
      const at = text.indexOf("=");
      options.push({ name: text.slice(0, at), value: { ...arg, text: text.slice(at + 1) } });
    } else if (text.startsWith("--"))
      options.push({ name: text, value: takesValue.includes(text) ? args[++index] : undefined });
    else
      for (let at = 1; at < text.length; at++) {
        const name = `-${text[at]}`;
        if (takesValue.includes(name)) {
          options.push({ name, value: at + 1 < text.length ? { ...arg, text: text.slice(at + 1) } : args[++index] });
          break;
        }
        options.push({ name });
      }
  }
  return { options, operands };
}

/** Long options may be abbreviated, so `--out` counts as `--output`. */
function named({ options }: Parsed, names: string): Parsed["options"] {
  const wanted = list(names);
  return options.filter(({ name }) => wanted.some((full) => (name.length > 2 ? full.startsWith(name) : full === name)));
}

export function hasOption(parsed: Parsed, names: string): boolean {
  return named(parsed, names).length > 0;
}

export function valuesOf(parsed: Parsed, names: string): Arg[] {
  return named(parsed, names).flatMap(({ value }) => value ?? []);
}
