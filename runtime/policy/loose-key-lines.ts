import { redactKeyText } from "./secret-shapes.ts";

const BOUNDARY = /(-----(?:BEGIN|END) [A-Z\d ]{1,40}-----)/;
/** What grep, diff, `cat -n` and source code put round a line. */
const keyLine = (content: string): RegExp =>
  new RegExp(String.raw`(?<=^\+?|[\s:"']|(?:^|-\d+)-)(?:${content})(?=(?:\\n|[\s"',+]){0,8}$)`);
/** PEM wraps at 64 characters and OpenSSH at 70. */
const FULL_LINE = keyLine("[A-Za-z\\d+/]{64}|[A-Za-z\\d+/]{70}");
const LAST_LINE = keyLine("[A-Za-z\\d+/]{16,70}={0,2}");

/** Unlike a hash in hexadecimal. */
const isMixed = (content = ""): boolean => /[g-z]/.test(content) && /[G-Z]/.test(content);

/** `endsKey` says that a private key's last line follows. */
function redactStretch(text: string, endsKey: boolean): string {
  const lines = text.split("\n");
  const full = lines.map((line) => isMixed(FULL_LINE.exec(line)?.[0]));
  return lines
    .map((line, index) => {
      const inBlock = full[index - 1] && (full[index] || full[index - 2]);
      const closes = endsKey && index >= lines.length - 3;
      const isKey = inBlock || closes || (full[index] && full[index + 1]);
      return isKey ? line.replace(LAST_LINE, (content) => (isMixed(content) ? redactKeyText(content) : content)) : line;
    })
    .join("\n");
}

/**
 * A command can print the middle or the end of a key that is in no known file, such as one in git's history. So lines
 * wrapped like a key's count as one, unless a boundary shows them to be something else, such as a certificate.
 */
export function redactLooseKeyLines(output: string): string {
  if (!/[A-Za-z\d+/]{64}|PRIVATE KEY/.test(output)) return output;
  const parts = output.split(BOUNDARY);
  return parts
    .map((part, index) => {
      const [above = "", below = ""] = [parts[index - 1], parts[index + 1]];
      const endsKey = /END.*PRIVATE KEY/.test(below);
      const isOther = /BEGIN(?!.*PRIVATE KEY)/.test(above) || (below.includes("END") && !endsKey);
      return index % 2 === 1 || isOther ? part : redactStretch(part, endsKey);
    })
    .join("");
}
