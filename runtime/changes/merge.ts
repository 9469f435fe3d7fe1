import { fromByteText, toByteText } from "../support/byte-text.ts";
import { isBinary } from "../support/diff.ts";
import { applyRegions, differences, type Region } from "../support/lines.ts";

const BYTE_ORDER_MARK = "\xef\xbb\xbf";

function endingOf(text: string): string | undefined {
  const [crlf, lf] = [text.includes("\r\n"), /(?<!\r)\n/.test(text)];
  if (crlf === lf) return undefined;
  return crlf ? "\r\n" : "\n";
}

/** An editor that saved the file with other line endings or a byte-order mark has not touched every line. */
function restyler(base: string, current: string): (text: string) => string {
  const ending = endingOf(base) && endingOf(base) !== endingOf(current) ? endingOf(current) : undefined;
  const marked = current.startsWith(BYTE_ORDER_MARK);
  return (text) => {
    const styled = ending ? text.replace(/\r?\n/g, ending) : text;
    if (marked === base.startsWith(BYTE_ORDER_MARK)) return styled;
    const bare = styled.startsWith(BYTE_ORDER_MARK) ? styled.slice(BYTE_ORDER_MARK.length) : styled;
    return marked ? BYTE_ORDER_MARK + bare : bare;
  };
}

const isSame = (a: Region, b: Region): boolean =>
  a.end === b.end &&
  a.start === b.start &&
  a.lines.length === b.lines.length &&
  a.lines.every((line, at) => line === b.lines[at]);

/**
 * Carries the change from `base` to `wanted` into `current`. Undefined where both change the same lines, or add
 * lines at the same place; changes that only lie next to each other are both kept.
 */
export function merge(base: Uint8Array, wanted: Uint8Array, current: Uint8Array): Uint8Array | undefined {
  if ([base, wanted, current].some(isBinary)) return undefined;
  const [baseText, currentText] = [toByteText(base), toByteText(current)];
  const restyle = restyler(baseText, currentText);
  const lines = restyle(baseText).split("\n");
  const regions = [restyle(toByteText(wanted)), currentText]
    .flatMap((text) => differences(lines, text.split("\n")))
    .sort((a, b) => a.start - b.start || a.end - b.end);

  const merged: Region[] = [];
  for (const region of regions) {
    const last = merged.at(-1);
    if (last && isSame(last, region)) continue;
    if (last && (region.start < last.end || region.end === last.start)) return undefined;
    merged.push(region);
  }
  return fromByteText(applyRegions(lines, merged).join("\n"));
}
