import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@tiller/runtime/support/errors";
import * as z from "zod";
import { chat } from "./chat.ts";
import { checkConversation, parseStrictly, sign } from "./checks.ts";
import { messages } from "./messages.ts";
import { responses } from "./responses.ts";
import type { Answer, Reading, Reply, Script, SeenRequest } from "./script.ts";
import { checkVendorRules } from "./vendors.ts";

export type { Reply, Script, SeenRequest };

export interface ServerOptions {
  /** In tokens of four bytes. A longer request is refused. */
  window?: number;
  /** The only key that is accepted. */
  key?: string;
  tls?: { key: string; cert: string };
  /** JSON answers for other paths, such as `/v1/models`. */
  routes?: Record<string, unknown>;
  /** Refuse nothing, and read no more of a request than its `body`. */
  unchecked?: boolean;
}

export interface ModelServer {
  /** The origin. Any path that ends as a protocol's does is served. */
  url: string;
  requests: SeenRequest[];
  close(): Promise<void>;
}

const DIALECTS = { chat, responses, messages };
const PROTOCOLS = ["chat", "responses", "messages"] as const;

/** A scripted model on loopback. It refuses what a real provider would, with status 400. */
export async function startModelServer(script: Script, options: ServerOptions = {}): Promise<ModelServer> {
  const requests: SeenRequest[] = [];
  const issued = new Set<string>();
  let served = 0;

  function accept(request: SeenRequest, bytes: Uint8Array): Reading {
    const dialect = DIALECTS[request.protocol];
    request.body = options.unchecked ? JSON.parse(request.raw) : parseStrictly(bytes);
    if (options.unchecked) return { model: String(request.body.model), system: "", tools: [], entries: [] };
    const reading = dialect.read(request.body);
    checkVendorRules(request);
    request.system = reading.system;
    request.tools = reading.tools;
    for (const entry of reading.entries) {
      if (entry.kind === "user") request.prompts.push(entry.text);
      if (entry.kind === "result") request.results.push({ id: entry.id, text: entry.text });
    }
    checkConversation(dialect, reading, issued);
    const tokens = tokensIn(bytes.length) + (reading.maxOutput ?? 0);
    if (options.window && tokens > options.window) throw new Error(dialect.overflow(tokens, options.window));
    return reading;
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const bytes = await buffer(incoming);
    const receivedAt = performance.now();
    const { url: path = "", headers, socket } = incoming;
    const route = path.split("?")[0] ?? "";
    if (options.routes?.[route]) return send(response, { body: options.routes[route] });
    const protocol = PROTOCOLS.find((name) => route.endsWith(DIALECTS[name].path));
    if (!protocol) return send(response, { status: 404, text: `no route for ${route}` });
    const unread = { body: {}, system: "", tools: [], prompts: [], results: [] };
    const request: SeenRequest = {
      protocol,
      path,
      headers,
      raw: bytes.toString(),
      receivedAt,
      clientPort: socket.remotePort,
      ...unread,
    };
    requests.push(request);
    if (options.key && headers.authorization !== `Bearer ${options.key}`) {
      request.rejected = "wrong key";
      return send(response, { status: 401, text: request.rejected });
    }
    let reading: Reading;
    try {
      reading = accept(request, bytes);
    } catch (error) {
      request.rejected = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      return send(response, { status: 400, text: request.rejected });
    }
    const index = served++;
    const reply = Array.isArray(script) ? script[index] : await script(request, index);
    if (!reply) return send(response, { status: 400, text: `the script has no reply ${index + 1}` });
    if (reply.status !== undefined || reply.body !== undefined) return send(response, reply);
    const answer = complete(reply, reading.model, index + 1, bytes.length);
    if (answer.reasoning) issued.add(answer.signature);
    await stream(response, reply, reply.frames ?? DIALECTS[protocol].events(answer));
    request.answeredAt = performance.now();
  }

  const server = options.tls ? createSecureServer(options.tls) : createServer();
  server.keepAliveTimeout = 120_000;
  server.on("request", (incoming, response) =>
    handle(incoming, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else send(response, { status: 400, text: `the script threw: ${messageOf(error)}` });
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `${options.tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function tokensIn(bytes: number): number {
  return Math.ceil(bytes / 4);
}

function complete(reply: Reply, model: string, serial: number, requestBytes: number): Answer {
  const { text = "", reasoning = "", chunk, stop } = reply;
  const calls = (reply.calls ?? []).map(({ id, name, args, freeForm }, index) => ({
    id: id ?? `call_${serial}_${index}`,
    name,
    freeForm,
    json: typeof args === "string" ? args : JSON.stringify(args),
  }));
  const usage = {
    input: tokensIn(requestBytes),
    output: tokensIn(text.length + reasoning.length) + 1,
    cached: 0,
    cacheWrite: 0,
    ...reply.usage,
  };
  const split = (whole: string): string[] =>
    chunk ? (whole.match(new RegExp(`.{1,${chunk}}`, "gsu")) ?? []) : whole ? [whole] : [];
  return { serial, text, reasoning, signature: sign(model, reasoning), calls, usage, stop, split };
}

function send(response: ServerResponse, { status = 200, text = "scripted failure", body, headers }: Reply): void {
  const payload = body ?? { type: "error", error: { type: "api_error", message: text } };
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof payload === "string" ? payload : JSON.stringify(payload));
}

function frame(event: unknown): string {
  if (typeof event === "string") return event;
  const name = event instanceof Object && "type" in event ? `event: ${event.type}\n` : "";
  return `${name}data: ${JSON.stringify(event)}\n\n`;
}

async function stream(response: ServerResponse, reply: Reply, events: unknown[]): Promise<void> {
  response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers }).flushHeaders();
  if (reply.delayMs) await sleep(reply.delayMs);
  let dueAt = performance.now();
  for (const event of events.slice(0, reply.stallAfter ?? reply.cutAfter ?? reply.endAfter)) {
    if (response.destroyed) return;
    response.write(frame(event));
    dueAt += reply.paceMs ?? 0;
    const waitMs = reply.keepsTime ? dueAt - performance.now() : (reply.paceMs ?? 0);
    if (waitMs > 0) await sleep(waitMs);
  }
  if (reply.cutAfter !== undefined) response.socket?.end();
  else if (reply.stallAfter === undefined) response.end();
}
