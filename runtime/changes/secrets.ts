import type { Redactor } from "../policy/redact.ts";
import { isEnvFile, isSecretFile } from "../policy/secret-names.ts";
import { marker } from "../policy/secret-shapes.ts";
import { envEntries, secretsIn } from "../policy/secret-values.ts";
import { nameOf } from "../support/paths.ts";
import { decode } from "../support/text.ts";

/** A dotenv file's earlier values are secrets too, though the session's redactor may never have seen them. */
function redactFile({ redact }: Redactor, path: string, text: string): (text: string) => string {
  if (!isSecretFile(nameOf(path))) return redact;
  if (!isEnvFile(nameOf(path))) return (whole) => whole.replace(/[^\r\n]+/g, marker("secret"));
  const secrets = envEntries(text).flatMap(([name, value]) =>
    secretsIn(name, value).map((secret) => ({ name, secret })),
  );
  return (whole) => redact(secrets.reduce((rest, { name, secret }) => rest.split(secret).join(marker(name)), whole));
}

/**
 * Redacts single lines of these versions of a file. Each is judged whole, since a hunk may show only the middle of
 * a key. Undefined when they hold no secret.
 */
export function lineRedactor(
  redactor: Redactor,
  path: string,
  versions: readonly Uint8Array[],
): ((line: string) => string) | undefined {
  const shown = new Map<string, string>();
  for (const text of versions.map(decode)) {
    const redact = redactFile(redactor, path, text);
    const redacted = redact(text);
    if (redacted === text) continue;
    const surviving = new Set(redacted.split("\n"));
    for (const line of text.split("\n").filter((line) => !surviving.has(line))) {
      shown.set(line, surviving.has(redact(line)) ? redact(line) : marker("secret"));
    }
  }
  return shown.size > 0 ? (line) => shown.get(line) ?? shown.get(line.replace(/^\ufeff/, "")) ?? line : undefined;
}
