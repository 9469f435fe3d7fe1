import { harmless } from "@tiller/runtime/support/text";

export function print(text: string): void {
  process.stdout.write(`${harmless(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

/** JSON leaves DEL and the C1 controls bare, and a terminal would obey them. */
export function printJson(value: unknown): void {
  const json = JSON.stringify(value).replace(
    /[\u007f-\u009f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${json}\n`);
}

/** Patches and exports go to a file or a pipe byte for byte. */
export function printDocument(text: string): void {
  process.stdout.write(process.stdout.isTTY ? harmless(text) : text);
}

export function report<Value>(value: Value, options: { json?: boolean }, render: (value: Value) => string): void {
  if (options.json) printJson(value);
  else print(render(value));
}

/** Settles once the reader has taken all that was written, or has left. */
export function flushed(stream: NodeJS.WriteStream): Promise<unknown> | undefined {
  return stream.writableLength > 0 ? new Promise((resolve) => stream.write("", resolve)) : undefined;
}
