import { dotted, formatAge } from "@tiller/runtime/presentation/format";
import { hunkPatch, REVIEW_STATES, reverse } from "@tiller/runtime/presentation/slash/review";
import { t } from "@tiller/runtime/presentation/words";
import type { ReviewedChange } from "@tiller/runtime/protocol/changes";
import type { Command } from "@tiller/runtime/protocol/commands";
import { harmless, oneLine } from "@tiller/runtime/support/text";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Diff } from "../conversation/diff.tsx";
import { Fold } from "../conversation/fold.tsx";
import { type SessionProps, useLoaded } from "../hooks.ts";
import { Action, Empty, Segments } from "./controls.tsx";

const OPEN_AT_FIRST = 8;
const FILES_AT_ONCE = 100;
const SPLIT_FROM_PX = 900;

const ACCEPT = { en: "Accept", zh: "接受" };
const KINDS = { created: { en: "new", zh: "新建" }, deleted: { en: "deleted", zh: "已删除" } };
const UNDO = { en: "Undo", zh: "撤销" };

type Props = SessionProps & { split: boolean };

function undo({ app, feed }: SessionProps, target: Omit<Command<"undo">, "type">): Promise<boolean> {
  return reverse(app.contextOf(feed), { type: "undo", ...target }, "Undone");
}

function Hunks({ id, ...props }: Props & { id: string }): VNode {
  const { app, feed, split } = props;
  const { value, problem } = useLoaded(
    () => app.client.send(feed.id, { type: "change", id }),
    [app.lastHeard("changes")],
  );
  if (!value) return <p class="hunk-head bad">{problem}</p>;
  if (value.hunks.length === 0) return <p class="hunk-head">{t("This change has no lines to show.")}</p>;
  return (
    <div>
      {value.hunks.map(({ oldStart, newStart, lines, undone, accepted }, index) => {
        const hunk = index + 1;
        const name = t("Hunk {0} at line {1}", hunk, newStart);
        return (
          <div key={hunk} class={undone ? "hunk undone" : "hunk"}>
            {value.hunks.length > 1 && (
              <div class="row hunk-head">
                <span class="grow">{dotted(name, (undone || accepted) && t(undone ? "undone" : "accepted"))}</span>
                {!undone && !accepted && (
                  <Action
                    app={app}
                    label={ACCEPT}
                    subject={name}
                    run={() => app.client.send(feed.id, { type: "accept", id, hunk })}
                  />
                )}
                {!undone && <Action app={app} label={UNDO} subject={name} run={() => undo(props, { id, hunk })} />}
              </div>
            )}
            <Diff patch={hunkPatch(oldStart, newStart, lines)} split={split && value.kind === "modified"} rows={300} />
          </div>
        );
      })}
    </div>
  );
}

function File({ change, open, ...props }: Props & { change: ReviewedChange; open: boolean }): VNode {
  const { app, feed } = props;
  const { id, path, from, kind, state, turn } = change;
  const summary = (
    <>
      <span class="name mono">{harmless(from ? `${from} → ${path}` : path)}</span>
      <small>
        {dotted(
          (kind === "created" || kind === "deleted") && t(KINDS[kind]),
          t("turn {0}", turn),
          t(REVIEW_STATES[state]),
        )}
      </small>
    </>
  );
  return (
    <div class="card change">
      <Fold
        summary={summary}
        open={open}
        beside={
          <>
            {state === "pending" && (
              <Action
                app={app}
                label={ACCEPT}
                subject={path}
                run={() => app.client.send(feed.id, { type: "accept", id })}
              />
            )}
            {state.endsWith("undone") && (
              <Action
                app={app}
                label={{ en: "Redo", zh: "重做" }}
                subject={path}
                run={() => reverse(app.contextOf(feed), { type: "redo", id }, "Redone")}
              />
            )}
            {state !== "undone" && <Action app={app} label={UNDO} subject={path} run={() => undo(props, { id })} />}
          </>
        }
      >
        <Hunks id={id} {...props} />
      </Fold>
    </div>
  );
}

function Files(props: Props): VNode {
  const { app, feed } = props;
  const [most, setMost] = useState(FILES_AT_ONCE);
  const { value, problem } = useLoaded(() => app.client.send(feed.id, { type: "changes" }), [app.lastHeard("changes")]);
  const changes = value?.changes.toSorted((a, b) => b.turn - a.turn) ?? [];
  const waiting = changes.filter(({ state }) => state === "pending").length;
  if (changes.length === 0) return <Empty icon="review">{problem ?? (value && t("No files changed."))}</Empty>;
  return (
    <>
      <div class="row">
        <small class="grow">{t({ en: "{0} of {1} to review", zh: "{0}/{1} 项待审阅" }, waiting, changes.length)}</small>
        {waiting > 0 && (
          <Action app={app} label={{ en: "Accept all", zh: "全部接受" }} run={() => app.slash("accept")} />
        )}
      </div>
      {changes.slice(0, most).map((change, index) => (
        <File
          key={change.id}
          change={change}
          open={index < OPEN_AT_FIRST && change.state !== "accepted" && change.state !== "undone"}
          {...props}
        />
      ))}
      {changes.length > most && (
        <button type="button" class="link" onClick={() => setMost(most + FILES_AT_ONCE)}>
          {t("and {0} more", changes.length - most)}
        </button>
      )}
    </>
  );
}

function TurnDiff({ app, feed, split, turn }: Props & { turn: number }): VNode {
  const { value, problem } = useLoaded(
    () => app.client.send(feed.id, { type: "diff", turn }),
    [app.lastHeard("changes")],
  );
  return value?.patch ? (
    <Diff patch={value.patch} split={split} />
  ) : (
    <small>{problem ?? (value && t("No files changed."))}</small>
  );
}

function Timeline(props: Props): VNode {
  const { app, feed } = props;
  const [most, setMost] = useState(FILES_AT_ONCE);
  const { value, problem } = useLoaded(
    () => app.client.send(feed.id, { type: "checkpoints" }),
    [app.lastHeard("changes", "turn", "conversation")],
  );
  const points = value?.checkpoints.toReversed() ?? [];
  if (points.length === 0)
    return <Empty icon="review">{problem ?? (value && t("There is no turn to go back to yet."))}</Empty>;
  return (
    <ol class="timeline">
      {points.slice(0, most).map(({ turn, at, prompt, files, branch }) => (
        <li key={turn}>
          <Fold
            summary={
              <>
                <span class="name">{oneLine(prompt, 120)}</span>
                <small>{dotted(t("{0} file{s}", files.length), formatAge(at), branch)}</small>
              </>
            }
            beside={
              <Action
                app={app}
                label={{ en: "Go back", zh: "回退" }}
                subject={t("Go back to before turn {0}", turn)}
                run={() => app.slash("restore", String(turn))}
              />
            }
          >
            <TurnDiff turn={turn} {...props} />
          </Fold>
        </li>
      ))}
      {points.length > most && (
        <li>
          <button type="button" class="link" onClick={() => setMost(most + FILES_AT_ONCE)}>
            {t("and {0} more", points.length - most)}
          </button>
        </li>
      )}
    </ol>
  );
}

export function View(session: SessionProps): VNode {
  const [timeline, setTimeline] = useState(false);
  const [chosen, setSplit] = useState<boolean>();
  const split = chosen ?? innerWidth >= SPLIT_FROM_PX;
  return (
    <>
      <div class="row toolbar spread">
        <Segments
          label="Changes"
          value={timeline}
          onChange={setTimeline}
          options={[
            [false, { en: "Files", zh: "文件" }],
            [true, { en: "Checkpoints", zh: "检查点" }],
          ]}
        />
        <Segments
          label={{ en: "Layout", zh: "布局" }}
          value={split}
          onChange={setSplit}
          options={[
            [true, { en: "Side by side", zh: "并排" }],
            [false, { en: "Unified", zh: "合并" }],
          ]}
        />
      </div>
      <div class="content stack">
        {timeline ? <Timeline split={split} {...session} /> : <Files split={split} {...session} />}
      </div>
    </>
  );
}
