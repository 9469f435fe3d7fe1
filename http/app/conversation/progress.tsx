import { dotted } from "@tiller/runtime/presentation/format";
import { relayed } from "@tiller/runtime/presentation/relayed";
import { goalHeading, goalLines } from "@tiller/runtime/presentation/task-text";
import { agentStatus } from "@tiller/runtime/presentation/team-text";
import { t } from "@tiller/runtime/presentation/words";
import { formatDuration } from "@tiller/runtime/support/format";
import type { VNode } from "preact";
import { type SessionProps, useLoaded, useTicks } from "../hooks.ts";
import { Icon, IconButton } from "../icons.tsx";
import { MARKS, STATE_MARKS } from "../marks.ts";
import { Fold } from "./fold.tsx";
import { TodoHeading, Todos } from "./item.tsx";

function Activity({ app, feed }: SessionProps): VNode | null {
  const { workingSince, retry, pending, running } = feed.transcript;
  useTicks(1000, workingSince !== undefined);
  if (workingSince === undefined || pending.length > 0) return null;
  const seconds = Math.max(1, Math.round((Date.now() - workingSince) / 1000));
  const elapsed = formatDuration(seconds * 1000).replace(".0s", "s");
  return (
    <div class="row activity">
      <Icon {...MARKS.busy} />
      <small class="name grow">
        {retry ? dotted(t("Retrying"), relayed(retry.reason)) : dotted(t("Working"), elapsed)}
      </small>
      {[...running.values()].some(({ tool }) => tool === "bash") && (
        <button
          type="button"
          class="link"
          onClick={() => app.attempt(() => app.client.send(feed.id, { type: "background" }))}
        >
          {t("Turn the running command into a job")}
        </button>
      )}
    </div>
  );
}

function Agents({ app, feed }: SessionProps): VNode | null {
  const { value } = useLoaded(() => app.client.send(feed.id, { type: "agents" }), [app.lastHeard("agent", "result")]);
  const agents = value?.agents ?? [];
  const busy = agents.filter(({ state, work }) => state === "running" || state === "queued" || work?.waiting.length);
  if (busy.length === 0) return null;
  return (
    <Fold
      open
      summary={
        <b>{t({ en: "Sub-agents {0}/{1}", zh: "子代理 {0}/{1}" }, agents.length - busy.length, agents.length)}</b>
      }
    >
      <div>
        {busy.map((agent) => (
          <button key={agent.id} type="button" class="row agent" onClick={() => app.attempt(() => app.slash("agents"))}>
            <Icon
              {...(agent.state === "running"
                ? MARKS.busy
                : agent.state === "queued"
                  ? MARKS.idle
                  : STATE_MARKS[agent.state])}
            />
            <b>{agent.role}</b>
            <span class="name grow">{agent.title}</span>
            <small>{agentStatus(agent)}</small>
          </button>
        ))}
      </div>
    </Fold>
  );
}

/** What is under way: the goal, the todos, sub-agents and messages that wait. */
export function Progress({ app, feed }: SessionProps): VNode {
  const { todos, queued, items, workingSince } = feed.transcript;
  // Asking about a session at rest makes the server read its whole log.
  const hasAgents = workingSince !== undefined || items.some((item) => item.kind === "tool" && item.tool === "agent");
  const goal = useLoaded(
    async () => (feed.status.mode === "goal" ? app.client.send(feed.id, { type: "goal" }) : undefined),
    [feed.status.mode, app.lastHeard("goal", "result")],
  ).value?.goal;
  const takeBack = async (id: string): Promise<void> =>
    app.contextOf(feed).front.draft((await app.client.send(feed.id, { type: "withdraw", id })).text);
  return (
    <div class="progress">
      {goal && (
        <Fold summary={<b class="name">{goalHeading(goal)}</b>}>
          <p class="verbatim">{goalLines(goal).join("\n")}</p>
        </Fold>
      )}
      {todos.some(({ status }) => status !== "done") && (
        <Fold summary={<TodoHeading todos={todos} />}>
          <Todos todos={todos} />
        </Fold>
      )}
      {hasAgents && <Agents app={app} feed={feed} />}
      <Activity app={app} feed={feed} />
      {queued.map(({ id, kind, text }) => (
        <div key={id} class="row queued">
          <small class="chip">{t(kind === "steer" ? "Steering" : "Queued")}</small>
          <span class="name grow">{text}</span>
          <IconButton
            icon="close"
            label={t({ en: "Take back", zh: "撤回" })}
            onClick={() => app.attempt(() => takeBack(id))}
          />
        </div>
      ))}
    </div>
  );
}
