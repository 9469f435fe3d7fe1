import type { Item } from "@tiller/runtime/presentation/transcript";

/** What an arrow key puts in the message box. A draft of the user's own is left alone, and gives undefined. */
export function earlierMessage(items: readonly Item[], draft: string, key: string): string | undefined {
  const step = { ArrowUp: 1, ArrowDown: -1 }[key];
  if (!step) return undefined;
  const said = items.flatMap((item) => (item.kind === "user" ? [item.text] : []));
  const latestFirst = [...new Set(["", ...said.reverse()])];
  const place = latestFirst.indexOf(draft);
  return place < 0 ? undefined : latestFirst[place + step];
}
