import { t } from "@tiller/runtime/presentation/words";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { type SessionProps, useLoaded } from "../hooks.ts";
import { folderName } from "../roster.ts";
import { Composer } from "./composer.tsx";
import { Progress } from "./progress.tsx";
import { RequestView } from "./request.tsx";
import { Scroller } from "./scroller.tsx";
import { attach } from "./submit.ts";

function Welcome({ app, feed }: SessionProps): VNode {
  const { id, status } = feed;
  const { model, cwd, root } = status;
  const sandbox = useLoaded(() => app.client.send(id, { type: "sandbox_status" }), []).value;
  const trust = useLoaded(() => app.client.request({ type: "trust_state", cwd }), [status]).value?.state;
  const action = (command: string, label: string): VNode => (
    <button type="button" class="button primary" onClick={() => app.attempt(() => app.slash(command))}>
      {label}
    </button>
  );
  const isOpen = sandbox?.backend === "none" || sandbox?.backend === "off";
  return (
    <div class="welcome">
      <img src="app/icon.svg" alt="" width="40" height="40" />
      <h2>{t({ en: "What should Tiller do in {0}?", zh: "要让 Tiller 在 {0} 中做什么？" }, folderName(root))}</h2>
      <p class="mono">{cwd}</p>
      <p class={isOpen ? "warn" : ""}>
        {isOpen
          ? `${t("No sandbox is in use here.")} ${sandbox.reason ?? ""}`
          : sandbox
            ? t("Commands run in a sandbox ({0}), and changes can be undone.", sandbox.backend)
            : "\u00a0"}
      </p>
      {!model && (
        <div class="row">
          {action("setup", t("Connect a model"))}
          <button type="button" class="button" onClick={() => app.attempt(() => app.watchDemo(feed))}>
            {t("Watch the demo")}
          </button>
        </div>
      )}
      {(trust === "untrusted" || trust === "changed") && action("trust", t("Review and trust this project's config"))}
    </div>
  );
}

export function Conversation(session: SessionProps): VNode {
  const { app, feed } = session;
  const { items, drafts, pending } = feed.transcript;
  const [request] = pending;
  useEffect(() => {
    const onDrag = (event: DragEvent): void => {
      const { dataTransfer, type } = event;
      if (!dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (type === "drop") app.attempt(() => attach(session, [...dataTransfer.files]));
    };
    const leaving = new AbortController();
    for (const type of ["dragover", "drop"] as const) addEventListener(type, onDrag, leaving);
    return () => leaving.abort();
  }, [feed]);
  const loadEarlier = (): void => {
    if (feed.canLoadEarlier) app.attempt(() => feed.loadEarlier("more"));
  };
  return (
    <>
      {items.length === 0 ? (
        <Welcome {...session} />
      ) : (
        <Scroller
          app={app}
          items={items}
          drafts={drafts}
          sent={app.sent}
          label={t({ en: "Conversation", zh: "对话" })}
          loadEarlier={loadEarlier}
        />
      )}
      <div class="column dock">
        <Progress {...session} />
        {request && <RequestView key={request.id} request={request} {...session} />}
        <Composer {...session} />
      </div>
    </>
  );
}
