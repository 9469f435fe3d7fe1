import { isTable, parseJson } from "../../support/json.ts";

export interface CallFragment {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  extra_content?: unknown;
}

interface OpenCall {
  index: number | undefined;
  id: string;
  name: string;
  arguments: string;
  extra?: unknown;
}

/** Joins streamed fragments into calls. Servers omit, repeat, delay and shift both the index and the id. */
export function callAssembler(): { add(fragment: CallFragment): void; calls: OpenCall[] } {
  const calls: OpenCall[] = [];
  // A second call under the first one's labels gives its name while it still looks like a repeat.
  let repeatedName = "";

  /** The call that the fragment carries on, if it does not start one. */
  function continued({ index, id, name, arguments: text }: OpenCall): OpenCall | undefined {
    const sameIndex = index === undefined ? undefined : calls.findLast((call) => call.index === index);
    const sameId = id ? (sameIndex?.id === id ? sameIndex : calls.findLast((call) => call.id === id)) : undefined;
    const call = sameId ?? sameIndex ?? calls.at(-1);
    if (!call) return undefined;
    if (name && call.name && name !== call.name) return undefined;
    const opens = text.trimStart().startsWith("{");
    // Whatever its labels say, an opening brace cannot add to finished arguments.
    if (opens && isWhole(call)) return undefined;
    const newIndex = index !== undefined && !sameIndex;
    const newId = id !== "" && call.id !== "" && !sameId;
    if (!newIndex && !newId) return call;
    // The labels changed. That starts a call, unless the text plainly belongs to arguments under way.
    const midway = text !== "" && call.arguments !== "" && !isWhole(call);
    if (name) return midway && !opens ? call : undefined;
    return newIndex && !sameId && (opens || !text) && !midway && (call.arguments !== "" || newId) ? undefined : call;
  }

  return {
    calls,
    add({ index, id, function: body, extra_content: extra }) {
      const args = body?.arguments ?? "";
      const text = typeof args === "string" ? args : JSON.stringify(args);
      const fragment = { index: index ?? undefined, id: id ?? "", name: body?.name ?? "", arguments: text, extra };
      const call = continued(fragment);
      if (!call) fragment.name ||= repeatedName;
      repeatedName = call?.name && call.arguments && !text ? fragment.name : "";
      if (!call) {
        if (fragment.id || fragment.name || text) calls.push(fragment);
        return;
      }
      call.id ||= fragment.id;
      call.name ||= fragment.name;
      call.arguments += text;
      call.extra ??= extra;
    },
  };
}

function isWhole(call: OpenCall): boolean {
  return call.arguments.trimEnd().endsWith("}") && isTable(parseJson(call.arguments));
}
