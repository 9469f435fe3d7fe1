const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function encode(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text);
}

/** UTF-8, without its byte-order mark. */
export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** One line of at most `width` characters, for titles and lists. */
export function oneLine(text: string, width: number): string {
  const line = text
    .trim()
    .slice(0, width * 4)
    .replace(/\s+/g, " ");
  return line.length > width ? `${line.slice(0, width - 1).toWellFormed()}…` : line;
}

/** Replaces control characters, except newline and tab, so that text cannot command a terminal. */
export function harmless(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });
}

/** The source of a regular expression that matches this text and nothing else. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** One word, for a shell or a command rule. */
export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The first `most` lines, and then one that counts the rest. */
export function firstFew(
  lines: readonly string[],
  most: number,
  rest = (count: number): string => `and ${count} more`,
): string[] {
  return lines.length > most ? [...lines.slice(0, most), rest(lines.length - most)] : [...lines];
}

/** Names for a sentence, however many there are. */
export function listed(names: readonly string[], separator = ", "): string {
  return firstFew(names, 30).join(separator);
}

/** Gathers a stream's text, up to `most` bytes of it. */
export function textSink(most = Infinity): { add(bytes: Uint8Array): void; finish(): string } {
  const stream = new TextDecoder();
  let [text, room] = ["", most];
  return {
    add(bytes) {
      text += stream.decode(bytes.subarray(0, room), { stream: true });
      room = Math.max(0, room - bytes.length);
    },
    finish: () => text + stream.decode(),
  };
}

/** Takes a stream's chunks, and gives the lines that each completes. */
export function lineSplitter(): (bytes: Uint8Array) => string[] {
  const stream = new TextDecoder();
  let unfinished = "";
  return (bytes) => {
    const lines = stream.decode(bytes, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    return lines;
  };
}
