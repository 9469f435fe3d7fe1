import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export const DELTAS_PER_REPLY = 5;

export type ToolCall = [name: string, args: object];

export interface Workload {
  steps: number;
  /** How long a reply takes; 0 answers at once. */
  replyMs: number;
  call(file: string, step: number): ToolCall;
  /** Hears how many steps the session of `file` has finished, each time it asks for more. */
  onProgress?(file: string, steps: number): void;
}

interface ChatRequest {
  tools?: unknown[];
  messages: { role: string; content: unknown }[];
}

export const taskFor = (file: string): string => `Count up in <${file}>`;

/** A delta says when it was sent, by the clock of this process, which also hears it. */
export const sentTimes = (text: string): number[] => [...text.matchAll(/@([\d.]+) /g)].map(([, at]) => Number(at));

async function reply(response: ServerResponse, { tools, messages }: ChatRequest, workload: Workload): Promise<void> {
  const send = (delta: object, finish: string | null = null): void => {
    const usage = finish ? { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 } : undefined;
    const chunk = { id: "load", model: "mock", choices: [{ index: 0, delta, finish_reason: finish }], usage };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  const file = /Count up in <(.+?)>/.exec(JSON.stringify(messages.filter(({ role }) => role === "user")))?.[1];
  const step = messages.filter(({ role }) => role === "tool").length;
  if (file && tools?.length) workload.onProgress?.(file, step);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (let index = 0; index < DELTAS_PER_REPLY; index++) {
    if (workload.replyMs > 0) await sleep((workload.replyMs / DELTAS_PER_REPLY) * (0.5 + Math.random()));
    send({ role: "assistant", content: `@${performance.now().toFixed(2)} ` });
  }
  if (file && tools?.length && step < workload.steps) {
    const [name, args] = workload.call(file, step);
    const call = {
      index: 0,
      id: `call_${step}`,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    };
    send({ tool_calls: [call] }, "tool_calls");
  } else send({}, "stop");
  response.end("data: [DONE]\n\n");
}

/** Scripted Chat Completions. The tests' strict server would cost more than the server that is measured. */
export async function startModel(workload: Workload): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) =>
    reply(response, (await json(request)) as ChatRequest, workload),
  );
  server.keepAliveTimeout = 120_000;
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}
