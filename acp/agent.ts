import {
  type AgentContext,
  agent,
  type McpServer,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import type { Client } from "@tiller/runtime/protocol/client";
import type { RunOptions } from "@tiller/runtime/protocol/options";
import { messageOf, TillerError } from "@tiller/runtime/support/errors";
import { Editor } from "./editor.ts";
import { serversFrom } from "./servers.ts";
import { optionsFor } from "./settings.ts";
import { Thread } from "./thread.ts";
import { wordsOf } from "./words.ts";

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

export interface EditorService {
  client: Client;
  version: string;
  /** For every session that the editor opens. */
  options: RunOptions;
  input: ReadableStream<Uint8Array>;
  output: WritableStream<Uint8Array>;
}

/** Editors show an error's message, which the SDK would replace with "Internal error". */
function explained<Context, Reply>(handle: (context: Context) => Promise<Reply>): (context: Context) => Promise<Reply> {
  return (context) =>
    handle(context).catch((error) => {
      if (error instanceof RequestError) throw error;
      throw new RequestError(
        error instanceof TillerError && error.isUsage ? INVALID_PARAMS : INTERNAL_ERROR,
        messageOf(error),
      );
    });
}

/** Speaks the Agent Client Protocol until the editor closes the stream. */
export function serveEditor({ client, version, options, input, output }: EditorService): Promise<void> {
  const threads = new Map<string, Thread>();
  const { initialize, session } = methods.agent;

  const optionsWith = ({
    additionalDirectories = [],
    mcpServers = [],
  }: {
    additionalDirectories?: string[];
    mcpServers?: McpServer[];
  }): RunOptions => ({
    ...options,
    addDirs: [...(options.addDirs ?? []), ...additionalDirectories],
    mcpServers: serversFrom(mcpServers),
  });

  function open(context: AgentContext, id: string, after: number): ReturnType<Thread["open"]> {
    threads.get(id)?.stopFollowing();
    const thread = new Thread(client, id, new Editor(context, id));
    threads.set(id, thread);
    return thread.open(after);
  }

  function threadOf({ sessionId }: { sessionId: string }): Thread {
    const thread = threads.get(sessionId);
    if (thread) return thread;
    throw new TillerError("not_found", `Session ${sessionId} is not open. Load it first.`);
  }

  return agent({ name: "tiller" })
    .onRequest(initialize, () => ({
      protocolVersion: PROTOCOL_VERSION,
      agentInfo: { name: "tiller", title: "Tiller", version },
      agentCapabilities: {
        loadSession: true,
        mcpCapabilities: { http: true, sse: true },
        promptCapabilities: { image: true, embeddedContext: true },
        sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
      },
    }))
    .onRequest(
      session.new,
      explained(async ({ params, client: editor }) => {
        const { id } = await client.request({ type: "create_session", cwd: params.cwd, ...optionsWith(params) });
        return { sessionId: id, ...(await open(editor, id, 0)) };
      }),
    )
    .onRequest(
      session.load,
      explained(async ({ params, client: editor }) => {
        const { id } = await client.request({ type: "resume_session", id: params.sessionId, ...optionsWith(params) });
        return open(editor, id, 0);
      }),
    )
    .onRequest(
      session.resume,
      explained(async ({ params, client: editor }) => {
        const { id } = await client.request({ type: "resume_session", id: params.sessionId, ...optionsWith(params) });
        return open(editor, id, (await client.send(id, { type: "status" })).lastSeq);
      }),
    )
    .onRequest(
      session.list,
      explained(async ({ params }) => {
        const { sessions } = await client.request({ type: "list_sessions", cwd: params.cwd ?? undefined });
        return {
          sessions: sessions.map(({ id, cwd, title, updatedAt }) => ({
            sessionId: id,
            cwd,
            title,
            updatedAt: new Date(updatedAt).toISOString(),
          })),
        };
      }),
    )
    .onRequest(
      session.close,
      explained(async ({ params }) => {
        const thread = threadOf(params);
        await client.request({ type: "close_session", id: params.sessionId });
        thread.stopFollowing();
        threads.delete(params.sessionId);
        return {};
      }),
    )
    .onRequest(
      session.setMode,
      explained(async ({ params }) => {
        await threadOf(params).configure(optionsFor("mode", params.modeId));
        return {};
      }),
    )
    .onRequest(
      session.setConfigOption,
      explained(async ({ params }) => ({
        configOptions: (await threadOf(params).configure(optionsFor(params.configId, params.value))).configOptions,
      })),
    )
    .onRequest(
      session.prompt,
      explained(async ({ params }) => ({ stopReason: await threadOf(params).prompt(wordsOf(params.prompt)) })),
    )
    .onNotification(session.cancel, ({ params }) => threads.get(params.sessionId)?.cancel())
    .connect(ndJsonStream(output, input)).closed;
}
