import { excerptOf, FAILURE_LINES, noteOn } from "@tiller/runtime/presentation/calls";
import { grammars } from "@tiller/runtime/presentation/highlight";
import { relayed } from "@tiller/runtime/presentation/relayed";
import type { Item, ItemOf } from "@tiller/runtime/presentation/transcript";
import { t } from "@tiller/runtime/presentation/words";
import type { Todo } from "@tiller/runtime/protocol/tools";
import { harmless, oneLine } from "@tiller/runtime/support/text";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { App } from "../app.ts";
import { Icon } from "../icons.tsx";
import { MARKS } from "../marks.ts";
import { Code } from "./code.tsx";
import { Contents, Log } from "./content.tsx";
import { Diff } from "./diff.tsx";
import { Fold } from "./fold.tsx";
import { Markdown } from "./markdown.tsx";
import { ResultView } from "./result.tsx";

const FOLDED_DIFF_ROWS = 14;
const GIST = 160;

const CALL_MARKS = { running: MARKS.busy, done: MARKS.good, failed: MARKS.bad, denied: MARKS.denied };
const CALL_STATES = { running: "running", done: "Done", failed: "Failed", denied: "denied" } as const;
const TODO_MARKS = { pending: MARKS.idle, doing: { name: "circle", tone: "accent filled" }, done: MARKS.good } as const;
const TODO_STATES = { pending: "Queued", doing: "Working", done: "Done" } as const;
const LEVELS = { info: "muted", warning: "warn", error: "bad" };

export function TodoHeading({ todos }: { todos: Todo[] }): VNode {
  const done = todos.filter(({ status }) => status === "done");
  return (
    <>
      <b>{t({ en: "Todos {0}/{1}", zh: "待办 {0}/{1}" }, done.length, todos.length)}</b>
      <span class="name">{todos.find(({ status }) => status === "doing")?.text}</span>
    </>
  );
}

export function Todos({ todos }: { todos: Todo[] }): VNode {
  return (
    <ul class="todos">
      {todos.map(({ text, status }) => (
        <li class={`row ${status}`}>
          <Icon {...TODO_MARKS[status]} label={t(TODO_STATES[status])} />
          {text}
        </li>
      ))}
    </ul>
  );
}

function call(item: ItemOf<"tool">): VNode {
  const { tool, title, state, text, byUser } = item;
  const { diff, command } = item.details;
  const why = (state === "failed" || state === "denied") && excerptOf(item, FAILURE_LINES).lines.join("\n");
  const heading = (
    <>
      <Icon {...CALL_MARKS[state]} label={t(CALL_STATES[state])} />
      <b>{tool}</b>
      <span class="name mono">{harmless(title)}</span>
      <small class="note">{noteOn(item)}</small>
    </>
  );
  return (
    <Fold
      summary={heading}
      folded={why && <pre class="excerpt">{harmless(why)}</pre>}
      open={byUser || Boolean(diff) || (state === "running" && text !== "")}
    >
      {command && command !== title && <Code text={command} language="bash" />}
      {diff && <Diff patch={diff} named={false} rows={FOLDED_DIFF_ROWS} />}
      {(!diff || command) && <Log text={text || t("No output")} />}
    </Fold>
  );
}

function body(app: App, item: Item, streaming: boolean): VNode | null {
  switch (item.kind) {
    case "user":
      return (
        <p class="verbatim">
          {item.text.trimEnd()}
          {item.images > 0 && <small class="chip">{t("{0} image{s}", item.images)}</small>}
        </p>
      );
    case "reply":
      return <Markdown text={item.text} streaming={streaming} />;
    case "reasoning":
      return (
        <Fold
          summary={
            <>
              <b>{t("Thinking")}</b>
              <span class="name">{oneLine(item.text, GIST).replaceAll("**", "")}</span>
            </>
          }
        >
          <Markdown text={item.text} streaming={streaming} />
        </Fold>
      );
    case "tool":
      // The list that it wrote comes next, and says the same.
      return item.tool === "todo" && item.state === "done" ? null : call(item);
    case "todos":
      return (
        <Fold
          summary={
            <>
              <Icon {...MARKS.good} />
              <TodoHeading todos={item.todos} />
            </>
          }
        >
          <Todos todos={item.todos} />
        </Fold>
      );
    case "card": {
      const heading = <span class={`verbatim ${LEVELS[item.level ?? "info"]}`}>{harmless(relayed(item.heading))}</span>;
      return item.body?.length ? (
        <Fold summary={heading} open={!item.folded}>
          <Contents contents={item.body} />
        </Fold>
      ) : (
        heading
      );
    }
    case "result":
      return <ResultView result={item.result} onReview={() => app.showPanel("review")} />;
  }
}

/** Drawn again only when the item has changed. */
export function ItemView({ app, item, streaming }: { app: App; item: Item; streaming: boolean }): VNode {
  const inputs = [item, item.revision, streaming, grammars.generation, document.documentElement.lang];
  return useMemo(() => <div class={`item item-${item.kind}`}>{body(app, item, streaming)}</div>, inputs);
}
