import { excerptOf, FAILURE_LINES, noteOn } from "@tiller/runtime/presentation/calls";
import type { Card } from "@tiller/runtime/presentation/cards";
import { relayed } from "@tiller/runtime/presentation/relayed";
import type { Item, ItemOf } from "@tiller/runtime/presentation/transcript";
import { t } from "@tiller/runtime/presentation/words";
import { oneLine } from "@tiller/runtime/support/text";
import { clip, hanging, indent, type Row, span, spansWidth, wrap } from "../text/row.ts";
import { theme } from "../text/theme.ts";
import { contentRows } from "./content.ts";
import { diffRows } from "./diff.ts";
import { codeRows } from "./markdown.ts";
import { summaryRows } from "./summary.ts";
import { todoRows } from "./todos.ts";

export interface Fold {
  open: boolean;
  toggle(): void;
}

/** The rows that show while an item is folded. */
const FOLDED = { diff: 14, prompt: 12, ownOutput: 20, liveOutput: 5 };

const CALL_MARKS = {
  running: span("● ", theme.accent),
  done: span("✓ ", theme.good),
  failed: span("✗ ", theme.bad),
  denied: span("⊘ ", theme.warning),
};
const NOTICE_STYLES = { info: theme.muted, warning: theme.warning, error: theme.bad };
const INSET = span("  ");

function moreRow(count: number, fold: Fold): Row {
  return { spans: [span(t("… {0} more line{s}", count), theme.muted)], onClick: fold.toggle };
}

function head(rows: Row[], most: number, fold: Fold): Row[] {
  return fold.open || rows.length <= most + 1 ? rows : [...rows.slice(0, most), moreRow(rows.length - most, fold)];
}

function outputRows(call: ItemOf<"tool">, width: number, fold: Fold): Row[] {
  const usual = call.state === "running" ? FOLDED.liveOutput : call.state === "done" ? 0 : FAILURE_LINES;
  const most = call.byUser ? FOLDED.ownOutput : usual;
  if (!call.text.trim() || (most === 0 && !fold.open)) return [];
  const excerpt = excerptOf(call, fold.open ? Infinity : most);
  const text = [span(excerpt.lines.join("\n"), fold.open || call.byUser ? theme.plain : theme.muted)];
  const rows = wrap(text, width - 2);
  const kept = fold.open ? rows : excerpt.isEnd ? rows.slice(-2 * most) : rows.slice(0, 2 * most);
  const hidden = excerpt.hidden + rows.length - kept.length;
  const more = hidden > 0 ? [moreRow(hidden, fold)] : [];
  const bar = span("│ ", theme.muted);
  return indent(excerpt.isEnd ? [...more, ...kept] : [...kept, ...more], bar, bar);
}

function callRows(call: ItemOf<"tool">, width: number, fold: Fold): Row[] {
  const { diff, command } = call.details;
  const note = noteOn(call);
  const aside = clip([span(note && `  ${note}`, theme.muted)], Math.floor(width / 3));
  const subject = clip([span(`${call.tool} `, theme.bold), span(call.title)], width - 2 - spansWidth(aside));
  const isCut = command && (command.includes("\n") || subject.at(-1)?.text !== command);
  const body = [
    ...(fold.open && isCut ? codeRows(command, "bash", width - 2) : []),
    ...(diff ? head(diffRows(diff, width - 2, false), FOLDED.diff, fold) : []),
    ...(diff && !command && !fold.open ? [] : outputRows(call, width - 2, fold)),
  ];
  return [
    { gutter: [CALL_MARKS[call.state]], spans: [...subject, ...aside], onClick: fold.toggle },
    ...indent(body, INSET),
  ];
}

function reasoningRows(text: string, width: number, fold: Fold): Row[] {
  const style = theme.muted | theme.italic;
  const gist = fold.open ? "" : ` · ${oneLine(text.replaceAll("**", ""), width)}`;
  const gutter = [span(fold.open ? "▾ " : "▸ ", theme.muted)];
  const title: Row = { gutter, spans: clip([span(t("Thinking") + gist, style)], width - 2), onClick: fold.toggle };
  return fold.open ? [title, ...hanging(INSET, [span(text.trim(), style)], width)] : [title];
}

function cardRows({ heading, level = "info", body = [], folded }: Card, width: number, fold: Fold): Row[] {
  const style = level === "info" && body.length > 0 && !folded ? theme.bold : NOTICE_STYLES[level];
  const mark = folded ? (fold.open ? "▾ " : "▸ ") : level === "info" ? "· " : "! ";
  const title = hanging(span(mark, style), [span(relayed(heading), style)], width).map((row) => ({
    ...row,
    onClick: fold.toggle,
  }));
  return folded && !fold.open ? title : [...title, ...indent(contentRows(body, width - 2), INSET)];
}

/** Any item but a reply, which is laid out a chunk at a time. */
export function itemRows(item: Exclude<Item, { kind: "reply" }>, width: number, fold: Fold): Row[] {
  switch (item.kind) {
    case "user": {
      const images = span(item.images > 0 ? ` [${t("{0} image{s}", item.images)}]` : "", theme.muted);
      const rows = wrap([span(item.text.trimEnd(), theme.bold), images], width - 2);
      const bar = span("▌ ", theme.accent);
      return indent(head(rows, FOLDED.prompt, fold), bar, bar);
    }
    case "reasoning":
      return reasoningRows(item.text, width, fold);
    case "tool":
      return callRows(item, width, fold);
    case "todos":
      return indent(todoRows(item.todos, width - 2), INSET);
    case "card":
      return cardRows(item, width, fold);
    case "result":
      return summaryRows(item.result, width);
  }
}
