import type { Redactor } from "../policy/redact.ts";
import type { Version } from "../protocol/changes.ts";
import type { Session } from "../session/session.ts";
import { fromByteText, isUtf8 } from "../support/byte-text.ts";
import { isBinary } from "../support/diff.ts";
import type { Hunk } from "../support/hunks.ts";
import { binaryPatch } from "./binary-patch.ts";
import type { Contents } from "./contents.ts";
import { lineRedactor } from "./secrets.ts";
import { whySkipped } from "./skipped.ts";
import { hasContent, type Move, shownPath } from "./versions.ts";

const NO_BLOB = "0".repeat(40);
const NO_NEWLINE = "\\ No newline at end of file";
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

export interface Viewer {
  session: Session;
  contents: Contents;
  redactor: Redactor;
}

export interface FilePatch {
  /** In git's format, redacted. A binary file is only named. */
  text: string;
  hunks: Pick<Hunk, "oldStart" | "newStart" | "lines">[];
  /** What a patch cannot say. */
  remarks: string[];
  redacted: boolean;
}

/** As git quotes a name, so that none can break out of its line. */
export function quoted(name: string): string {
  const spell = (character: string): string =>
    /["\\]/.test(character) ? `\\${character}` : `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const escaped = name.replace(/["\\]|[^ -~\u0080-\uffff]/g, spell);
  return escaped === name ? name : `"${escaped}"`;
}

function gitMode({ kind, mode }: Version): string {
  if (kind === "link") return "120000";
  return mode & 0o100 ? "100755" : "100644";
}

function header(from: string, path: string, before: Version | undefined, after: Version | undefined): string[] {
  const lines = [`diff --git ${quoted(`a/${from}`)} ${quoted(`b/${path}`)}`];
  if (after && !before) lines.push(`new file mode ${gitMode(after)}`);
  if (before && !after) lines.push(`deleted file mode ${gitMode(before)}`);
  const modes = before && after ? [gitMode(before), gitMode(after)] : [];
  if (modes[0] !== modes[1]) lines.push(`old mode ${modes[0]}`, `new mode ${modes[1]}`);
  if (from !== path) lines.push("similarity index 100%", `rename from ${quoted(from)}`, `rename to ${quoted(path)}`);
  const mode = modes[0] && modes[0] === modes[1] ? ` ${modes[0]}` : "";
  if (before?.id !== after?.id) lines.push(`index ${before?.id ?? NO_BLOB}..${after?.id ?? NO_BLOB}${mode}`);
  return lines;
}

function remarksOn({ session, contents }: Viewer, { from, path, before, after }: Move): string[] {
  const name = quoted(shownPath(session.workspace.root, path));
  const skipped = [before, after].find((side) => side?.kind === "skipped");
  const verb = before ? (after ? "changed" : "removed") : "created";
  const what = from ? `moved from ${quoted(shownPath(session.workspace.root, from))}` : verb;
  if (skipped) return [`${name}: ${what}; not in checkpoints (${whySkipped(session, skipped)})`];
  if (contents.lacks(before) || contents.lacks(after))
    return [`${name}: ${what}; dropped from the full checkpoint store`];
  if (before && after && before.kind === after.kind) {
    const invisible = before.mode !== after.mode && (before.kind === "directory" || gitMode(before) === gitMode(after));
    return invisible ? [`${name}: mode ${before.mode.toString(8)} to ${after.mode.toString(8)}`] : [];
  }
  if (before?.kind === "directory") return [`${name}: folder removed`];
  return after?.kind === "directory" ? [`${name}: folder created`] : [];
}

const isText = (bytes: Uint8Array): boolean => !isBinary(bytes);

/** With `exact`, content that text cannot carry is given as a binary patch. */
export async function filePatch(viewer: Viewer, move: Move, exact: boolean): Promise<FilePatch> {
  const { session, contents, redactor } = viewer;
  const patch: FilePatch = { text: "", hunks: [], remarks: remarksOn(viewer, move), redacted: false };
  const [before, after] = [move.before, move.after].map((side) => (hasContent(side) ? side : undefined));
  const unknown = [move.before, move.after].some((side) => side?.kind === "skipped" || contents.lacks(side));
  if (unknown || !(before || after)) return patch;
  if (before && after && before.kind !== after.kind) {
    const removal = await filePatch(viewer, { path: move.path, before }, exact);
    const creation = await filePatch(viewer, { path: move.path, after }, exact);
    return { ...patch, text: removal.text + creation.text, redacted: removal.redacted || creation.redacted };
  }

  const [from = "", path = ""] = [move.from ?? move.path, move.path].map((full) =>
    shownPath(session.workspace.root, full).replace(/^\//, ""),
  );
  const lines = header(from, path, before, after);
  if (before?.id === after?.id) return { ...patch, text: lines.length > 1 ? `${lines.join("\n")}\n` : "" };

  const sides = [contents.of(before) ?? new Uint8Array(), contents.of(after) ?? new Uint8Array()] as const;
  const redactLine = lineRedactor(redactor, move.path, sides);
  const names = [before ? quoted(`a/${from}`) : "/dev/null", after ? quoted(`b/${path}`) : "/dev/null"];
  if (exact && !redactLine && !sides.every((side) => isText(side) && isUtf8(side))) {
    return { ...patch, text: `${lines.join("\n")}\n${await binaryPatch(...sides)}` };
  }
  if (!sides.every(isText)) {
    const text = `${lines.join("\n")}\nBinary files ${names.join(" and ")} differ\n`;
    return { ...patch, text, redacted: redactLine !== undefined };
  }

  patch.redacted = redactLine !== undefined && !sides.every(isUtf8);
  const show = (signed: string): string[] => {
    const line = utf8.decode(fromByteText(signed.slice(1).replace(/\n$/, "")));
    const shown = redactLine?.(line) ?? line;
    patch.redacted ||= shown !== line;
    return signed.endsWith("\n") ? [signed[0] + shown] : [signed[0] + shown, NO_NEWLINE];
  };
  const [oldName, newName] = names.map((name) => (name.includes(" ") ? `${name}\t` : name));
  for (const { oldStart, oldLines, newStart, newLines, lines: signed } of contents.hunks({ before, after })) {
    const shown = signed.flatMap(show);
    if (patch.hunks.push({ oldStart, newStart, lines: shown }) === 1) lines.push(`--- ${oldName}`, `+++ ${newName}`);
    lines.push(`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, shown.join("\n"));
  }
  return { ...patch, text: `${lines.join("\n")}\n` };
}

/** `git apply` passes over these lines. */
export function commented(lines: readonly string[]): string {
  return lines.map((line) => `# ${line}\n`).join("");
}
