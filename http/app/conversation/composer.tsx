import type { Suggester } from "@tiller/runtime/presentation/suggestions";
import { type Phrase, t } from "@tiller/runtime/presentation/words";
import { wordToComplete } from "@tiller/runtime/presentation/written";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type SessionProps, useLoaded } from "../hooks.ts";
import { Icon, IconButton } from "../icons.tsx";
import { arrowTarget, Options } from "../options.tsx";
import { earlierMessage } from "./history.ts";
import { attach, type Delivery, submit } from "./submit.ts";

async function loadSuggester({ app: { client }, feed }: SessionProps, sigil: string): Promise<Suggester> {
  const { commandSuggester, fileSuggester } = await import("@tiller/runtime/presentation/suggestions");
  if (sigil === "@") return fileSuggester((await client.send(feed.id, { type: "files" })).paths);
  const { listCommands } = await import("@tiller/runtime/presentation/slash/table");
  return commandSuggester(await listCommands(client, feed.id));
}

/** Each is the slash command of the same name. */
function Pickers({ app, feed: { status } }: SessionProps): VNode {
  const { model, mode, permissionMode, effort } = status;
  const modelName = model?.provider === "scripted" ? t("scripted model") : (model?.name ?? t("no model"));
  const pickers: [command: string, label: Phrase, value: string][] = [
    ["mode", { en: "Mode", zh: "模式" }, mode],
    ["permissions", "Permissions", permissionMode],
    [model ? "model" : "setup", "Model", modelName],
    ["effort", "Effort", effort ?? t("Effort").toLowerCase()],
  ];
  return (
    <div class="pickers">
      {pickers.map(([command, label, value]) => (
        <button
          key={command}
          type="button"
          class={value === "yolo" ? "picker warn" : "picker"}
          aria-haspopup="dialog"
          title={t(label)}
          aria-label={`${t(label)}: ${value}`}
          onClick={() => app.attempt(() => app.slash(command))}
        >
          <span class="name">{value}</span>
          <Icon name="chevron" />
        </button>
      ))}
    </div>
  );
}

export function Composer(session: SessionProps): VNode {
  const { app, feed } = session;
  const { text, files } = app.draft;
  const area = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const [cursor, setCursor] = useState(0);
  const [place, setPlace] = useState(0);
  const [dismissedFor, dismiss] = useState<string>();
  const word = text === dismissedFor ? "" : wordToComplete(text, cursor);
  const sigil = word.charAt(0);
  const source = useLoaded(
    async () => (sigil ? { sigil, suggest: await loadSuggester(session, sigil) } : undefined),
    [sigil],
  ).value;
  const suggestions = useMemo(() => (source?.sigil === sigil ? source.suggest(word.slice(1)) : []), [source, word]);
  const selected = Math.min(place, suggestions.length - 1);
  const isWorking = feed.transcript.workingSince !== undefined;
  const isEmpty = !text.trim() && files.length === 0;
  const { contextTokens, model } = feed.status;

  useLayoutEffect(() => {
    if (!matchMedia("(pointer: coarse)").matches) area.current?.focus();
  }, []);
  useLayoutEffect(() => {
    if (!area.current) return;
    area.current.style.height = "auto";
    // It has no height to measure while a panel hides it.
    if (area.current.scrollHeight > 0) area.current.style.height = `${area.current.scrollHeight}px`;
  }, [text, app.panel, app.sidebar]);

  const send = (type: Delivery): void => app.attempt(() => submit(session, type));
  const interrupt = (): void => app.attempt(() => app.client.send(feed.id, { type: "interrupt" }));
  const add = (list: FileList | null | undefined): void => app.attempt(() => attach(session, [...(list ?? [])]));
  const edited = ({ value, selectionStart }: HTMLTextAreaElement): void => {
    setCursor(selectionStart);
    setPlace(0);
    app.editDraft(feed.id, () => ({ text: value }));
  };
  const accept = (index: number, maySend: boolean): void => {
    const suggestion = suggestions[index];
    if (!suggestion || !area.current) return;
    area.current.setRangeText(`${suggestion.text} `, cursor - word.length, cursor, "end");
    edited(area.current);
    if (maySend && suggestion.complete) send("steer");
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, shiftKey, altKey } = event;
    // Safari reports the Enter that ends an input method's composition only by this code.
    if (event.isComposing || event.keyCode === 229 || shiftKey) return;
    const moved = arrowTarget(event, selected, suggestions.length);
    const sent = moved === undefined ? earlierMessage(feed.transcript.items, text, key) : undefined;
    if (moved !== undefined) setPlace(moved);
    else if (sent !== undefined) app.editDraft(feed.id, () => ({ text: sent }));
    else if (selected >= 0 && (key === "Tab" || key === "Enter")) accept(selected, key === "Enter");
    else if (key === "Enter") send(altKey ? "prompt" : "steer");
    else if (key === "Escape" && word) dismiss(text);
    else if (key === "Escape" && isWorking) interrupt();
    else return;
    event.preventDefault();
  };
  const onPaste = (event: ClipboardEvent): void => {
    // A spreadsheet offers a picture of what was copied beside the text.
    if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    add(event.clipboardData.files);
  };

  const hint = isWorking
    ? { en: "Enter steers now · Alt+Enter queues for later", zh: "Enter 立即引导 · Alt+Enter 排队稍后发送" }
    : "Describe a task · / commands · @ files · ! shell";
  return (
    <div class="composer">
      {selected >= 0 && (
        <Options
          id="suggestions"
          label={t({ en: "Suggestions", zh: "建议" })}
          options={suggestions}
          selected={selected}
          onPick={(index) => accept(index, sigil === "/")}
        />
      )}
      {files.length > 0 && (
        <div class="row wrap files">
          {files.map((file) => (
            <span key={file.path} class="chip">
              <span class="name">{file.name}</span>
              <IconButton
                icon="close"
                label={t({ en: "Remove {0}", zh: "移除 {0}" }, file.name)}
                onClick={() => app.editDraft(feed.id, () => ({ files: files.filter((other) => other !== file) }))}
              />
            </span>
          ))}
        </div>
      )}
      <textarea
        id="message"
        ref={area}
        rows={1}
        value={text}
        aria-label={t({ en: "Message", zh: "消息" })}
        placeholder={t(hint)}
        aria-autocomplete="list"
        aria-controls={selected >= 0 ? "suggestions" : undefined}
        aria-activedescendant={selected >= 0 ? `suggestions-${selected}` : undefined}
        onInput={(event) => edited(event.currentTarget)}
        onKeyUp={(event) => setCursor(event.currentTarget.selectionStart)}
        onClick={(event) => setCursor(event.currentTarget.selectionStart)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <div class="row tools">
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            add(currentTarget.files);
            currentTarget.value = "";
          }}
        />
        <IconButton
          icon="clip"
          label={t({ en: "Attach files", zh: "添加附件" })}
          onClick={() => chooser.current?.click()}
        />
        <Pickers {...session} />
        {model && contextTokens > 0 && (
          <small class="context">{t("{0}% context", Math.round((100 * contextTokens) / model.context))}</small>
        )}
        {isWorking && !isEmpty && (
          <button type="button" class="button" onClick={() => send("prompt")}>
            {t({ en: "Queue", zh: "排队" })}
          </button>
        )}
        {isWorking && (
          <IconButton icon="stop" class="send" label={t({ en: "Interrupt", zh: "中断" })} onClick={interrupt} />
        )}
        {!(isWorking && isEmpty) && (
          <IconButton
            icon="up"
            class="send primary"
            disabled={isEmpty}
            label={t(isWorking ? { en: "Steer", zh: "引导" } : { en: "Send", zh: "发送" })}
            onClick={() => send("steer")}
          />
        )}
      </div>
    </div>
  );
}
