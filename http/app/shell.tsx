import { grammars } from "@tiller/runtime/presentation/highlight";
import { t } from "@tiller/runtime/presentation/words";
import type { VNode } from "preact";
import type { App } from "./app.ts";
import { Conversation } from "./conversation/conversation.tsx";
import { DialogView } from "./dialog.tsx";
import { type SessionProps, useLoaded } from "./hooks.ts";
import { Icon, IconButton } from "./icons.tsx";
import { PANELS, type Panel } from "./panels/table.ts";
import { folderName, titleOf } from "./roster.ts";
import { Sidebar } from "./sidebar.tsx";

function Header({ app }: { app: App }): VNode {
  const status = app.feed?.status;
  return (
    <header class="bar">
      <IconButton icon="sidebar" label={t("Sessions")} onClick={() => app.toggleSidebar()} />
      <h1>
        {status && (
          <span class="crumb" title={status.cwd}>
            {folderName(status.root)}
          </span>
        )}
        {status ? titleOf(status) : "Tiller"}
      </h1>
      {PANELS.filter(({ global }) => !global).map(({ name, title }, index) => (
        <button
          key={name}
          type="button"
          class="tab"
          title={`${t(title)} (Alt+${index + 1})`}
          aria-label={t(title)}
          aria-pressed={app.panel === name}
          onClick={() => app.showPanel(app.panel === name ? undefined : name)}
        >
          <Icon name={name} />
          <span>{t(title)}</span>
        </button>
      ))}
    </header>
  );
}

function PanelView({ app, feed, panel }: SessionProps & { panel: Panel }): VNode {
  const { value: loaded, problem } = useLoaded(panel.load, []);
  return (
    <aside class={`panel panel-${panel.name}`} aria-label={t(panel.title)}>
      <div class="bar">
        <h2 tabIndex={-1}>{t(panel.title)}</h2>
        <IconButton
          icon="close"
          label={t({ en: "Close the panel", zh: "关闭面板" })}
          onClick={() => app.showPanel(undefined)}
        />
      </div>
      {loaded ? <loaded.View key={feed.id} app={app} feed={feed} /> : <p class="empty">{problem}</p>}
    </aside>
  );
}

function troubleOf({ streams, roster }: App): string | undefined {
  if (roster.problem) return t({ en: "The server is not answering. Reconnecting…", zh: "服务器没有响应，正在重连…" });
  if (streams.paused)
    return t({
      en: "Paused while other tabs are in use. Click to catch up.",
      zh: "其他标签页正在使用，已暂停。点击即可继续。",
    });
  return undefined;
}

function DemoBanner({ app }: { app: App }): VNode {
  return (
    <p class="banner demo">
      {t({ en: "The model is scripted; the tools are real.", zh: "模型按脚本回复，工具是真实运行的。" })}
      <button type="button" class="button" onClick={() => app.attempt(() => app.begin())}>
        {t({ en: "Leave the demo", zh: "退出演示" })}
      </button>
    </p>
  );
}

export function Shell({ app }: { app: App }): VNode {
  const { feed, toast } = app;
  const panel = PANELS.find(({ name }) => name === app.panel);
  const dialog = app.dialogs.open.at(-1);
  const trouble = troubleOf(app);
  grammars.onLoad = () => app.changed();
  return (
    <div class="shell">
      {app.sidebar && <Sidebar app={app} />}
      <main>
        <Header app={app} />
        <div role="status">{trouble && <p class="banner">{trouble}</p>}</div>
        {app.isInDemo && <DemoBanner app={app} />}
        {feed && <Conversation key={feed.id} app={app} feed={feed} />}
      </main>
      {feed && panel && <PanelView key={panel.name} app={app} feed={feed} panel={panel} />}
      {dialog && <DialogView key={dialog.id} dialog={dialog} />}
      <div class="toasts" role="status">
        {toast && (
          <div class={toast.isError ? "toast error" : "toast"}>
            <span>{toast.text}</span>
            <IconButton icon="close" label={t({ en: "Dismiss", zh: "关闭提示" })} onClick={() => app.say("")} />
          </div>
        )}
      </div>
    </div>
  );
}
