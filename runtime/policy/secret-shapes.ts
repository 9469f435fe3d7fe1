import { isSecretVariable } from "./secret-names.ts";

// Every pattern starts at a fixed prefix and either consumes its whole run or is bounded, so time is linear.

const TOKEN =
  /(?<=^|[^\w-]|\\n|[[;]\d{0,3}m)(?:(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|hf_|gsk_|xai-|pypi-|whsec_|AIza)[\w-]{20}[\w-]*|A[KS]IA[A-Z\d]{16}\b|eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+)/g;
const ASSIGNED = /(=(?<=\b(\w{4,64})=)["']?)([\w+/.~-]{16}[\w+/.~-]*=*)/g;
const IN_URL = /(:\/\/[^\s/:@]{0,128}:)([\w%+.~-]{16,512})(?=@)/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,12000}/g;

/** Leaves out the letter of an escape such as `\n`. */
const BASE64_RUN = /(?<!\\)[A-Za-z\d+/]{16,}=*/g;

export const KEY_NAME = "private-key";

export function marker(name: string): string {
  return `[redacted:${name}]`;
}

/** Tells a generated value from an identifier, which changes between letters, capitals and digits far less often. */
export function looksGenerated(value: string): boolean {
  const run = value.slice(0, 200).replace(/[^A-Za-z\d]/g, "");
  if (run.length < 16 || /EXAMPLE/i.test(run)) return false;
  const pieces = run.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
  return pieces >= run.length / 3 || (pieces > 2 && /^[\da-f]+$/i.test(run));
}

/** Behind a vendor's prefix less evidence will do; it need only differ from a CSS class or `npm_config_…`. */
function looksIssued(token: string): boolean {
  if (/EXAMPLE|x{12}/i.test(token)) return false;
  return /[A-Za-z\d]{20}/.test(token) || looksGenerated(token) || /^(?:sk|glpat|xox.)-.*\d{3}/.test(token);
}

/** For text that is known to lie inside a private key. */
export function redactKeyText(text: string): string {
  return text.replace(BASE64_RUN, marker(KEY_NAME));
}

/** Source code that handles keys has their first line too. */
function isRealKey(block: string): boolean {
  return (block.slice(0, 250).match(BASE64_RUN) ?? []).some((run) => run.length >= 60 || looksGenerated(run));
}

/** The content of each private key in a text, without its line breaks. */
export function keysIn(text: string): string[] {
  return (text.match(PRIVATE_KEY) ?? []).filter(isRealKey).map((block) => block.match(BASE64_RUN)?.join("") ?? "");
}

/** Redacts any 16 or more characters in a row of these secrets, which are given with their names. */
export function redactPieces(text: string, secrets: ReadonlyMap<string, string>): string {
  if (secrets.size === 0) return text;
  return text.replace(BASE64_RUN, (run) => {
    // A diff's plus sign is a base64 digit too.
    const piece = run.replace(/^\+/, "");
    for (const [secret, name] of secrets) {
      // A made-up value may hold what source does too, such as the hexadecimal digits in order.
      if (secret.includes(piece) && (name === KEY_NAME || looksGenerated(piece))) return marker(name);
    }
    return run;
  });
}

/** Redacts what is recognisably a secret although its value was not known beforehand. */
export function redactShapes(text: string): string {
  return text
    .replace(PRIVATE_KEY, (block) => (isRealKey(block) ? redactKeyText(block) : block))
    .replace(TOKEN, (token) => (looksIssued(token) ? marker("token") : token))
    .replace(ASSIGNED, (whole, start: string, name: string, value: string) =>
      isSecretVariable(name) && looksGenerated(value) ? start + marker(name) : whole,
    )
    .replace(IN_URL, (whole, start: string, value: string) =>
      looksGenerated(value) ? start + marker("password") : whole,
    );
}
